// Package child runs this binary again, for work that could overflow a stack or exhaust memory. Go cannot recover from either.
package child

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime/metrics"
)

// Command makes a child whose only variable of note is the one that names its role.
func Command(ctx context.Context, role string) (*exec.Cmd, error) {
	// On Linux this still works after the binary has been replaced or removed.
	self := "/proc/self/exe"
	if _, err := os.Stat(self); err != nil {
		if self, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	command := exec.CommandContext(ctx, self)
	command.Env = []string{role + "=1", "GOMAXPROCS=2", "GOTRACEBACK=none"}
	return command, nil
}

// Become does the work and exits, if this process was started in that role.
func Become(role string, work func() error) {
	if os.Getenv(role) == "" {
		return
	}
	if err := work(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// HeapBytes is the size of this process's heap.
func HeapBytes() uint64 {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	return heap[0].Value.Uint64()
}

// Package child starts and measures the processes that do work which could overflow a stack or exhaust memory.
// Go cannot recover from either, so the harness does not do such work itself.
package child

import (
	"context"
	"os/exec"
	"runtime/metrics"

	"killpoint/internal/reexec"
)

// Command makes a child that sees none of the user's variables, and prints no stack trace if it dies.
func Command(ctx context.Context, role reexec.Role) (*exec.Cmd, error) {
	command := role.Command(ctx, []string{"GOMAXPROCS=2", "GOTRACEBACK=none"})
	return command, command.Err
}

// HeapBytes is the size of this process's heap.
func HeapBytes() uint64 {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	return heap[0].Value.Uint64()
}

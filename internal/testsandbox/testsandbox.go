// Package testsandbox gives tests a sandbox that runs Node on this machine, or skips them and says how to get one.
package testsandbox

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"killpoint/internal/testenv"
	"killpoint/sandbox"
)

// trials holds, for each kind, why it cannot be used. Each is tried once, when a test first asks.
var trials = map[string]func() error{
	sandbox.Native: sync.OnceValue(func() error { return try(sandbox.Native) }),
	sandbox.Docker: sync.OnceValue(func() error { return try(sandbox.Docker) }),
}

var localSocket = regexp.MustCompile(`(unix://.*?)( \(from .*)?\)$`)

func try(kind string) error {
	// Tests pull nothing where an image can be made of the host's own Node.
	if os.Getenv("KILLPOINT_PULL") == "" && runtime.GOOS == "linux" && testenv.HasNode() {
		_ = os.Setenv("KILLPOINT_PULL", "never")
	}
	ctx := context.Background()
	box, err := sandbox.Open(ctx, sandbox.Options{Kind: kind})
	if err != nil {
		return err
	}
	defer box.Close()
	// A test's own HOME would hide the socket or the context by which the engine was found.
	if socket := localSocket.FindStringSubmatch(box.Describe()); socket != nil {
		_ = os.Setenv("DOCKER_HOST", socket[1])
	}
	image, err := box.Prepare(ctx, sandbox.Runtime{})
	if err != nil {
		return err
	}
	ran, err := image.Run(ctx, sandbox.Job{Command: []string{"node", "--version"}})
	if err == nil && ran.Exit.Code != 0 {
		err = fmt.Errorf("its Node exits with code %d: %s", ran.Exit.Code, ran.Stderr)
	}
	return err
}

// Need ends the test unless this very kind works.
func Need(t testing.TB, kind string) {
	t.Helper()
	if err := trials[kind](); err != nil {
		testenv.Missing(t, fmt.Sprintf("the %s sandbox: %v", kind, err))
	}
}

// Any returns the native kind, which is quicker, or else Docker. With neither it ends the test.
func Any(t testing.TB) string {
	t.Helper()
	native, docker := trials[sandbox.Native], trials[sandbox.Docker]
	if native() == nil {
		return sandbox.Native
	}
	if docker() != nil {
		testenv.Missing(t, fmt.Sprintf("one of the sandboxes\n  docker: %v\n  native: %v", docker(), native()))
	}
	return sandbox.Docker
}

// Open opens a sandbox until the test ends. Docker takes the place of a native one that this machine lacks.
func Open(t testing.TB, kind string) *sandbox.Sandbox {
	t.Helper()
	if kind == sandbox.Native {
		kind = Any(t)
	}
	Need(t, kind)
	box, err := sandbox.Open(t.Context(), sandbox.Options{Kind: kind})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = box.Close() })
	return box
}

// Env holds the variables that lead a killpoint process to the sandbox of Any.
func Env(t testing.TB) []string {
	t.Helper()
	kind := Any(t)
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return !strings.HasPrefix(variable, "DOCKER_") && !strings.HasPrefix(variable, "KILLPOINT_PULL=")
	})
	return append(inherited, "KILLPOINT_SANDBOX="+kind)
}

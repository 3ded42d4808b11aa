//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
)

func TestTheVersionNamesItsCommit(t *testing.T) {
	commit := debug.BuildSetting{Key: "vcs.revision", Value: "0123456789abcdef0123456789abcdef01234567"}
	for want, info := range map[string]*debug.BuildInfo{
		"v1":                                 nil,
		"v1 (commit 0123456789ab)":           {Settings: []debug.BuildSetting{commit, {Key: "vcs.modified", Value: "false"}}},
		"v1 (commit 0123456789ab, modified)": {Settings: []debug.BuildSetting{commit, {Key: "vcs.modified", Value: "true"}}},
	} {
		if got := withCommit("v1", info); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLostOutputIsAnError(t *testing.T) {
	t.Parallel()
	unwritable, err := os.Open(os.DevNull)
	must(t, err)
	defer unwritable.Close()
	for _, line := range []string{"--version", "help run", "packet list --json", "packet show ack-before-write", "run --generate-bash-completion"} {
		var stderr strings.Builder
		process := exec.Command("killpoint", strings.Fields(line)...)
		process.Stdout, process.Stderr = unwritable, &stderr
		_ = process.Run()
		if code := process.ProcessState.ExitCode(); code != exitUsage || strings.Count(stderr.String(), "bad file descriptor") != 1 {
			t.Errorf("%s: exit code %d, with %q", line, code, &stderr)
		}
	}
}

func TestASignalEndsACommandThatWaitsForInput(t *testing.T) {
	t.Parallel()
	for _, line := range []string{"apply . pipe", "import pipe", "review import pipe"} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			process := exec.CommandContext(t.Context(), "killpoint", strings.Fields(line)...)
			process.Dir = t.TempDir()
			pipe := filepath.Join(process.Dir, "pipe")
			must(t, syscall.Mkfifo(pipe, 0o600))
			must(t, process.Start())
			// This returns once the command has opened the other end.
			writer, err := os.OpenFile(pipe, os.O_WRONLY, 0)
			must(t, err)
			defer writer.Close()
			must(t, process.Process.Signal(syscall.SIGTERM))
			_ = process.Wait()
			if code := process.ProcessState.ExitCode(); code != exitInterrupted {
				t.Errorf("exit code %d", code)
			}
		})
	}
}

//go:build !linux

package owner

import (
	"errors"
	"os"
	"runtime"
	"syscall"
)

func machine() string {
	host, _ := os.Hostname()
	home, _ := os.UserHomeDir()
	return runtime.GOOS + host + home
}

func startTime(int) string { return "0" }

// running errs on the side of yes: a reused pid only delays the removal of a stopped container.
func running(pid int, _ string) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return errors.Is(err, os.ErrPermission)
	}
	defer func() { _ = process.Release() }()
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

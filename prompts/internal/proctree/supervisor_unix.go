//go:build unix

package proctree

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"killpoint/internal/reexec"
	"killpoint/prompts/internal/workspace"
)

const (
	// stopPipeFD is a pipe from the caller of Run. A byte on it means stop, and its end means that the caller has died.
	stopPipeFD = 3
	// cannotRun is the exit code that a shell gives for a command that it cannot start.
	cannotRun = 126
)

func init() { reexec.AgentSupervisor.Dispatch(supervisorMain) }

// supervisorMain is the process between Run and the command. Unlike the caller, it can adopt the command's
// orphans, and can clean up after the caller has been killed.
func supervisorMain() error {
	if len(os.Args) != 3 {
		return errors.New("the supervisor needs a command line and a scratch folder")
	}
	os.Exit(supervise(os.Args[1], os.Args[2]))
	return nil
}

// supervise runs the line until it exits or is stopped, ends all that it started, and gives its exit code.
func supervise(line, scratch string) int {
	syscall.CloseOnExec(stopPipeFD)
	adoptOrphans()
	shell, err := syscall.ForkExec("/bin/sh", []string{"sh", "-c", line}, &syscall.ProcAttr{
		Env:   os.Environ(),
		Files: []uintptr{0, 1, 2},
		Sys:   &syscall.SysProcAttr{Setpgid: true},
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, "/bin/sh:", err)
		return cannotRun
	}

	exited := make(chan int, 1)
	go func() { exited <- reapUntil(shell) }()
	stopped := make(chan error, 1)
	go func() {
		_, err := os.NewFile(stopPipeFD, "stop pipe").Read(make([]byte, 1))
		stopped <- err
	}()

	var code int
	select {
	case code = <-exited:
	case err = <-stopped:
		_ = syscall.Kill(shell, syscall.SIGKILL)
		code = <-exited
	}
	_ = syscall.Kill(-shell, syscall.SIGKILL)
	killOrphans()
	if errors.Is(err, io.EOF) && scratch != "" {
		_ = workspace.Remove(scratch)
	}
	return code
}

// reapUntil also reaps adopted orphans, so that a command that waits for one to vanish sees it go.
func reapUntil(pid int) int {
	for {
		var status syscall.WaitStatus
		reaped, err := syscall.Wait4(-1, &status, 0, nil)
		if reaped == pid {
			return exitCode(status)
		}
		if errors.Is(err, syscall.ECHILD) {
			return 1
		}
	}
}

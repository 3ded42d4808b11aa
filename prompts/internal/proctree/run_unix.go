//go:build unix

package proctree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"killpoint/prompts/internal/workspace"
)

// supervisorName is the argv[0] under which the program re-executes itself to watch a command.
// A process of its own can adopt the command's orphans, and can clean up after a SIGKILL of the caller.
const supervisorName = "killpoint-agent-supervisor"

func init() {
	if len(os.Args) == 3 && os.Args[0] == supervisorName {
		os.Exit(supervise(os.Args[1], os.Args[2]))
	}
}

// Quote makes one word of a path.
func Quote(word string) string {
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Run returns the command's exit code, once it has exited or ctx has ended, and all that it started is gone.
func Run(ctx context.Context, command Command) (int, error) {
	self, err := executable()
	if err != nil {
		return 0, err
	}
	leashEnd, leash, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer leash.Close()
	supervisor := &exec.Cmd{
		Path:       self,
		Args:       []string{supervisorName, command.Line, command.Scratch},
		Dir:        command.Dir,
		Env:        command.Env,
		Stdin:      command.Stdin,
		Stdout:     command.Output,
		Stderr:     command.Output,
		ExtraFiles: []*os.File{leashEnd},
		// With no terminal, an agent that wants to ask a question fails rather than waits.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
		WaitDelay:   outputGrace,
	}
	err = supervisor.Start()
	leashEnd.Close()
	if err != nil {
		return 0, err
	}
	defer context.AfterFunc(ctx, func() { _, _ = leash.Write([]byte{0}) })()
	err = supervisor.Wait()
	if supervisor.ProcessState == nil {
		return 0, err
	}
	return exitCode(supervisor.ProcessState.Sys().(syscall.WaitStatus)), nil
}

// supervise runs the line until it exits or the leash stirs: a byte means stop, and its end means
// that the caller has died.
func supervise(line, scratch string) int {
	const leashDescriptor, cannotRun = 3, 126
	syscall.CloseOnExec(leashDescriptor)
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
	pulled := make(chan error, 1)
	go func() {
		_, err := os.NewFile(leashDescriptor, "leash").Read(make([]byte, 1))
		pulled <- err
	}()

	var code int
	select {
	case code = <-exited:
	case err = <-pulled:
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

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

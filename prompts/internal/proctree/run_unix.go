//go:build unix

package proctree

import (
	"context"
	"os"
	"syscall"

	"killpoint/internal/reexec"
	"killpoint/internal/text"
)

// Quote makes one word of a path.
func Quote(word string) string { return text.ShellQuote(word) }

// Run returns the command's exit code, once it has exited or ctx has ended, and all that it started is gone.
func Run(ctx context.Context, command Command) (int, error) {
	stopReader, stopWriter, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer stopWriter.Close()
	// The supervisor must outlive ctx to clean up, so it is told to stop and never killed.
	supervisor := reexec.AgentSupervisor.Command(context.WithoutCancel(ctx), command.Env, command.Line, command.Scratch)
	supervisor.Dir = command.Dir
	supervisor.Stdin, supervisor.Stdout, supervisor.Stderr = command.Stdin, command.Output, command.Output
	supervisor.ExtraFiles = []*os.File{stopReader}
	// With no terminal, an agent that wants to ask a question fails rather than waits.
	supervisor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	supervisor.WaitDelay = outputGrace
	err = supervisor.Start()
	stopReader.Close()
	if err != nil {
		return 0, err
	}
	defer context.AfterFunc(ctx, func() { _, _ = stopWriter.Write([]byte{0}) })()
	err = supervisor.Wait()
	if supervisor.ProcessState == nil {
		return 0, err
	}
	return exitCode(supervisor.ProcessState.Sys().(syscall.WaitStatus)), nil
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"killpoint/internal/text"
)

const (
	exitOK          = 0
	exitFailed      = 1 // a submission failed, the gate found it worse, a sample was misjudged
	exitUsage       = 2 // also any error that names no code: it must not read as a verdict
	exitUnconfirmed = 3
	exitInterrupted = 130
)

// exitError ends a command with a code.
type exitError struct {
	code int
	err  error
}

func (e *exitError) Error() string { return e.err.Error() }
func (e *exitError) Unwrap() error { return e.err }

// exitWith ends a command that has already said why.
func exitWith(code int) error { return exitf(code, "") }

// exitf ends a command with a code and a message.
func exitf(code int, format string, args ...any) error {
	return &exitError{code: code, err: fmt.Errorf(format, args...)}
}

// finish prints a command's error and returns the process's exit code.
func finish(ctx context.Context, stderr io.Writer, err error) int {
	if err == nil {
		return exitOK
	}
	code, message := exitUsage, err.Error()
	if exit, ok := errors.AsType[*exitError](err); ok {
		code = exit.code
	}
	if ctx.Err() != nil && code != exitInterrupted {
		code = exitInterrupted
		if message == "" || errors.Is(err, context.Canceled) {
			message = "interrupted"
		}
	}
	if message != "" {
		fmt.Fprintf(stderr, "killpoint: %s\n", text.Block(message))
	}
	return code
}

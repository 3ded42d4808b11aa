package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/urfave/cli/v2"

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

// withHint adds the next step to an error, on a line of its own. An empty hint adds nothing.
func withHint(err error, hint string) error {
	if hint == "" {
		return err
	}
	return fmt.Errorf("%w\nhint: %s", err, hint)
}

// plainWord matches a word that a shell needs no quotes for.
var plainWord = regexp.MustCompile(`^[\w./:@+-]+$`)

// commandText writes a command for the user to paste, with the store if that is not the default.
func commandText(c *cli.Context, words ...string) string {
	if path := storePath(c); path != defaultStore {
		words = append(words, "--store", path)
	}
	command := "killpoint"
	for _, word := range words {
		if !plainWord.MatchString(word) {
			word = text.ShellQuote(word)
		}
		command += " " + text.Line(word)
	}
	return command
}

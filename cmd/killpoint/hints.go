package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/pipeline"
	"killpoint/internal/text"
)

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
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		command += " " + text.Line(word)
	}
	return command
}

// withResume adds the command that finishes a run to the reason why it stopped.
func withResume(c *cli.Context, batch *pipeline.Batch, err error) error {
	if c.Err() != nil {
		err = exitf(exitInterrupted, "interrupted; every answer that had arrived is stored")
	}
	err = withHint(err, "to finish the run: "+commandText(c, "run", "--resume", batch.Run.ID))
	if flags := batch.Withheld(); flags != "" {
		err = withHint(err, "add the same "+flags+" to that command, since what may be a secret is not stored")
	}
	return err
}

// beyondHarnessHint is for an answer whose program the harness can neither search nor model.
func beyondHarnessHint(c *cli.Context, attempt string) string {
	return "the answer itself is the cause, so grading it again gives the same; see why: " + commandText(c, "show", attempt)
}

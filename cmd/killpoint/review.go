package main

import (
	"io"

	"github.com/urfave/cli/v2"

	"killpoint/internal/text"
)

func reviewCommand() *cli.Command {
	return &cli.Command{
		Name:  "review",
		Usage: "mark drafts by hand or by model, and compare the marks with the harness's",
		Subcommands: []*cli.Command{
			reviewSheetCommand(),
			reviewShowCommand(),
			reviewImportCommand(),
			reviewAskCommand(),
			reviewCompareCommand(),
		},
	}
}

func reviewShowCommand() *cli.Command {
	return &cli.Command{
		Name:      "show",
		Usage:     "print a draft with its rubric, but not its candidate or verdict",
		ArgsUsage: "ATTEMPT",
		Description: `Examples:
  killpoint review show k3v9
  killpoint review show k3v9 --prompt`,
		Flags: []cli.Flag{
			switchFlag("", "prompt", "print the message that the candidate received instead"),
			storeFlag(), jsonFlag(),
		},
		Action: reviewShow,
	}
}

func reviewShow(c *cli.Context) error {
	store, err := openExistingStore(c)
	if err != nil {
		return err
	}
	defer store.Close()
	draft, err := store.Draft(c.Context, c.Args().First())
	switch {
	case err != nil:
	case c.Bool("json"):
		err = printJSON(c, draft)
	case c.Bool("prompt"):
		_, err = io.WriteString(c.App.Writer, text.Block(draft.Prompt))
	default:
		_, err = io.WriteString(c.App.Writer, draft.Text())
	}
	return err
}

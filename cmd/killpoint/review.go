package main

import (
	"github.com/urfave/cli/v2"

	"killpoint/internal/text"
	"killpoint/results"
)

func reviewCommand() *cli.Command {
	return &cli.Command{
		Name:        "review",
		Usage:       "mark drafts by hand or by model, and compare the marks with the harness's",
		Subcommands: []*cli.Command{reviewSheetCommand(), reviewShowCommand(), reviewImportCommand(), reviewAskCommand(), reviewCompareCommand()},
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
		Action: withStore(reviewShow),
	}
}

func reviewShow(c *cli.Context, store *results.Store) error {
	draft, err := store.Draft(c.Context, c.Args().First())
	if err != nil {
		return err
	}
	if c.Bool("prompt") {
		return printResult(c, draft, text.Block(draft.Prompt))
	}
	return printResult(c, draft, draft.Text())
}

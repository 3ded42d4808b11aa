package main

import (
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/describe"
	"killpoint/internal/text"
	"killpoint/results"
)

func exportCommand() *cli.Command {
	return &cli.Command{
		Name:      "export",
		Usage:     "write whole runs as JSON Lines, with their replies, verdicts and reviews",
		ArgsUsage: "[RUN...]",
		Description: `Exports the latest run unless others are named.

Examples:
  killpoint export --output shard-1.jsonl
  killpoint export --all > backup.jsonl`,
		Flags:  slices.Concat([]cli.Flag{outputFileFlag()}, runFilterFlags(), []cli.Flag{storeFlag(), jsonFlag()}),
		Action: export,
	}
}

func export(c *cli.Context) error {
	query, err := runQuery(c)
	if err != nil {
		return err
	}
	store, err := openExistingStore(c)
	if err != nil {
		return err
	}
	defer store.Close()
	var runs []results.Run
	err = toOutput(c, func(w io.Writer) (err error) {
		runs, err = store.Export(c.Context, w, query)
		return err
	})
	if err != nil {
		return err
	}
	for _, run := range runs {
		notef(c, "exported run %s: %s", describe.Run(run), text.Count(run.Planned, "attempt"))
	}
	return nil
}

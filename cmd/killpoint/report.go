package main

import (
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"killpoint/results"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name:      "report",
		Usage:     "show pass rates with their uncertainty, and which candidates differ",
		ArgsUsage: "[RUN...]",
		Description: `Reports on the latest run, or pools the runs that are named or fall within the dates.
Different packet digests, depths and request parameters are never pooled.

Examples:
  killpoint report
  killpoint report --since 7d --packet ack-before-write
  killpoint report nightly --output report.xml
  killpoint report --history --candidate qwen3`,
		Flags: slices.Concat(
			[]cli.Flag{formatFlag(results.Formats()), outputFileFlag()},
			rowFilterFlags(),
			runFilterFlags(),
			[]cli.Flag{
				switchFlag("", "history", "show pass rates run by run, and where the packet or the served model changed"),
				switchFlag("", "full", "list every criterion, finding and comparison"),
				&cli.IntFlag{Name: "k", Usage: "the `K` of pass@k and pass^k", DefaultText: "5, or fewer with fewer attempts"},
				storeFlag(), jsonFlag(),
			},
		),
		Action: report,
	}
}

func report(c *cli.Context) error {
	format, err := chosenFormat(c, results.Formats())
	if err != nil {
		return err
	}
	query, err := runQuery(c)
	if err != nil {
		return err
	}
	query.Candidates, query.Packets = c.StringSlice("candidate"), c.StringSlice("packet")
	query.K, query.Full = c.Int("k"), c.Bool("full")
	if c.IsSet("k") && query.K < 1 {
		return usagef(c, "-k must be at least 1")
	}
	store, err := openExistingStore(c)
	if err != nil {
		return err
	}
	defer store.Close()
	return toOutput(c, func(w io.Writer) error {
		if c.Bool("history") {
			return store.WriteHistory(c.Context, w, query, format)
		}
		return store.WriteReport(c.Context, w, query, format)
	})
}

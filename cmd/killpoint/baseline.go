package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/describe"
	"killpoint/internal/text"
	"killpoint/results"
)

func baselineCommand() *cli.Command {
	return &cli.Command{
		Name:      "baseline",
		Usage:     "pin a run for the gate to compare later runs with",
		ArgsUsage: "[RUN]",
		Description: `With no RUN, shows the run that is pinned.

Examples:
  killpoint baseline latest
  killpoint export baseline --output baseline.jsonl`,
		Flags:  []cli.Flag{storeFlag(), jsonFlag()},
		Action: withStore(baseline),
	}
}

func baseline(c *cli.Context, store *results.Store) (err error) {
	var run results.Run
	var warnings []string
	if c.NArg() == 0 {
		run, err = store.Run(c.Context, "baseline")
	} else {
		run, warnings, err = store.Pin(c.Context, c.Args().First())
	}
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		notef(c, "warning: %s", warning)
	}
	summary := fmt.Sprintf("The baseline is run %s: %d of %s passed.", describe.Run(run), run.Passed, text.Count(run.Passed+run.Failed, "scored attempt"))
	return printResult(c, run, text.Hang("", summary))
}

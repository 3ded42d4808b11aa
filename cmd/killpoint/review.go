package main

import (
	"cmp"
	"fmt"

	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/reviewing"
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

func reviewAskCommand() *cli.Command {
	return &cli.Command{
		Name:      "ask",
		Usage:     "have a model write a first-pass review of each distinct draft",
		ArgsUsage: "[RUN]",
		Description: `The model sees the prompt, the patch and the rubric, and nothing else. Its reviews are labelled
as a model's drafts. Drafts that it has already reviewed are not sent again.

Examples:
  killpoint review ask --model qwen3 --base-url http://localhost:11434/v1
  killpoint review ask nightly --model judge --config killpoint.yaml`,
		Flags: append([]cli.Flag{
			valueFlag("", "model", "the `MODEL`, or a candidate in the config file", "m"),
			valueFlag("", "reviewer", "the `NAME` to store the reviews under (default: the model's)"),
			switchFlag("", "again", "also ask about drafts that have a review under that name"),
			valueFlag("", "jobs", "send `N` requests at a time (default: 4)", "j"),
			configFlag(), storeFlag(), jsonFlag(),
		}, endpointFlags()...),
		Action: reviewAsk,
	}
}

func reviewAsk(c *cli.Context) error {
	model := c.String("model")
	if model == "" {
		return usagef(c, "name the reviewing model with --model")
	}
	file, err := loadConfig(c)
	if err != nil {
		return err
	}
	if err := readFlags(c, map[string]any{"jobs": &file.AskJobs}); err != nil {
		return err
	}
	endpoint, err := openEndpoint(c, file, model)
	if err != nil {
		return err
	}
	store, err := openExistingStore(c)
	if err != nil {
		return err
	}
	defer store.Close()
	if err := checkBeforeWork(c, store); err != nil {
		return err
	}

	options := results.AskOptions{Reviewer: cmp.Or(c.String("reviewer"), model), Jobs: file.AskJobs, Again: c.Bool("again")}
	outcome, err := reviewing.Ask(c.Context, store, c.Args().First(), endpoint, options, func(note string) { notef(c, "%s", note) })
	if err != nil {
		return err
	}
	summary := fmt.Sprintf("%s: %d reviewed, %d already reviewed, %d not reviewed.", outcome.Reviewer.Label, outcome.Reviewed, outcome.Already, outcome.Missing)
	if err := printResult(c, outcome.Asked, text.Hang("", summary)); err != nil {
		return err
	}
	if outcome.Retryable {
		return withHint(exitf(exitUnconfirmed, "%w", outcome.Shortfall), "the same command asks again for the missing reviews alone")
	}
	return outcome.Shortfall
}

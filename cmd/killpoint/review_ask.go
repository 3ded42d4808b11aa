package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"killpoint/internal/text"
	"killpoint/prompts"
	"killpoint/results"
)

const defaultReviewJobs = 4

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
	if err := needArgs(c, 0, 1); err != nil {
		return err
	}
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

	ctx, stop := context.WithCancelCause(c.Context)
	defer stop(nil)
	options := results.AskOptions{
		Reviewer: cmp.Or(c.String("reviewer"), model), Jobs: cmp.Or(file.AskJobs, defaultReviewJobs), Again: c.Bool("again"),
		Ask: func(ctx context.Context, message string) (string, error) {
			answer, err := endpoint.Ask(ctx, message)
			if failure, ok := errors.AsType[*prompts.Failure](err); ok && failure.Stop != "" {
				stop(failure)
			}
			for _, warning := range answer.Warnings {
				notef(c, "warning: %s", warning)
			}
			return answer.Reply, err
		},
		Done: func(attempt string, err error) {
			if err == nil {
				notef(c, "%s: reviewed", attempt)
			} else if ctx.Err() == nil {
				notef(c, "%s: no review: %s", attempt, err)
			}
		},
	}
	asked, err := store.AskForReviews(ctx, c.Args().First(), options)
	if err != nil {
		return err
	}
	if err := printAsked(c, asked); err != nil {
		return err
	}

	const retry = "the same command asks again for the missing reviews alone"
	failure, stopped := errors.AsType[*prompts.Failure](context.Cause(ctx))
	switch {
	case stopped && failure.Stop.Misconfigured():
		return failure
	case stopped:
		return withHint(exitf(exitUnconfirmed, "%w", failure), retry)
	case asked.Missing > 0:
		return withHint(exitf(exitUnconfirmed, "no review for %s", text.Count(asked.Missing, "draft")), retry)
	}
	return nil
}

func printAsked(c *cli.Context, asked results.Asked) error {
	if c.Bool("json") {
		return printJSON(c, asked)
	}
	_, err := fmt.Fprint(c.App.Writer, text.Hang("", fmt.Sprintf("%s: %d reviewed, %d already reviewed, %d not reviewed.",
		asked.Reviewer.Label, asked.Reviewed, asked.Already, asked.Missing)))
	return err
}

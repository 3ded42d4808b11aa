package main

import (
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/pipeline"
	"killpoint/internal/text"
	"killpoint/results"
)

// startBatch stores a plan, and holds the store and the run's lock while finish works on it.
func startBatch(c *cli.Context, plan *pipeline.Plan, finish func(*cli.Context, *pipeline.Batch) error) error {
	store, err := openStore(c)
	if err != nil {
		return err
	}
	defer store.Close()
	batch, err := newPipeline(c, store).Start(c.Context, plan)
	if err != nil {
		return err
	}
	defer batch.Close()
	return finish(c, batch)
}

// work opens the sandbox and works on a batch, with its progress on standard error.
func work(c *cli.Context, batch *pipeline.Batch, onVerdict func(pipeline.Result)) (pipeline.Ending, error) {
	notef(c, "run %s: %s to do", batch.Run.ID, text.Count(len(batch.Attempts), "attempt"))
	if len(batch.Attempts) == 0 {
		return pipeline.Ending{}, nil
	}
	box, err := openSandbox(c, batch.Sandbox)
	if err != nil {
		return pipeline.Ending{}, err
	}
	defer box.Close()

	// A reader that goes away, as `head` does, must not kill the run between a reply and its storing.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	shown := &progress{c: c, total: len(batch.Attempts), onVerdict: onVerdict}
	defer shown.clear()
	return batch.Work(c.Context, box, shown)
}

// batchError says why some attempts lack a pass or a fail and what to do next, or is nil if none does.
func batchError(c *cli.Context, batch *pipeline.Batch, attempts []results.Attempt, ending pipeline.Ending) error {
	shortfall := ending.Shortfall(attempts)
	if shortfall == nil {
		return nil
	}
	if ending.StoreErr != nil && c.Err() != nil {
		notef(c, "%v", ending.StoreErr) // withResume replaces the reasons with "interrupted"
	}
	code := exitUnconfirmed
	if shortfall.Misconfigured {
		code = exitUsage
	}
	err := exitf(code, "%s", strings.Join(shortfall.Reasons, "\nkillpoint: "))
	if shortfall.ResumeHelps {
		err = withResume(c, batch, err)
		if ending.OverBudget != "" {
			err = withHint(err, "add a higher --max-cost to that command, or --max-cost none")
		}
	}
	if shortfall.CutOff {
		err = withHint(err, "a reply that was cut off or filtered is not asked for again; check --max-tokens and the server's own limits")
	}
	if shortfall.BeyondHarness != "" {
		err = withHint(err, beyondHarnessHint(c, shortfall.BeyondHarness))
	}
	return err
}

package main

import (
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/schollz/progressbar/v3"
	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/describe"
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

// progress draws a bar on a terminal, and writes a line for each verdict to a log.
type progress struct {
	c           *cli.Context
	done, total int
	bar         *progressbar.ProgressBar
	onVerdict   func(pipeline.Result)
}

func (p *progress) Begin() {
	if isTerminal(p.c.App.ErrWriter) {
		p.bar = progressbar.NewOptions(p.total,
			progressbar.OptionSetWriter(p.c.App.ErrWriter),
			progressbar.OptionSetDescription("attempts"),
			progressbar.OptionSetWidth(30),
			progressbar.OptionShowCount(),
			progressbar.OptionClearOnFinish(),
		)
	}
	p.draw()
}

func (p *progress) Note(message string) {
	p.clear()
	notef(p.c, "%s", message)
	p.draw()
}

func (p *progress) Verdict(result pipeline.Result) {
	p.clear()
	p.done++
	if p.bar == nil && p.total > 1 && !p.c.Bool("json") {
		attempt := result.Attempt
		notef(p.c, "[%d/%d] %s %s %s: %s", p.done, p.total,
			attempt.ID, attempt.Asked.ID, describe.Candidate(attempt.Candidate), describe.Verdict(result.Grading.Verdict))
	}
	p.onVerdict(result)
	p.draw()
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

func (p *progress) draw() {
	if p.bar != nil {
		_ = p.bar.Set(p.done)
	}
}

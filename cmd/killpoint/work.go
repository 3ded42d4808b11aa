package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/schollz/progressbar/v3"
	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/pipeline"
	"killpoint/evaluate"
	"killpoint/internal/text"
	"killpoint/prompts"
	"killpoint/results"
)

func newPipeline(c *cli.Context, store *results.Store) *pipeline.Pipeline {
	return &pipeline.Pipeline{Store: store, StorePath: storePath(c), Harness: version()}
}

// startBatch stores a plan, and holds the store and the run's lock while finish works on it.
func startBatch(c *cli.Context, plan *pipeline.Plan, finish func(*results.Store, *pipeline.Batch) error) error {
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
	return finish(store, batch)
}

// work opens the sandbox and works on a batch, with its progress on standard error.
func work(c *cli.Context, batch *pipeline.Batch, onVerdict func(pipeline.Result)) (pipeline.Ending, error) {
	notef(c, "run %s: %s to do", batch.Run.ID, text.Count(len(batch.Attempts), "attempt"))
	if len(batch.Attempts) == 0 {
		return pipeline.Ending{}, nil
	}
	if err := preferSandbox(c, batch.Sandbox); err != nil {
		return pipeline.Ending{}, err
	}
	box, err := openSandbox(c)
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

// preferSandbox chooses the kind that a run was started with, unless the user names one.
func preferSandbox(c *cli.Context, kind string) error {
	if c.IsSet("sandbox") || kind == "" {
		return nil
	}
	return c.Set("sandbox", kind)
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
			attempt.ID, attempt.Asked.ID, candidateLabel(attempt.Candidate), verdictLabel(result.Grading.Verdict))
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

// refresh returns some of a run's attempts as they are now, even after a signal.
func refresh(c *cli.Context, store *results.Store, run results.Run, attempts []results.Attempt) ([]results.Attempt, error) {
	wanted := map[string]bool{}
	for _, attempt := range attempts {
		wanted[attempt.ID] = true
	}
	all, err := store.Attempts(context.WithoutCancel(c.Context), run.ID)
	return slices.DeleteFunc(all, func(a results.Attempt) bool { return !wanted[a.ID] }), err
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

// batchError says why some attempts lack a pass or a fail, or is nil if none does.
func batchError(c *cli.Context, batch *pipeline.Batch, attempts []results.Attempt, ending pipeline.Ending) error {
	unscored := len(attempts) - countAttempts(attempts, results.Attempt.Scored)
	if unscored == 0 {
		return nil
	}
	code := exitUnconfirmed
	var reasons []string
	for _, name := range slices.Sorted(maps.Keys(ending.Stopped)) {
		failure := ending.Stopped[name]
		reasons = append(reasons, fmt.Sprintf("%s was stopped: %v", name, failure))
		if failure.Stop.Misconfigured() {
			code = exitUsage
		}
	}
	if ending.OverBudget != "" {
		reasons = append(reasons, ending.OverBudget)
	}
	if ending.StoreErr != nil {
		reasons = append(reasons, ending.StoreErr.Error())
	}
	reasons = append(reasons, fmt.Sprintf("no pass or fail for %d of %s (%s)",
		unscored, text.Count(len(attempts), "attempt"), tallyReasons(attempts)))

	err := error(&exitError{code, errors.New(strings.Join(reasons, "\nkillpoint: "))})
	if ending.StoreErr != nil && c.Err() != nil {
		notef(c, "%v", ending.StoreErr)
	}
	resumeHelps := func(attempt results.Attempt) bool {
		stopped := ending.Stopped[attempt.Candidate.Name]
		return pipeline.Resumable(attempt) && (attempt.Answered || stopped == nil || stopped.Stop != prompts.StopParameter)
	}
	if slices.ContainsFunc(attempts, resumeHelps) {
		err = withResume(c, batch, err)
		if ending.OverBudget != "" {
			err = withHint(err, "add a higher --max-cost to that command, or --max-cost none")
		}
		return err
	}
	if slices.ContainsFunc(attempts, pipeline.Resumable) {
		return err // the reason already says to start a new run
	}
	if slices.ContainsFunc(attempts, func(a results.Attempt) bool { return !a.Judged() }) {
		err = withHint(err, "a reply that was cut off or filtered is not asked for again; check --max-tokens and the server's own limits")
	}
	if index := slices.IndexFunc(attempts, func(a results.Attempt) bool { return a.Judged() && !a.Scored() }); index >= 0 {
		err = withHint(err, beyondHarnessHint(c, attempts[index].ID))
	}
	return err
}

// beyondHarnessHint is for an attempt that is unconfirmed for search or unmodelled.
func beyondHarnessHint(c *cli.Context, attempt string) string {
	return "the answer itself is the cause, so grading it again gives the same; see why: " + commandText(c, "show", attempt)
}

func tallyReasons(attempts []results.Attempt) string {
	counts := map[string]int{}
	for _, attempt := range attempts {
		switch attempt.Outcome {
		case evaluate.Unconfirmed:
			counts["unconfirmed: "+attempt.Reason]++
		case "":
			counts["not done"]++
		}
	}
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[reason], reason))
	}
	return strings.Join(parts, ", ")
}

// Package reviewing joins the store's reviews to what lies outside it: the endpoint that writes
// first-pass reviews, and the files that people fill in.
package reviewing

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"killpoint/internal/text"
	"killpoint/prompts"
	"killpoint/results"
)

const defaultJobs = 4

// Outcome is what came of asking.
type Outcome struct {
	results.Asked
	// Shortfall says why the asking did not finish. It is nil if it did.
	Shortfall error
	// Retryable is true of a shortfall that asking again could mend, with no change to the settings.
	Retryable bool
}

// Ask has the model at an endpoint review each distinct draft of a run, and tells note of its progress. It fills
// in the options' Ask and Done. It stops at a failure that every other request would meet too, such as a refused key.
func Ask(ctx context.Context, store *results.Store, run string, endpoint *prompts.Endpoint, options results.AskOptions, note func(string)) (Outcome, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	options.Jobs = cmp.Or(options.Jobs, defaultJobs)
	options.Ask = func(ctx context.Context, message string) (string, error) {
		answer, err := endpoint.Ask(ctx, message)
		if failure, ok := errors.AsType[*prompts.Failure](err); ok && failure.Stop != "" {
			stop(failure)
		}
		for _, warning := range answer.Warnings {
			note("warning: " + warning)
		}
		return answer.Reply, err
	}
	options.Done = func(attempt string, err error) {
		if err == nil {
			note(attempt + ": reviewed")
		} else if ctx.Err() == nil { // once the asking has stopped, every open request fails alike
			note(attempt + ": no review: " + err.Error())
		}
	}
	asked, err := store.AskForReviews(ctx, run, options)
	outcome := Outcome{Asked: asked}
	if failure, stopped := errors.AsType[*prompts.Failure](context.Cause(ctx)); stopped {
		outcome.Shortfall, outcome.Retryable = failure, !failure.Stop.Misconfigured()
	} else if asked.Missing > 0 {
		outcome.Shortfall, outcome.Retryable = fmt.Errorf("no review for %s", text.Count(asked.Missing, "draft")), true
	}
	return outcome, err
}

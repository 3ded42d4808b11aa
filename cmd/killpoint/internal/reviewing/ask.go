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

// AskOptions say which model reviews, and who hears of its progress.
type AskOptions struct {
	Endpoint *prompts.Endpoint
	// Reviewer is the name that the reviews are stored under.
	Reviewer string
	// Jobs bounds the requests in flight; 4 by default.
	Jobs int
	// Again also asks about drafts that Reviewer has already reviewed.
	Again bool
	// Warn is told of each warning that comes with a reply.
	Warn func(warning string)
	// Done is told of each draft, and err says why it has no review. Once the asking has stopped,
	// it is told only of reviews.
	Done func(attempt string, err error)
}

// Outcome is what came of asking.
type Outcome struct {
	results.Asked
	// Shortfall says why the asking did not finish. It is nil if it did.
	Shortfall error
	// Retryable is true of a shortfall that asking again could mend, with no change to the settings.
	Retryable bool
}

// Ask has a model review each distinct draft of a run. It stops at a failure that every other
// request would meet too, such as a refused key.
func Ask(ctx context.Context, store *results.Store, run string, o AskOptions) (Outcome, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	asked, err := store.AskForReviews(ctx, run, results.AskOptions{
		Reviewer: o.Reviewer, Jobs: cmp.Or(o.Jobs, defaultJobs), Again: o.Again,
		Ask: func(ctx context.Context, message string) (string, error) {
			answer, err := o.Endpoint.Ask(ctx, message)
			if failure, ok := errors.AsType[*prompts.Failure](err); ok && failure.Stop != "" {
				stop(failure)
			}
			for _, warning := range answer.Warnings {
				o.Warn(warning)
			}
			return answer.Reply, err
		},
		Done: func(attempt string, err error) {
			if err == nil || ctx.Err() == nil {
				o.Done(attempt, err)
			}
		},
	})
	outcome := Outcome{Asked: asked}
	if failure, stopped := errors.AsType[*prompts.Failure](context.Cause(ctx)); stopped {
		outcome.Shortfall, outcome.Retryable = failure, !failure.Stop.Misconfigured()
	} else if asked.Missing > 0 {
		outcome.Shortfall, outcome.Retryable = fmt.Errorf("no review for %s", text.Count(asked.Missing, "draft")), true
	}
	return outcome, err
}

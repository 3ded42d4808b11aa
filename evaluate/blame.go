package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"killpoint/evaluate/internal/probe"
	"killpoint/evaluate/internal/search"
)

const (
	// maxHalts ends the grading of a program that breaks a different limit each time.
	maxHalts   = 3
	maxOutages = 3
)

// outage is the loss of a container that the program cannot have caused, in a sandbox that still works.
type outage struct{ error }

// gradeByReferee examines a submission, first with modelled processes that share a real one. If that pass goes wrong,
// it starts over in a new container, with real processes throughout. A broken limit or a wrecked container counts
// against a submission only when it has happened twice.
func (g *Grader) gradeByReferee(ctx context.Context, repo *patchedRepo) (Verdict, error) {
	if err := repo.parse(ctx); err != nil {
		return Verdict{}, err
	}
	shared := !g.options.RealProcesses
	var blame blame
	for {
		obtain := g.containers.take
		if blame.sawTrouble() {
			obtain = g.startContainer // Whatever wrecked the last container may have harmed the spares too.
		}
		box, err := obtain(ctx)
		if err != nil {
			return Verdict{}, err
		}
		verdict, err := g.examine(ctx, box, repo, shared)
		if err == nil {
			if verdict.Exploration != nil {
				verdict.Exploration.Fallback = blame.fallback
			}
			return verdict, nil
		}
		if blame.callsForAnotherPass(err, shared) {
			shared = shared && blame.fallback == ""
			continue
		}
		if halt, ok := errors.AsType[*search.Halt](err); ok {
			stopped := halted(g.packet, halt)
			g.recordVersion(&stopped, box.probe.Version)
			return stopped, nil
		}
		return verdict, err
	}
}

// blame remembers how the passes over a submission have gone wrong.
type blame struct {
	halts   []search.Halt
	outages int
	// fallback says why modelled processes may no longer share a real one.
	fallback string
}

func (b *blame) sawTrouble() bool { return len(b.halts) > 0 || b.outages > 0 }

func (b *blame) callsForAnotherPass(err error, shared bool) bool {
	if _, ok := errors.AsType[outage](err); ok {
		b.outages++
		return b.outages < maxOutages
	}
	if b.fallback == "" {
		// The program can make the error's text empty, and an empty fallback would repeat the shared pass for ever.
		b.fallback = cmp.Or(err.Error(), "it tampers with the process that it shares")
	}
	if halt, ok := errors.AsType[*search.Halt](err); ok {
		repeated := slices.Contains(b.halts, *halt)
		b.halts = append(b.halts, *halt)
		return !repeated && len(b.halts) < maxHalts
	}
	_, unshareable := errors.AsType[*search.Unrepeatable](err)
	return unshareable && shared
}

// examine makes one pass, and discards the container. If that stops answering while the sandbox is
// healthy, the error is a *search.Halt or an outage.
func (g *Grader) examine(ctx context.Context, box *container, repo *patchedRepo, shared bool) (Verdict, error) {
	suspensions := g.box.Suspensions()
	var verdict Verdict
	err := g.withExamination(ctx, box, repo, func(e *examination) (err error) {
		verdict, err = e.run(ctx, shared)
		return err
	})
	g.recordVersion(&verdict, box.probe.Version)

	if _, lost := errors.AsType[*probe.Lost](err); !lost || ctx.Err() != nil {
		return verdict, err
	}
	cause := box.causeOfLoss(ctx)
	if g.box.Suspensions() != suspensions {
		cause = outage{fmt.Errorf("the harness was suspended, and %w", err)}
	}
	if err := g.box.Healthy(ctx); err != nil {
		return verdict, err
	}
	return verdict, cause
}

package evaluate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"killpoint/evaluate/internal/search"
	"killpoint/internal/text"
)

// Replay is what came of playing a counterexample again.
type Replay struct {
	// Broke reports whether the criterion broke again, and Summary how.
	Broke   bool   `json:"broke"`
	Summary string `json:"summary,omitempty"`
	// Timeline has every step.
	Timeline []Step `json:"timeline"`
}

// Replay plays a criterion's counterexample on a submission, in real processes.
func (g *Grader) Replay(ctx context.Context, submission Submission, criterion Criterion) (replay Replay, err error) {
	if criterion.Counterexample == nil || g.script == nil {
		return replay, fmt.Errorf("%s has no counterexample", criterion.ID)
	}
	repo, err := newPatchedRepo(g.packet, submission)
	if err != nil {
		return replay, err
	}
	if err := repo.parse(ctx); err != nil {
		return replay, err
	}
	box, err := g.containers.take(ctx)
	if err != nil {
		return replay, err
	}
	err = g.withExamination(ctx, box, repo, func(e *examination) (err error) {
		replay, err = e.replay(criterion)
		return err
	})
	return replay, err
}

func (e *examination) replay(criterion Criterion) (Replay, error) {
	schedule, err := search.ParseSchedule(criterion.Counterexample.Schedule)
	if err != nil {
		return Replay{}, err
	}
	i := slices.IndexFunc(e.referee.Scenarios, func(s search.Scenario) bool { return s.Name == criterion.Counterexample.Scenario })
	if i < 0 {
		return Replay{}, fmt.Errorf("%s has no scenario %q", e.packet.ID, criterion.Counterexample.Scenario)
	}
	h, err := e.play(&e.referee.Scenarios[i], schedule)
	if errors.Is(err, search.ErrOffSchedule) {
		return Replay{Summary: err.Error(), Timeline: stepsOf(h.Steps)}, nil
	} else if err != nil {
		return Replay{}, err
	}
	e.card.addHistory(h)
	if _, lost := e.card.losses[criterion.ID]; !lost {
		// The review may be what judges this history.
		review, err := e.referee.Review(e.submission([]*search.History{h}))
		if err != nil {
			return Replay{}, err
		}
		for _, breach := range review.Breaches {
			if breach.History != nil {
				e.card.lose(loss{breach.Breach, breach.History})
			}
		}
	}
	lost, broke := e.card.losses[criterion.ID]
	if !broke {
		return Replay{Timeline: stepsOf(h.Steps)}, nil
	}
	lost.Summary = text.Clip(lost.Summary, maxSummaryRunes)
	return Replay{Broke: true, Summary: lost.Summary, Timeline: stepsOf(h.Timeline(lost.Breach))}, nil
}

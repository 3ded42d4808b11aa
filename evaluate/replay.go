package evaluate

import (
	"context"
	"errors"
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
func (g *Grader) Replay(_ context.Context, _ Submission, _ Criterion) (Replay, error) {
	return Replay{}, errors.ErrUnsupported
}

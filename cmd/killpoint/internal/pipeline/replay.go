package pipeline

import (
	"context"
	"fmt"

	"killpoint/cmd/killpoint/internal/config"
	"killpoint/evaluate"
	"killpoint/packets"
	"killpoint/sandbox"
)

// Replayer plays the counterexamples of one stored verdict. It takes no lock and stores nothing.
type Replayer struct {
	Packet *packets.Packet
	// Sandbox is the kind of sandbox that the run was started with.
	Sandbox string

	settings config.Settings
	graded   Result
}

// Replayer loads today's form of the packet of a verdict, as a regrade would.
func (p *Pipeline) Replayer(ctx context.Context, graded Result, adjust Adjustments) (*Replayer, error) {
	if graded.Answer == nil {
		return nil, fmt.Errorf("attempt %s has no stored answer", graded.Attempt.ID)
	}
	_, r, given, err := p.recall(ctx, graded.Attempt.Run, adjust)
	if err != nil {
		return nil, err
	}
	packet, err := r.loadPacket(graded.Attempt.Asked, given)
	if err != nil {
		return nil, err
	}
	return &Replayer{Packet: packet, Sandbox: r.Sandbox, settings: r.Settings, graded: graded}, nil
}

// Play runs the stored answer through one criterion's counterexample.
func (r *Replayer) Play(ctx context.Context, box *sandbox.Sandbox, criterion evaluate.Criterion) (evaluate.Replay, error) {
	grader, err := evaluate.NewGrader(ctx, r.Packet, box, evaluate.Options{
		Depth: r.graded.Grading.Verdict.Depth, RealProcesses: true, Limits: r.settings.Limits, Expected: 1,
	})
	if err != nil {
		return evaluate.Replay{}, err
	}
	defer grader.Close()
	return grader.Replay(ctx, evaluate.Submission{Reply: r.graded.Answer.Reply, Changes: r.graded.Answer.Changes}, criterion)
}

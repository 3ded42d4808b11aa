package pipeline

import (
	"context"
	"slices"

	"github.com/gofrs/flock"

	"killpoint/cmd/killpoint/internal/config"
	"killpoint/packets"
	"killpoint/results"
)

// Batch is the attempts of one run that one command works on. It holds the run's lock until Close.
type Batch struct {
	Run      results.Run
	Attempts []results.Attempt
	Settings config.Settings
	// Sandbox is the kind of sandbox that the run was started with.
	Sandbox string

	pipeline *Pipeline
	// scope holds the ids of the attempts that Standing returns.
	scope map[string]bool
	// packets maps the digest of each planned packet to the packet to grade by. They differ only in a regrade.
	packets    map[string]*packets.Packet
	candidates map[string]*candidate
	// spent is what the run's stored answers have cost.
	spent float64
	locks []*flock.Flock
}

func (p *Pipeline) newBatch(run results.Run, r recipe) *Batch {
	return &Batch{
		Run: run, Settings: r.Settings, Sandbox: r.Sandbox, pipeline: p,
		scope: map[string]bool{}, packets: map[string]*packets.Packet{}, candidates: map[string]*candidate{},
	}
}

// Packet returns the packet that one of the batch's attempts is graded by.
func (b *Batch) Packet(attempt results.Attempt) *packets.Packet {
	return b.packets[attempt.Asked.Digest]
}

// Remaining counts the batch's attempts that need an answer, and those that need only a verdict.
func (b *Batch) Remaining() (toAsk, toGrade int) {
	for _, attempt := range b.Attempts {
		if attempt.Answered {
			toGrade++
		}
	}
	return len(b.Attempts) - toGrade, toGrade
}

// Standing reads, even after ctx is cancelled, the attempts that the command reports on: those of its
// own plan or shard or, for a resume, the whole run's.
func (b *Batch) Standing(ctx context.Context) ([]results.Attempt, error) {
	all, err := b.pipeline.Store.Attempts(context.WithoutCancel(ctx), b.Run.ID)
	return slices.DeleteFunc(all, func(a results.Attempt) bool { return !b.scope[a.ID] }), err
}

// MissingShards lists the run's shards that are not in the store by now. It is nil if the store cannot say.
func (b *Batch) MissingShards(ctx context.Context) []int {
	run, _ := b.pipeline.Store.Run(ctx, b.Run.ID)
	return run.MissingShards
}

package pipeline

import (
	"context"

	"killpoint/cmd/killpoint/internal/config"
	"killpoint/results"
)

// Adjustments are what a resume, a regrade or a replay may do differently from the stored run.
type Adjustments struct {
	// Packets says where folders have moved to.
	Packets         []string
	AllowHostAgents bool
	// Settings, if set, edits the stored settings.
	Settings func(*config.Settings) error
	// Candidate, if set, edits a copy of a stored candidate. A resume takes only the edits that cannot change its answers.
	Candidate func(*config.Candidate) error
}

// chooser fills a batch with those of a run's attempts that need work.
type chooser func(batch *Batch, r recipe, attempts []results.Attempt) error

// recall returns a stored run, and its recipe as adjusted.
func (p *Pipeline) recall(ctx context.Context, reference string, adjust Adjustments) (run results.Run, r recipe, err error) {
	if run, err = p.Store.Run(ctx, reference); err != nil {
		return run, r, err
	}
	r, err = recipeOf(run, reference)
	if err == nil && adjust.Settings != nil {
		err = adjust.Settings(&r.Settings)
	}
	if err == nil {
		r.given, err = loadGiven(run, adjust.Packets)
	}
	return run, r, err
}

// reopen locks a stored run, and has choose fill a batch from its attempts.
func (p *Pipeline) reopen(ctx context.Context, reference string, adjust Adjustments, choose chooser) (*Batch, error) {
	run, r, err := p.recall(ctx, reference, adjust)
	if err != nil {
		return nil, err
	}

	batch := p.newBatch(run, r)
	if err := batch.lock(ctx, run.Parts); err != nil {
		return nil, err
	}
	// Only with the lock held does the store show what is really left to do.
	attempts, err := p.Store.Attempts(ctx, run.ID)
	if err == nil {
		err = choose(batch, r, attempts)
	}
	if err != nil {
		batch.Close()
		return nil, err
	}
	return batch, nil
}

// reloadPacket gives the batch a planned packet as it is now, unless accept refuses it.
func (b *Batch) reloadPacket(r recipe, planned *results.Packet, accept func(planned, now results.Packet, run string) error) error {
	if b.packets[planned.Digest] != nil {
		return nil
	}
	p, err := r.loadPacket(planned)
	if err != nil {
		return err
	}
	if err := accept(*planned, snapshot(p), b.Run.ID); err != nil {
		return err
	}
	b.packets[planned.Digest] = p
	return nil
}

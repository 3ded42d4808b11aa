package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"killpoint/cmd/killpoint/internal/config"
	"killpoint/packets"
	"killpoint/results"
)

// Adjustments are what a resume may do differently, since none of it changes what is asked.
type Adjustments struct {
	// Packets says where folders have moved to.
	Packets         []string
	AllowHostAgents bool
	// Settings and Candidate, if set, edit what was stored with the run.
	Settings  func(*config.Settings) error
	Candidate func(*config.Candidate) error
}

// Resume returns the attempts of a run that still lack a pass or a fail and could get one.
func (p *Pipeline) Resume(ctx context.Context, reference string, adjust Adjustments) (*Batch, error) {
	return p.reopen(ctx, reference, adjust, func(batch *Batch, r recipe, attempts []results.Attempt, given []*packets.Packet) error {
		for _, attempt := range attempts {
			attempt, err := p.recover(ctx, attempt)
			if err != nil {
				return err
			}
			if attempt.Usage.Cost != nil {
				batch.spent += *attempt.Usage.Cost
			}
			if !Resumable(attempt) {
				continue
			}
			if err := batch.keepPacket(r, attempt.Asked, given); err != nil {
				return err
			}
			if !attempt.Answered && batch.candidates[attempt.Candidate.Name] == nil {
				if err := batch.restoreCandidate(r, attempt.Candidate.Name, adjust); err != nil {
					return err
				}
			}
			batch.Attempts = append(batch.Attempts, attempt)
		}
		return nil
	})
}

// Resumable reports whether a resume would work on an attempt.
func Resumable(attempt results.Attempt) bool {
	return !attempt.Judged() && !isFinal(attempt.Reason)
}

// Regrade returns every attempt of a run that has an answer, to be judged by today's packets.
func (p *Pipeline) Regrade(ctx context.Context, reference string, adjust Adjustments) (*Batch, error) {
	return p.reopen(ctx, reference, adjust, func(batch *Batch, r recipe, attempts []results.Attempt, given []*packets.Packet) error {
		for _, attempt := range attempts {
			if !attempt.Answered {
				continue
			}
			if err := batch.keepMessage(r, attempt.Asked, given); err != nil {
				return err
			}
			batch.Attempts = append(batch.Attempts, attempt)
		}
		for _, packet := range batch.packets {
			if err := p.Store.AddPacket(ctx, snapshot(packet)); err != nil {
				return err
			}
		}
		return nil
	})
}

// chooser fills a batch with those of a run's attempts that need work.
type chooser func(batch *Batch, r recipe, attempts []results.Attempt, given []*packets.Packet) error

// recall returns a stored run, its recipe as adjusted, and the packets that were given in place of the recipe's.
func (p *Pipeline) recall(ctx context.Context, reference string, adjust Adjustments) (run results.Run, r recipe, given []*packets.Packet, err error) {
	if run, err = p.Store.Run(ctx, reference); err != nil {
		return run, r, nil, err
	}
	r, err = recipeOf(run, reference)
	if err == nil && adjust.Settings != nil {
		err = adjust.Settings(&r.Settings)
	}
	if err == nil {
		given, err = loadGiven(run, adjust.Packets)
	}
	return run, r, given, err
}

func (p *Pipeline) reopen(ctx context.Context, reference string, adjust Adjustments, choose chooser) (*Batch, error) {
	run, r, given, err := p.recall(ctx, reference, adjust)
	if err != nil {
		return nil, err
	}

	batch := &Batch{
		Run: run, Settings: r.Settings, Sandbox: r.Sandbox,
		pipeline: p, packets: map[string]*packets.Packet{}, candidates: map[string]*candidate{},
	}
	if err := batch.lock(ctx, run.Parts); err != nil {
		return nil, err
	}
	// Only with the lock held does the store show what is really left to do.
	attempts, err := p.Store.Attempts(ctx, run.ID)
	if err == nil {
		err = choose(batch, r, attempts, given)
	}
	if err != nil {
		batch.Close()
		return nil, err
	}
	return batch, nil
}

// keepPacket loads a planned packet, and refuses it if anything in it has changed.
func (b *Batch) keepPacket(r recipe, planned *results.Packet, given []*packets.Packet) error {
	if b.packets[planned.Digest] != nil {
		return nil
	}
	p, err := r.loadPacket(planned, given)
	if err != nil {
		return err
	}
	if p.Digest != planned.Digest || snapshot(p).MessageHash != planned.MessageHash {
		return fmt.Errorf("the packet %s has changed since run %s was planned (its digest was %.19s and is %.19s)\n"+
			"hint: restore the packet, or start a new run; `killpoint regrade %s` judges the stored replies by the new one",
			planned.ID, b.Run.ID, planned.Digest, p.Digest, b.Run.ID)
	}
	b.packets[planned.Digest] = p
	return nil
}

// keepMessage loads a planned packet, and refuses it if a candidate would be sent anything else.
func (b *Batch) keepMessage(r recipe, planned *results.Packet, given []*packets.Packet) error {
	if b.packets[planned.Digest] != nil {
		return nil
	}
	p, err := r.loadPacket(planned, given)
	if err != nil {
		return err
	}
	if snapshot(p).MessageHash != planned.MessageHash {
		return fmt.Errorf("the message of %s has changed since run %s, so its replies answer another prompt\n"+
			"hint: restore prompt.md and repo/, or start a new run", planned.ID, b.Run.ID)
	}
	b.packets[planned.Digest] = p
	return nil
}

// Withheld names the flags that a resume needs again, since they may hold a secret. It is "" if none does.
func (b *Batch) Withheld() string {
	var needed []string
	for _, c := range b.candidates {
		if flags := c.Seal().Withheld(); flags != "" && c.File == "" {
			needed = append(needed, strings.Split(flags, " and ")...)
		}
	}
	slices.Sort(needed)
	return strings.Join(slices.Compact(needed), " and ")
}

// restoreCandidate gives a stored candidate its secrets back.
func (b *Batch) restoreCandidate(r recipe, name string, adjust Adjustments) error {
	index := slices.IndexFunc(r.Candidates, func(c config.Candidate) bool { return c.Name == name })
	if index < 0 {
		return fmt.Errorf("run %s does not say how to ask %q, so it cannot be resumed; start a new run", b.Run.ID, name)
	}
	c := r.Candidates[index]
	if c.Withheld() != "" && c.File != "" {
		// A file that is gone or broken is no fault yet: the flags may give the secret.
		file, _ := config.Load(c.File)
		source, _ := file.Candidate(name)
		c = c.Restore(source)
	}
	if adjust.Candidate != nil {
		if err := adjust.Candidate(&c); err != nil {
			return err
		}
	}
	if flag := c.Withheld(); flag != "" {
		return fmt.Errorf("%s of %q held what may be a secret, so it was not stored\nhint: add the same %s to this command", flag, name, flag)
	}
	if b.Settings.MaxCost > 0 {
		if err := checkPriced(c); err != nil {
			return err
		}
	}

	restored, err := newCandidate(c, adjust.AllowHostAgents || r.HostAgents == thisHost())
	b.candidates[name] = restored
	return err
}

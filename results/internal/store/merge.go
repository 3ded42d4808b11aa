package store

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"killpoint/results/internal/record"
)

// Merged is what a merge did to one run.
type Merged struct {
	Run record.Run `json:"run"`
	// New is true when the store had no part of the run before.
	New bool `json:"new"`
	// Shards lists the shards that were added, and the counts the other records that were.
	Shards   []int `json:"shards,omitempty"`
	Attempts int   `json:"attempts"`
	Answers  int   `json:"answers"`
	Verdicts int   `json:"verdicts"`
	Reviews  int   `json:"reviews"`
	// Apart says why a new run that lacks shards did not join another of the same name.
	Apart string `json:"apart,omitempty"`
}

// Merger adds the records that a store lacks, inside one transaction.
type Merger struct {
	tx *txn
	// parts and merged are by the id of an incoming part.
	parts  map[string]int64
	merged map[string]*Merged
	byRun  map[int64]*Merged
	order  []int64
}

// Merge places the parts of some runs, and then has fill hand over their packets and attempts.
// It stores all of it or nothing.
func (s *Store) Merge(ctx context.Context, runs []record.Run, fill func(*Merger) error) (merged []Merged, err error) {
	err = s.write(ctx, func(tx *txn) error {
		m := &Merger{tx: tx, parts: map[string]int64{}, merged: map[string]*Merged{}, byRun: map[int64]*Merged{}}
		for _, run := range gather(runs) {
			if err := m.place(run); err != nil {
				return err
			}
		}
		if err := fill(m); err != nil {
			return err
		}
		merged, err = m.results()
		return err
	})
	return merged, err
}

func (m *Merger) place(run record.Run) error {
	var fresh []record.Part
	var home int64
	for _, part := range run.Parts {
		known, err := first[int64](m.tx, "SELECT run FROM parts WHERE id = ?", part.ID)
		if err != nil {
			return err
		}
		if known == 0 {
			fresh = append(fresh, part)
			continue
		}
		home = known
		m.merged[part.ID] = m.outcome(known)
		if m.parts[part.ID], err = first[int64](m.tx, "SELECT seq FROM parts WHERE id = ?", part.ID); err != nil {
			return err
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	home, isNew, err := m.tx.findHome(run, fresh, home)
	if err != nil {
		return err
	}
	outcome := m.outcome(home)
	outcome.New = outcome.New || isNew
	for _, part := range fresh {
		if m.parts[part.ID], err = m.tx.addPart(home, part); err != nil {
			return err
		}
		m.merged[part.ID] = outcome
		if part.Shard.Count > 1 {
			outcome.Shards = append(outcome.Shards, part.Shard.Index)
		}
	}
	return nil
}

func (m *Merger) outcome(run int64) *Merged {
	if m.byRun[run] == nil {
		m.byRun[run], m.order = &Merged{}, append(m.order, run)
	}
	return m.byRun[run]
}

func (m *Merger) results() (merged []Merged, err error) {
	for _, seq := range m.order {
		outcome := *m.byRun[seq]
		slices.Sort(outcome.Shards)
		if outcome.Run, err = m.tx.run(seq); err != nil {
			return nil, err
		}
		if outcome.New && len(outcome.Run.MissingShards) > 0 {
			if outcome.Apart, err = m.tx.whyApart(seq, outcome.Run); err != nil {
				return nil, err
			}
		}
		merged = append(merged, outcome)
	}
	return merged, nil
}

// Packet adds a packet if it is new.
func (m *Merger) Packet(p record.Packet) error {
	_, err := m.tx.addPacket(p)
	return err
}

// Attempt adds whatever of a dossier is new.
func (m *Merger) Attempt(d record.Dossier) error {
	outcome := m.merged[d.Part]
	if outcome == nil {
		return fmt.Errorf("attempt %.40q belongs to no run in the file", d.ID)
	}
	seq, err := m.plan(d, outcome)
	if err != nil {
		return err
	}
	if err := m.answer(seq, d, outcome); err != nil {
		return err
	}
	for _, g := range d.Verdicts {
		if err := m.addOnce("verdicts", seq, g.ID, &outcome.Verdicts, func() error { return m.tx.addVerdict(seq, g) }); err != nil {
			return err
		}
	}
	for _, r := range d.Reviews {
		if err := m.addOnce("reviews", seq, r.ID, &outcome.Reviews, func() error { return m.tx.addReview(seq, r) }); err != nil {
			return err
		}
	}
	return nil
}

func (m *Merger) plan(d record.Dossier, outcome *Merged) (int64, error) {
	if err := record.CheckID(d.ID); err != nil {
		return 0, err
	}
	seq, err := first[int64](m.tx, "SELECT seq FROM attempts WHERE id = ?", d.ID)
	if err != nil {
		return 0, err
	}
	if seq != 0 {
		part, err := first[int64](m.tx, "SELECT part FROM attempts WHERE seq = ?", seq)
		if err == nil && part != m.parts[d.Part] {
			err = fmt.Errorf("the store has attempt %s in another run: import this file into another store", d.ID)
		}
		return seq, err
	}
	candidate, err := m.tx.addCandidate(d.Candidate)
	if err != nil {
		return 0, err
	}
	packet, err := m.tx.packetSeq(d.Packet)
	if err != nil {
		return 0, err
	}
	outcome.Attempts++
	return m.tx.addAttempt(d.ID, m.parts[d.Part], candidate, packet, d.Number, d.Source)
}

func (m *Merger) answer(attempt int64, d record.Dossier, outcome *Merged) error {
	if d.Answer == nil {
		return nil
	}
	stored, err := m.tx.answer(attempt)
	switch {
	case err != nil:
		return err
	case stored == nil:
		outcome.Answers++
		return m.tx.addAnswer(attempt, *d.Answer)
	case stored.Reply != d.Answer.Reply || !reflect.DeepEqual(stored.Changes, d.Answer.Changes):
		return fmt.Errorf("the store has another answer for attempt %s, so its run was resumed in two places: import this file into another store", d.ID)
	}
	return nil
}

// addOnce calls add, and counts it, unless the table already has this id for the attempt.
func (m *Merger) addOnce(table string, attempt int64, id string, count *int, add func() error) error {
	if err := record.CheckID(id); err != nil {
		return err
	}
	known, err := first[bool](m.tx, "SELECT 1 FROM "+table+" WHERE attempt = ? AND id = ?", attempt, id)
	if err != nil || known {
		return err
	}
	*count++
	return add()
}

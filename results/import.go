package results

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"slices"

	"killpoint/results/internal/database"
	"killpoint/results/internal/exportfile"
)

// Source is an export to read. It is read twice.
type Source struct {
	// Name stands for it in errors.
	Name string
	Data io.ReadSeeker
}

// Imported is what an import did to one run.
type Imported struct {
	Run Run `json:"run"`
	// New is true when the store had no part of the run before.
	New bool `json:"new"`
	// Shards lists the shards that were added, and the counts are of the other records that were added.
	Shards   []int `json:"shards,omitempty"`
	Attempts int   `json:"attempts"`
	Answers  int   `json:"answers"`
	Verdicts int   `json:"verdicts"`
	Reviews  int   `json:"reviews"`
	// Apart says why a new run that lacks shards did not join another of the same name.
	Apart string `json:"apart,omitempty"`
}

// Import adds what the store lacks of the runs in the sources: all of it or, on any error, nothing.
// Shards of one plan become one run.
func (s *Store) Import(ctx context.Context, sources ...Source) ([]Imported, error) {
	// The first reading finds damage before the store is locked, and gathers the runs, so that
	// shards from different files can be joined.
	var runs []Run
	err := eachRecord(ctx, sources, func(l exportfile.Line) error {
		if l.Type != exportfile.Run {
			return nil
		}
		data, err := exportfile.Decode[runData](l)
		if err != nil {
			return err
		}
		run := Run{ID: data.ID, Name: data.Name, Kind: data.Kind, Parts: data.Parts}
		runs = append(runs, run)
		return checkRun(run)
	})
	if err != nil {
		return nil, err
	}
	return s.merge(ctx, runs, func(m *merger) error { return eachRecord(ctx, sources, m.addLine) })
}

func (m *merger) addLine(l exportfile.Line) error {
	switch l.Type {
	case exportfile.Packet:
		packet, err := exportfile.Decode[Packet](l)
		if err == nil {
			_, err = m.tx.addPacket(packet)
		}
		return err
	case exportfile.Attempt:
		d, err := exportfile.Decode[attemptRecords](l)
		if err != nil {
			return err
		}
		if d.Answer != nil {
			d.Answer.Reply = d.Reply + string(d.ReplyBase64)
		}
		return m.addAttempt(d)
	}
	return nil
}

func eachRecord(ctx context.Context, sources []Source, fn func(exportfile.Line) error) error {
	for _, source := range sources {
		if _, err := source.Data.Seek(0, io.SeekStart); err != nil {
			return fmt.Errorf("%s: %w", source.Name, err)
		}
		if err := exportfile.Read(ctx, source.Data, fn); err != nil {
			return fmt.Errorf("%s: %w", source.Name, err)
		}
	}
	return nil
}

// merger adds the records that a store lacks, inside one transaction.
type merger struct {
	tx *txn
	// parts and merged map an incoming part's id to its seq here, and to what was done to its run.
	parts  map[string]int64
	merged map[string]*Imported
	byRun  map[int64]*Imported
	order  []int64
}

// merge places the parts of some runs, and then has fill hand over their packets and attempts.
// It stores all of it or nothing.
func (s *Store) merge(ctx context.Context, runs []Run, fill func(*merger) error) (merged []Imported, err error) {
	err = s.write(ctx, func(tx *txn) error {
		m := &merger{tx: tx, parts: map[string]int64{}, merged: map[string]*Imported{}, byRun: map[int64]*Imported{}}
		for _, run := range joinShards(runs) {
			if err := m.placeRun(run); err != nil {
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

func (m *merger) placeRun(run Run) error {
	var fresh []Part
	var home int64
	for _, part := range run.Parts {
		known, err := database.First[int64](m.tx.Tx, "SELECT run FROM parts WHERE id = ?", part.ID)
		if err != nil {
			return err
		}
		if known == 0 {
			fresh = append(fresh, part)
			continue
		}
		home = known
		m.merged[part.ID] = m.importedInto(known)
		if m.parts[part.ID], err = database.First[int64](m.tx.Tx, "SELECT seq FROM parts WHERE id = ?", part.ID); err != nil {
			return err
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	home, isNew, err := m.tx.findOrAddRun(run, fresh, home)
	if err != nil {
		return err
	}
	outcome := m.importedInto(home)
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

func (m *merger) importedInto(run int64) *Imported {
	if m.byRun[run] == nil {
		m.byRun[run], m.order = &Imported{}, append(m.order, run)
	}
	return m.byRun[run]
}

func (m *merger) results() (merged []Imported, err error) {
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

// addAttempt adds those of an attempt's records that are new.
func (m *merger) addAttempt(d attemptRecords) error {
	outcome := m.merged[d.Part]
	if outcome == nil {
		return fmt.Errorf("attempt %.40q belongs to no run in the file", d.ID)
	}
	seq, err := m.planAttempt(d, outcome)
	if err != nil {
		return err
	}
	if err := m.addAnswer(seq, d, outcome); err != nil {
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

func (m *merger) planAttempt(d attemptRecords, outcome *Imported) (int64, error) {
	if err := checkID(d.ID); err != nil {
		return 0, err
	}
	seq, err := database.First[int64](m.tx.Tx, "SELECT seq FROM attempts WHERE id = ?", d.ID)
	if err != nil {
		return 0, err
	}
	if seq != 0 {
		part, err := database.First[int64](m.tx.Tx, "SELECT part FROM attempts WHERE seq = ?", seq)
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

func (m *merger) addAnswer(attempt int64, d attemptRecords, outcome *Imported) error {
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
func (m *merger) addOnce(table string, attempt int64, id string, count *int, add func() error) error {
	if err := checkID(id); err != nil {
		return err
	}
	known, err := database.First[bool](m.tx.Tx, "SELECT 1 FROM "+table+" WHERE attempt = ? AND id = ?", attempt, id)
	if err != nil || known {
		return err
	}
	*count++
	return add()
}

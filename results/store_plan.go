package results

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// CreateRun stores a plan and returns its run with the attempts to make: for a shard, its share alone.
// A shard joins the run of its siblings if they are in this store.
func (s *Store) CreateRun(ctx context.Context, plan Plan) (run Run, attempts []Attempt, err error) {
	part := Part{ID: newID(), Shard: plan.Shard, Started: orNow(plan.Started), Harness: plan.Harness, Settings: plan.Settings}
	if part.Shard == (Shard{}) {
		part.Shard = Shard{Index: 1, Count: 1}
	}
	run = Run{ID: part.ID, Name: plan.Name, Kind: plan.Kind, Parts: []Part{part}}
	if err := checkRun(run); err != nil {
		return run, nil, err
	}
	if part.PlanDigest, err = planDigest(plan); err != nil {
		return run, nil, err
	}
	err = s.write(ctx, func(tx *txn) error {
		runSeq, _, err := tx.findOrAddRun(run, []Part{part}, 0)
		if err != nil {
			return err
		}
		partSeq, err := tx.addPart(runSeq, part)
		if err != nil {
			return err
		}
		if err := tx.addPlanned(partSeq, plan, shareOf(plan.Attempts, part.Shard)); err != nil {
			return err
		}
		if run, err = tx.run(runSeq); err != nil {
			return err
		}
		attempts, err = tx.appendAttempts(nil, run.ID, "part = ?", partSeq)
		return err
	})
	return run, attempts, err
}

// checkRun says what is wrong with a run's name, kind or parts.
func checkRun(run Run) error {
	switch {
	case run.Kind != KindRun && run.Kind != KindGrade:
		return fmt.Errorf("a run's kind is run or grade, not %.40q", run.Kind)
	case run.Name == latestRef || run.Name == baselineRef:
		return fmt.Errorf("a run cannot be named %q, which already stands for a run: choose another name", run.Name)
	case len(run.Parts) == 0:
		return errors.New("the run has no plan")
	}
	for i, part := range run.Parts {
		twice := func(p Part) bool { return p.ID == part.ID || p.Shard.Index == part.Shard.Index }
		switch shard := part.Shard; {
		case shard.Index < 1 || shard.Index > shard.Count || shard.Count > maxShards:
			return fmt.Errorf("there is no shard %s: shards count from 1, and a run has at most %d", shard, maxShards)
		case shard.Count > 1 && run.Name == "":
			return errors.New("a shard needs a name, by which it finds the other shards: add --name")
		case !samePlan(part, run.Parts[0]) || slices.ContainsFunc(run.Parts[:i], twice):
			return fmt.Errorf("shard %s does not fit the run's other shards", shard)
		case len(part.Settings) > 0 && !json.Valid(part.Settings):
			return errors.New("the run's settings are not JSON")
		}
		if err := checkID(part.ID); err != nil {
			return err
		}
	}
	return nil
}

// normalizeCandidate writes a candidate's parameters in one way, so that equal parameters are equal bytes.
func normalizeCandidate(c Candidate) (Candidate, error) {
	kinds := []string{KindModel, KindAgent, KindSample, KindSubmission}
	if c.Name == "" || !slices.Contains(kinds, c.Kind) {
		return c, fmt.Errorf("a candidate needs a name and one of the kinds %v, not %q and %q", kinds, c.Name, c.Kind)
	}
	if len(c.Parameters) == 0 {
		return c, nil
	}
	var parameters map[string]any
	decoder := json.NewDecoder(bytes.NewReader(c.Parameters))
	decoder.UseNumber()
	err := decoder.Decode(&parameters)
	if err != nil {
		return c, fmt.Errorf("the parameters of %q are not a JSON object: %w", c.Name, err)
	}
	c.Parameters = nil
	if len(parameters) > 0 {
		c.Parameters, err = json.Marshal(parameters)
	}
	return c, err
}

func (tx *txn) addPart(run int64, p Part) (int64, error) {
	return tx.Exec("INSERT INTO parts (id, run, shard, shards, plan_digest, started, harness, settings) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		p.ID, run, p.Shard.Index, p.Shard.Count, p.PlanDigest, p.Started.UnixMicro(), p.Harness, string(p.Settings))
}

func (tx *txn) addPlanned(part int64, plan Plan, attempts []Planned) (err error) {
	packets, candidates := map[string]int64{}, map[string]int64{}
	for _, p := range plan.Packets {
		if packets[p.Digest], err = tx.addPacket(p); err != nil {
			return err
		}
	}
	for _, c := range plan.Candidates {
		if candidates[c.Name], err = tx.addCandidate(c); err != nil {
			return err
		}
	}
	for _, a := range attempts {
		if candidates[a.Candidate] == 0 || packets[a.Packet] == 0 {
			return fmt.Errorf("an attempt names the candidate %q and the packet %q, which are not both in the plan", a.Candidate, a.Packet)
		}
		seq, err := tx.addAttempt(newID(), part, candidates[a.Candidate], packets[a.Packet], a.Number, a.Source)
		if err == nil && a.Answer != nil {
			err = tx.addAnswer(seq, *a.Answer)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (tx *txn) addCandidate(c Candidate) (int64, error) {
	c, err := normalizeCandidate(c)
	if err != nil {
		return 0, err
	}
	return tx.intern("candidates", c)
}

func (tx *txn) addAttempt(id string, part, candidate, packet int64, number int, source string) (int64, error) {
	return tx.Exec("INSERT INTO attempts (id, part, candidate, asked, packet, number, source) VALUES (?1, ?2, ?3, ?4, ?4, ?5, ?6)",
		id, part, candidate, packet, number, source)
}

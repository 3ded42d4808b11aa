package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"killpoint/results/internal/record"
)

// maxShards bounds the list of missing shards.
const maxShards = 10_000

// shardWindow is how far apart the shards of one run may start. It is well under a day, so that
// tonight's shard never fills a gap in last night's run of the same name.
const shardWindow = 12 * time.Hour

// CreateRun stores a plan and returns its run with the attempts to make: for a shard, its share alone.
// A shard joins the run of its siblings if they are in this store.
func (s *Store) CreateRun(ctx context.Context, plan record.Plan) (run record.Run, attempts []record.Attempt, err error) {
	part := record.Part{ID: record.NewID(), Shard: plan.Shard, Started: orNow(plan.Started), Harness: plan.Harness, Settings: plan.Settings}
	if part.Shard == (record.Shard{}) {
		part.Shard = record.Shard{Index: 1, Count: 1}
	}
	if err := checkRun(plan.Name, plan.Kind, part); err != nil {
		return run, nil, err
	}
	if part.PlanDigest, err = planDigest(plan); err != nil {
		return run, nil, err
	}
	err = s.write(ctx, func(tx *txn) error {
		runSeq, err := tx.placeParts(part.ID, plan.Name, plan.Kind, []record.Part{part})
		if err != nil {
			return err
		}
		partSeq, err := tx.addPart(runSeq, part)
		if err != nil {
			return err
		}
		if err := tx.addPlanned(partSeq, plan, share(plan.Attempts, part.Shard)); err != nil {
			return err
		}
		if run, err = tx.run(runSeq); err != nil {
			return err
		}
		return tx.eachAttempt(run.ID, "part = ?", partSeq, collect(&attempts))
	})
	return run, attempts, err
}

func checkRun(name, kind string, part record.Part) error {
	switch shard := part.Shard; {
	case kind != record.KindRun && kind != record.KindGrade:
		return fmt.Errorf("a run's kind is run or grade, not %q", kind)
	case name == latest || name == pinned:
		return fmt.Errorf("a run cannot be named %q, which already stands for a run: choose another name", name)
	case shard.Index < 1 || shard.Index > shard.Count || shard.Count > maxShards:
		return fmt.Errorf("there is no shard %s: shards count from 1, and a run has at most %d", shard, maxShards)
	case shard.Count > 1 && name == "":
		return errors.New("a shard needs a name, by which it finds the other shards: add --name")
	case len(part.Settings) > 0 && !json.Valid(part.Settings):
		return errors.New("the run's settings are not JSON")
	}
	return nil
}

// dealOrder sorts a plan's attempts, so that machines agree however each listed its candidates.
func dealOrder(attempts []record.Planned) []int {
	order := make([]int, len(attempts))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int {
		a, b := attempts[i], attempts[j]
		return cmp.Or(cmp.Compare(a.Packet, b.Packet), cmp.Compare(a.Candidate, b.Candidate), cmp.Compare(a.Number, b.Number))
	})
	return order
}

// share deals the attempts out like cards and returns one shard's hand, in the plan's order.
func share(attempts []record.Planned, shard record.Shard) []record.Planned {
	mine := make([]bool, len(attempts))
	for turn, i := range dealOrder(attempts) {
		mine[i] = turn%shard.Count == shard.Index-1
	}
	var hand []record.Planned
	for i, attempt := range attempts {
		if mine[i] {
			hand = append(hand, attempt)
		}
	}
	return hand
}

// planDigest leaves out what may differ between the machines of one run, such as the base URL.
func planDigest(plan record.Plan) (string, error) {
	candidates := map[string]record.Candidate{}
	for _, c := range plan.Candidates {
		if _, twice := candidates[c.Name]; twice {
			return "", fmt.Errorf("two candidates are named %q: give each its own name", c.Name)
		}
		c, err := normalize(c)
		if err != nil {
			return "", err
		}
		candidates[c.Name] = c
	}
	hash := sha256.New()
	for _, i := range dealOrder(plan.Attempts) {
		attempt := plan.Attempts[i]
		c := candidates[attempt.Candidate]
		fmt.Fprintf(hash, "%q %q %q %q %q %d\n", attempt.Packet, c.Name, c.Kind, c.Model, c.Parameters, attempt.Number)
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil)), nil
}

// normalize writes a candidate's parameters in one way, so that equal parameters are equal bytes.
func normalize(c record.Candidate) (record.Candidate, error) {
	kinds := []string{record.KindModel, record.KindAgent, record.KindSample, record.KindSubmission}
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

// placeParts returns the run that new parts belong to: the nearest in time that has the same name
// and plan and lacks all of these shards, or else a new one.
func (tx *txn) placeParts(id, name, kind string, parts []record.Part) (int64, error) {
	lead := parts[0]
	if lead.Shard.Count > 1 {
		siblings, err := column[int64](tx, `
			SELECT run FROM parts JOIN runs ON runs.seq = run
			WHERE name = ?1 AND kind = ?2 AND plan_digest = ?3 AND shards = ?4
			GROUP BY run HAVING max(abs(started - ?5)) <= ?6 ORDER BY min(abs(started - ?5))`,
			name, kind, lead.PlanDigest, lead.Shard.Count, lead.Started.UnixMicro(), shardWindow.Microseconds())
		if err != nil {
			return 0, err
		}
		for _, run := range siblings {
			taken, err := column[int](tx, "SELECT shard FROM parts WHERE run = ?", run)
			if err != nil {
				return 0, err
			}
			if !slices.ContainsFunc(parts, func(p record.Part) bool { return slices.Contains(taken, p.Shard.Index) }) {
				return run, nil
			}
		}
	}
	return tx.exec("INSERT INTO runs (id, name, kind) VALUES (?, ?, ?)", id, name, kind)
}

func (tx *txn) addPart(run int64, p record.Part) (int64, error) {
	return tx.exec("INSERT INTO parts (id, run, shard, shards, plan_digest, started, harness, settings) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		p.ID, run, p.Shard.Index, p.Shard.Count, p.PlanDigest, p.Started.UnixMicro(), p.Harness, string(p.Settings))
}

func (tx *txn) addPlanned(part int64, plan record.Plan, attempts []record.Planned) (err error) {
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
		seq, err := tx.addAttempt(record.NewID(), part, candidates[a.Candidate], packets[a.Packet], a.Number, a.Source)
		if err == nil && a.Answer != nil {
			err = tx.addAnswer(seq, *a.Answer)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (tx *txn) addCandidate(c record.Candidate) (int64, error) {
	c, err := normalize(c)
	if err != nil {
		return 0, err
	}
	return tx.intern("candidates", c)
}

func (tx *txn) addAttempt(id string, part, candidate, packet int64, number int, source string) (int64, error) {
	return tx.exec("INSERT INTO attempts (id, part, candidate, asked, packet, number, source) VALUES (?1, ?2, ?3, ?4, ?4, ?5, ?6)",
		id, part, candidate, packet, number, source)
}

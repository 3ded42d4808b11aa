package results

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"killpoint/evaluate"
	"killpoint/internal/reasons"
	"killpoint/results/internal/database"
)

// The words that stand for a run.
const (
	latestRef   = "latest"
	baselineRef = "baseline"
)

const (
	runStarted = "(SELECT min(started) FROM parts WHERE run = runs.seq)"
	pinnedRun  = "SELECT run FROM baselines ORDER BY seq DESC LIMIT 1"
)

var (
	// runDatedAhead is Run.DatedAhead in SQL.
	runDatedAhead   = fmt.Sprintf("%s > unixepoch('subsec') * 1e6 + %d", runStarted, clockSkew.Microseconds())
	runsNewestFirst = " ORDER BY " + runDatedAhead + ", " + runStarted + " DESC, seq DESC"
)

// Runs lists every run, the newest first. Those that are dated in the future come last.
func (s *Store) Runs(ctx context.Context) ([]Run, error) {
	return fetch(ctx, s, func(tx *txn) ([]Run, error) {
		seqs, err := database.Column[int64](tx.Tx, "SELECT seq FROM runs"+runsNewestFirst)
		if err != nil {
			return nil, err
		}
		runs := make([]Run, len(seqs))
		for i, seq := range seqs {
			if runs[i], err = tx.run(seq); err != nil {
				return nil, err
			}
		}
		return runs, nil
	})
}

// Run finds a run by "latest" (or ""), "baseline", its id, its name or a unique prefix of its id.
// Of several runs with one name it takes the newest. A shard's own id finds the run that it joined.
func (s *Store) Run(ctx context.Context, ref string) (Run, error) {
	return fetch(ctx, s, func(tx *txn) (Run, error) {
		seq, err := tx.findRun(ref)
		if err != nil {
			return Run{}, err
		}
		return tx.run(seq)
	})
}

// runsDatedAhead returns the ids of the runs that are dated in the future.
func (s *Store) runsDatedAhead(ctx context.Context) ([]string, error) {
	return fetch(ctx, s, func(tx *txn) ([]string, error) {
		return database.Column[string](tx.Tx, "SELECT id FROM runs WHERE "+runDatedAhead+runsNewestFirst)
	})
}

// pinRun makes a run the baseline. Earlier pins stay on record.
func (s *Store) pinRun(ctx context.Context, ref string) error {
	return s.write(ctx, func(tx *txn) error {
		seq, err := tx.findRun(ref)
		if err != nil {
			return err
		}
		_, err = tx.Exec("INSERT INTO baselines (run, time) VALUES (?, ?)", seq, time.Now().UnixMicro())
		return err
	})
}

func (tx *txn) findRun(ref string) (int64, error) {
	switch ref {
	case "", latestRef:
		return tx.findOne("the store has no runs yet: make one with `killpoint run` or `killpoint grade`", "SELECT seq FROM runs"+runsNewestFirst+" LIMIT 1")
	case baselineRef:
		return tx.findOne("no baseline is pinned: pin a good run with `killpoint baseline RUN`", pinnedRun)
	}
	if seq, err := database.First[int64](tx.Tx, "SELECT run FROM parts WHERE id = ?", ref); seq != 0 || err != nil {
		return seq, err
	}
	if seq, err := database.First[int64](tx.Tx, "SELECT seq FROM runs WHERE name = ?"+runsNewestFirst+" LIMIT 1", ref); seq != 0 || err != nil {
		return seq, err
	}
	from, to := prefixRange(ref)
	seqs, err := database.Column[int64](tx.Tx, "SELECT DISTINCT run FROM parts WHERE id >= ? AND id < ?", from, to)
	switch {
	case err != nil:
		return 0, err
	case len(seqs) == 0:
		return 0, notFound("no run has the id or name %q: `killpoint runs` lists them", ref)
	case len(seqs) > 1:
		return 0, fmt.Errorf("%q starts the ids of %d runs: give more of the id (`killpoint runs` lists them)", ref, len(seqs))
	}
	return seqs[0], nil
}

func (tx *txn) findOne(missing, query string) (int64, error) {
	seq, err := database.First[int64](tx.Tx, query)
	if err == nil && seq == 0 {
		err = notFoundError(missing)
	}
	return seq, err
}

// prefixRange bounds the ids that start with prefix, in a way that can use an index.
func prefixRange(prefix string) (from, to string) {
	from = strings.ToLower(prefix)
	return from, from + "\x7f"
}

func (tx *txn) run(seq int64) (Run, error) {
	var run Run
	err := tx.Each("SELECT id, name, kind, seq IS ("+pinnedRun+") FROM runs WHERE seq = ?", []any{seq}, func(rows *sql.Rows) error {
		return rows.Scan(&run.ID, &run.Name, &run.Kind, &run.Baseline)
	})
	if err == nil {
		err = tx.readParts(seq, &run)
	}
	if err == nil {
		err = tx.readProgress(seq, &run)
	}
	return run, err
}

func (tx *txn) readParts(seq int64, run *Run) error {
	here := map[int]bool{}
	const query = "SELECT id, shard, shards, plan_digest, started, harness, settings FROM parts WHERE run = ? ORDER BY shard"
	err := tx.Each(query, []any{seq}, func(rows *sql.Rows) error {
		var p Part
		var started int64
		var settings []byte
		if err := rows.Scan(&p.ID, &p.Shard.Index, &p.Shard.Count, &p.PlanDigest, &started, &p.Harness, &settings); err != nil {
			return err
		}
		p.Started = fromMicros(started)
		if len(settings) > 0 {
			p.Settings = settings
		}
		if run.Started.IsZero() || p.Started.Before(run.Started) {
			run.Started = p.Started
		}
		here[p.Shard.Index] = true
		run.Parts = append(run.Parts, p)
		return nil
	})
	if err != nil {
		return err
	}
	if len(run.Parts) == 0 {
		return fmt.Errorf("the store is damaged: run %s has no plan", run.ID)
	}
	for index := 1; index <= run.Parts[0].Shard.Count; index++ {
		if !here[index] {
			run.MissingShards = append(run.MissingShards, index)
		}
	}
	return nil
}

func (tx *txn) readProgress(seq int64, run *Run) error {
	run.Candidates, run.Packets = []string{}, []string{}
	const query = "SELECT candidate, asked, state, count(*) FROM attempts WHERE " + inRun + " GROUP BY part, candidate, asked, state"
	return tx.Each(query, []any{seq}, func(rows *sql.Rows) error {
		var candidate, packet int64
		var state string
		var attempts int
		if err := rows.Scan(&candidate, &packet, &state, &attempts); err != nil {
			return err
		}
		var a Attempt
		if err := tx.resolve(&a, candidate, packet, packet, 0); err != nil {
			return err
		}
		run.Candidates = insertOnce(run.Candidates, a.Candidate.Name)
		run.Packets = insertOnce(run.Packets, a.Packet.ID)
		countAttempts(run, state, attempts)
		return nil
	})
}

func countAttempts(run *Run, state string, attempts int) {
	run.Planned += attempts
	switch evaluate.Outcome(state) {
	case evaluate.Pass:
		run.Passed += attempts
	case evaluate.Fail:
		run.Failed += attempts
	case evaluate.Unconfirmed:
		run.Unconfirmed += attempts
	case reasons.Interrupted:
		run.Unconfirmed += attempts
		run.Interrupted += attempts
	default:
		run.Pending += attempts
	}
}

func insertOnce(sorted []string, value string) []string {
	at, found := slices.BinarySearch(sorted, value)
	if found {
		return sorted
	}
	return slices.Insert(sorted, at, value)
}

package store

import (
	"context"
	"database/sql"
	"fmt"

	"killpoint/evaluate"
	"killpoint/results/internal/record"
)

// The verdict that counts is the latest that judged the answer, which the column "scored" marks, so that
// a regrade on a broken sandbox erases no score. With none of those it is the latest of all.
const (
	countingFirst = " ORDER BY scored DESC, time DESC, id DESC LIMIT 1"
	oldestFirst   = " ORDER BY time, id"
)

// interrupted is the one reason for an unconfirmed verdict that leaves its run unfinished.
const interrupted = "interrupted"

// AddVerdict adds a verdict to an attempt's earlier ones, even after ctx is cancelled.
func (s *Store) AddVerdict(ctx context.Context, attempt string, g record.Grading) error {
	return s.write(context.WithoutCancel(ctx), func(tx *txn) error {
		seq, err := tx.findAttempt(attempt)
		if err != nil {
			return err
		}
		last, err := first[int64](tx, "SELECT ifnull(max(time), 0) FROM verdicts WHERE attempt = ?", seq)
		if err != nil {
			return err
		}
		g.ID, g.Time = record.NewID(), after(last)
		return tx.addVerdict(seq, g)
	})
}

// Verdict returns the verdict that counts for an attempt, or nil if it has none.
func (s *Store) Verdict(ctx context.Context, attempt string) (*record.Grading, error) {
	gradings, err := s.verdicts(ctx, attempt, countingFirst)
	if err != nil || len(gradings) == 0 {
		return nil, err
	}
	return &gradings[0], nil
}

// EachVerdict hands fn the verdict that counts for each of some attempts that has one, with its index.
func (s *Store) EachVerdict(ctx context.Context, attempts []string, fn func(int, evaluate.Verdict)) error {
	return s.read(ctx, func(tx *txn) error {
		for i, id := range attempts {
			body, err := first[[]byte](tx, "SELECT body FROM verdicts WHERE attempt = (SELECT seq FROM attempts WHERE id = ?)"+countingFirst, id)
			if err != nil {
				return err
			}
			if body == nil {
				continue
			}
			var verdict evaluate.Verdict
			if err := decode(body, &verdict); err != nil {
				return err
			}
			fn(i, verdict)
		}
		return nil
	})
}

// Verdicts returns all of an attempt's verdicts, the oldest first.
func (s *Store) Verdicts(ctx context.Context, attempt string) ([]record.Grading, error) {
	return s.verdicts(ctx, attempt, oldestFirst)
}

func (s *Store) verdicts(ctx context.Context, attempt, order string) ([]record.Grading, error) {
	return fetch(ctx, s, func(tx *txn) ([]record.Grading, error) {
		seq, err := tx.findAttempt(attempt)
		if err != nil {
			return nil, err
		}
		return tx.verdicts(seq, order)
	})
}

func (tx *txn) verdicts(attempt int64, order string) (gradings []record.Grading, err error) {
	const query = "SELECT id, time, (SELECT digest FROM packets WHERE seq = packet), harness, body FROM verdicts WHERE attempt = ?"
	err = tx.each(query+order, []any{attempt}, func(rows *sql.Rows) error {
		var g record.Grading
		var micros int64
		var body []byte
		if err := rows.Scan(&g.ID, &micros, &g.PacketDigest, &g.Harness, &body); err != nil {
			return err
		}
		g.Time = fromMicros(micros)
		err := decode(body, &g.Verdict)
		gradings = append(gradings, g)
		return err
	})
	return gradings, err
}

func (tx *txn) addVerdict(attempt int64, g record.Grading) error {
	summary := record.Summarize(g.Verdict)
	if !summary.Scored() && summary.Outcome != evaluate.Unconfirmed {
		return fmt.Errorf("a verdict's outcome is pass, fail or unconfirmed, not %q", summary.Outcome)
	}
	packet, err := tx.packetSeq(g.PacketDigest)
	if err != nil {
		return err
	}
	body, err := encode(g.Verdict)
	if err != nil {
		return err
	}
	seq, err := tx.exec("INSERT INTO verdicts (id, attempt, time, scored, packet, harness, body) VALUES (?, ?, ?, ?, ?, ?, ?)",
		g.ID, attempt, g.Time.UnixMicro(), summary.Judged(), packet, g.Harness, body)
	if err != nil {
		return err
	}
	counting, err := first[int64](tx, "SELECT seq FROM verdicts WHERE attempt = ?"+countingFirst, attempt)
	if err != nil || counting != seq {
		return err
	}
	summarySeq, err := tx.intern("summaries", summary)
	if err != nil {
		return err
	}
	draft := ""
	if g.Verdict.Patch != nil {
		draft = g.Verdict.Patch.Digest
	}
	state := string(summary.Outcome)
	if summary.Reason == interrupted && !summary.Scored() {
		state = interrupted
	}
	_, err = tx.exec("UPDATE attempts SET packet = ?, state = ?, summary = ?, draft = ? WHERE seq = ?", packet, state, summarySeq, draft, attempt)
	return err
}

package results

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"killpoint/evaluate"
	"killpoint/results/internal/database"
)

// inRun picks the attempts of the run whose seq is the argument.
const inRun = "part IN (SELECT seq FROM parts WHERE run = ?)"

// Attempts returns a run's attempts in the order of its plan. It reads no reply and no full verdict.
func (s *Store) Attempts(ctx context.Context, run string) (attempts []Attempt, err error) {
	err = s.eachRun(ctx, []string{run}, func(all []Attempt) { attempts = all })
	return attempts, err
}

// eachRun calls fn with the attempts of each of some runs. The slice is reused from call to call.
func (s *Store) eachRun(ctx context.Context, runs []string, fn func([]Attempt)) error {
	return s.read(ctx, func(tx *txn) error {
		var attempts []Attempt
		for _, ref := range runs {
			seq, err := tx.findRun(ref)
			if err != nil {
				return err
			}
			id, err := database.First[string](tx.Tx, "SELECT id FROM runs WHERE seq = ?", seq)
			if err != nil {
				return err
			}
			if attempts, err = tx.appendAttempts(attempts[:0], id, inRun, seq); err != nil {
				return err
			}
			fn(attempts)
		}
		return nil
	})
}

// Attempt finds an attempt by its id or a unique prefix of it, in any letter case.
func (s *Store) Attempt(ctx context.Context, ref string) (Attempt, error) {
	return fetchOfAttempt(ctx, s, ref, func(tx *txn, seq int64) (Attempt, error) {
		run, err := database.First[string](tx.Tx, "SELECT runs.id FROM attempts JOIN parts ON parts.seq = part JOIN runs ON runs.seq = run WHERE attempts.seq = ?", seq)
		if err != nil {
			return Attempt{}, err
		}
		found, err := tx.appendAttempts(nil, run, "seq = ?", seq)
		if err != nil {
			return Attempt{}, err
		}
		return found[0], nil
	})
}

// fetchOfAttempt is fetch for a function of one attempt's seq.
func fetchOfAttempt[T any](ctx context.Context, s *Store, ref string, fn func(*txn, int64) (T, error)) (T, error) {
	return fetch(ctx, s, func(tx *txn) (none T, err error) {
		seq, err := tx.findAttempt(ref)
		if err != nil {
			return none, err
		}
		return fn(tx, seq)
	})
}

func (tx *txn) findAttempt(ref string) (int64, error) {
	from, to := prefixRange(ref)
	var seq int64
	var ids []string
	err := tx.Each("SELECT seq, id FROM attempts WHERE id >= ? AND id < ? ORDER BY id LIMIT 3", []any{from, to}, func(rows *sql.Rows) error {
		var id string
		err := rows.Scan(&seq, &id)
		ids = append(ids, id)
		return err
	})
	switch {
	case err != nil:
		return 0, err
	case len(ids) == 0 || ref == "":
		return 0, notFound("no attempt has an id that starts with %q", ref)
	case len(ids) > 1:
		return 0, fmt.Errorf("%q starts the ids of several attempts, such as %s: %w", ref, strings.Join(ids, ", "), errAmbiguous)
	}
	return seq, nil
}

// olderNodeVersion reads from the verdict what an older release left out of its summary.
const olderNodeVersion = `CASE WHEN summary IN (SELECT seq FROM summaries WHERE json_type(body, '$.runtime') IS NULL)
	THEN (SELECT body ->> '$.node_version' FROM verdicts WHERE attempt = attempts.seq` + verdictThatCounts + ") END"

// appendAttempts appends the attempts that meet a condition. The caller knows the id of their run.
func (tx *txn) appendAttempts(attempts []Attempt, run, where string, args ...any) ([]Attempt, error) {
	query := `SELECT id, candidate, asked, packet, ifnull(summary, 0), number, source, draft,
		answer, served_model, input_tokens, output_tokens, latency_ms, cost, ` + olderNodeVersion + `
		FROM attempts WHERE ` + where + " ORDER BY part, seq"
	a := Attempt{Run: run}
	var candidate, asked, packet, summary, number, answer intColumn
	var nodeVersion *string
	columns := []any{
		&a.ID, &candidate, &asked, &packet, &summary, &number, &a.Source, &a.Draft, &answer, &a.ServedModel,
		orNil(&a.Usage.InputTokens), orNil(&a.Usage.OutputTokens), orNil(&a.Usage.LatencyMS), orNil(&a.Usage.Cost), orNil(&nodeVersion),
	}
	err := tx.Each(query, args, func(rows *sql.Rows) error {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if err := tx.resolve(&a, int64(candidate), int64(asked), int64(packet), int64(summary)); err != nil {
			return err
		}
		if nodeVersion != nil {
			a.Summary = new(*a.Summary) // other attempts share the original
			a.Runtime = runtimeOf(evaluate.Verdict{NodeVersion: *nodeVersion})
		}
		a.Number, a.Answered, a.Replied = int(number), answer != noAnswer, answer == replyAnswer
		attempts = append(attempts, a)
		return nil
	})
	return attempts, err
}

func (tx *txn) resolve(a *Attempt, candidate, asked, packet, summary int64) (err error) {
	if a.Candidate, err = sharedRow(tx, "candidates", tx.candidates, candidate); err != nil {
		return err
	}
	if a.Asked, err = sharedRow(tx, "packets", tx.packets, asked); err != nil {
		return err
	}
	if a.Packet, err = sharedRow(tx, "packets", tx.packets, packet); err != nil {
		return err
	}
	a.Summary, err = sharedRow(tx, "summaries", tx.summaries, summary)
	return err
}

// intColumn and nullColumn scan without database/sql's own conversion, which goes by way of text
// and is slow enough to show in a large report.
type intColumn int64

func (n *intColumn) Scan(column any) error {
	value, ok := column.(int64)
	if !ok {
		return fmt.Errorf("the store is damaged: %T in a column of integers", column)
	}
	*n = intColumn(value)
	return nil
}

type nullColumn[T any] struct{ target **T }

func orNil[T any](target **T) sql.Scanner { return nullColumn[T]{target} }

func (n nullColumn[T]) Scan(column any) error {
	*n.target = nil
	if value, ok := column.(T); ok {
		*n.target = new(value)
	}
	return nil
}

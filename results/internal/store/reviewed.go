package store

import (
	"context"

	"killpoint/results/internal/record"
)

// Reviewed returns every revision of every review, and the attempts that they are of, without their Run.
// A review holds for identical drafts in other runs too, so no run can be left out.
func (s *Store) Reviewed(ctx context.Context) (revisions []record.Review, attempts []record.Attempt, err error) {
	err = s.read(ctx, func(tx *txn) error {
		if revisions, err = tx.reviews("1 = ?", 1); err != nil {
			return err
		}
		attempts = nil
		return tx.eachAttempt("", "seq IN (SELECT attempt FROM reviews WHERE 1 = ?)", 1, collect(&attempts))
	})
	return revisions, attempts, err
}

// CriterionIDs lists the criteria of all stored packets.
func (s *Store) CriterionIDs(ctx context.Context) ([]string, error) {
	return fetch(ctx, s, func(tx *txn) ([]string, error) {
		return column[string](tx, "SELECT DISTINCT value ->> 'id' FROM packets, json_each(body, '$.rubric') WHERE type = 'object'")
	})
}

package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"killpoint/results/internal/record"
)

// AddReviews stores all the reviews or none, and returns how many were new. A review adds nothing
// if it says what the reviewer's latest revision says, or what an earlier one from its Origin said.
func (s *Store) AddReviews(ctx context.Context, reviews []record.Review) (added int, err error) {
	err = s.write(ctx, func(tx *txn) error {
		for _, review := range reviews {
			isNew, err := tx.revise(review)
			if err != nil {
				return err
			}
			if isNew {
				added++
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return added, nil
}

// Reviews returns each reviewer's latest revision for the attempts of some runs, or of all if none is named.
func (s *Store) Reviews(ctx context.Context, runs ...string) ([]record.Review, error) {
	all, err := fetch(ctx, s, func(tx *txn) (all []record.Review, err error) {
		if len(runs) == 0 {
			return tx.reviews("1 = ?", 1)
		}
		for _, ref := range runs {
			seq, err := tx.findRun(ref)
			if err != nil {
				return nil, err
			}
			reviews, err := tx.reviews(inRun, seq)
			if err != nil {
				return nil, err
			}
			all = append(all, reviews...)
		}
		return all, nil
	})
	var current []record.Review
	for i, review := range all {
		if i+1 == len(all) || all[i+1].Revision == 1 {
			current = append(current, review)
		}
	}
	return current, err
}

// Revisions returns every revision of an attempt's reviews: by reviewer, then the oldest first.
func (s *Store) Revisions(ctx context.Context, attempt string) ([]record.Review, error) {
	return fetch(ctx, s, func(tx *txn) ([]record.Review, error) {
		seq, err := tx.findAttempt(attempt)
		if err != nil {
			return nil, err
		}
		return tx.reviews("attempt = ?", seq)
	})
}

func (tx *txn) reviews(where string, arg int64) (reviews []record.Review, err error) {
	query := "SELECT attempts.id, body FROM reviews JOIN attempts ON attempts.seq = attempt WHERE " + where +
		" ORDER BY attempt, reviewer, kind, time, reviews.id"
	err = tx.each(query, []any{arg}, func(rows *sql.Rows) error {
		var review record.Review
		var attempt string
		var body []byte
		if err := rows.Scan(&attempt, &body); err != nil {
			return err
		}
		if err := decode(body, &review); err != nil {
			return err
		}
		review.Attempt, review.Revision = attempt, 1
		if n := len(reviews); n > 0 && reviews[n-1].Attempt == attempt && sameReviewer(reviews[n-1], review) {
			review.Revision = reviews[n-1].Revision + 1
		}
		reviews = append(reviews, review)
		return nil
	})
	return reviews, err
}

func (tx *txn) revise(review record.Review) (isNew bool, err error) {
	attempt, err := tx.findAttempt(review.Attempt)
	if err != nil {
		return false, err
	}
	earlier, err := tx.reviews("attempt = ?", attempt)
	if err != nil {
		return false, err
	}
	earlier = slices.DeleteFunc(earlier, func(r record.Review) bool { return !sameReviewer(r, review) })
	var last int64
	for i, revision := range earlier {
		isLatest := i == len(earlier)-1
		sameOrigin := review.Origin != "" && review.Origin == revision.Origin
		if (isLatest || sameOrigin) && sameOpinion(revision, review) {
			return false, nil
		}
		last = revision.Time.UnixMicro()
	}
	review.ID, review.Time = record.NewID(), after(last)
	return true, tx.addReview(attempt, review)
}

func (tx *txn) addReview(attempt int64, r record.Review) error {
	switch {
	case r.Reviewer == "":
		return errors.New("a review needs a reviewer's name")
	case r.Kind != record.ReviewerHuman && r.Kind != record.ReviewerModel:
		return fmt.Errorf("a review's kind is human or model, not %q", r.Kind)
	case r.Verdict != "" && r.Verdict != "pass" && r.Verdict != "fail":
		return fmt.Errorf("a review's verdict is pass or fail, not %q", r.Verdict)
	}
	body, err := encode(r)
	if err != nil {
		return err
	}
	_, err = tx.exec("INSERT INTO reviews (id, attempt, time, reviewer, kind, body) VALUES (?, ?, ?, ?, ?, ?)",
		r.ID, attempt, r.Time.UnixMicro(), r.Reviewer, r.Kind, body)
	return err
}

func sameReviewer(a, b record.Review) bool { return a.Reviewer == b.Reviewer && a.Kind == b.Kind }

func sameOpinion(a, b record.Review) bool {
	sorted := func(marks []record.Mark) []record.Mark {
		return slices.SortedFunc(slices.Values(marks), func(x, y record.Mark) int { return cmp.Compare(x.Criterion, y.Criterion) })
	}
	return a.Verdict == b.Verdict && a.Comment == b.Comment && reflect.DeepEqual(sorted(a.Marks), sorted(b.Marks))
}

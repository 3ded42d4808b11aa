package results

import (
	"context"
	"io"

	"killpoint/packets"
	"killpoint/results/internal/review"
)

type (
	// Draft is all that a blind reviewer sees: the prompt, the rubric and the patch.
	Draft = review.Draft
	// SheetOptions shape a review sheet to fill in.
	SheetOptions = review.SheetOptions
	// SheetImportOptions fill in what a review sheet leaves out.
	SheetImportOptions = review.ImportOptions
	// SheetImport says what a review sheet changed.
	SheetImport = review.Imported
	// AskOptions say which model writes first-pass reviews, and how to reach it.
	AskOptions = review.AskOptions
	// Asked counts the drafts that a model was to review.
	Asked = review.Asked
	// Comparison says where the harness, people and models agree.
	Comparison = review.Comparison
	// Pair is the agreement of two raters.
	Pair = review.Pair
	// Agreement sums up the marks that two raters both gave.
	Agreement = review.Agreement
	// Disagreement is a draft on which the raters differ.
	Disagreement = review.Disagreement
	// Opinion is what one rater said of a draft or a criterion.
	Opinion = review.Opinion
)

// Draft returns an attempt's draft, without its candidate or its verdict.
func (s *Store) Draft(ctx context.Context, attempt string) (Draft, error) {
	return review.Open(ctx, s.db, attempt)
}

// Reviews returns each reviewer's latest review of an attempt's draft, or of an identical one.
func (s *Store) Reviews(ctx context.Context, attempt string) ([]Review, error) {
	return review.Current(ctx, s.db, attempt)
}

// WriteSheet writes a blind review sheet of a run's distinct drafts, and returns the attempts on it.
func (s *Store) WriteSheet(ctx context.Context, w io.Writer, run string, options SheetOptions) ([]string, error) {
	return review.WriteSheet(ctx, s.db, w, run, options)
}

// ImportSheet stores the reviews in a CSV, TSV, JSON Lines or xlsx file: all or, if a row is bad, none.
func (s *Store) ImportSheet(ctx context.Context, file []byte, options SheetImportOptions) (SheetImport, error) {
	return review.Import(ctx, s.db, file, options)
}

// AskForReviews has a model review each distinct draft of a run, and stores each review as it arrives.
func (s *Store) AskForReviews(ctx context.Context, run string, options AskOptions) (Asked, error) {
	return review.Ask(ctx, s.db, run, options)
}

// CompareReviews sets the reviews of the runs named, or else of all, against each other and the harness.
func (s *Store) CompareReviews(ctx context.Context, runs ...string) (*Comparison, error) {
	return review.Compare(ctx, s.db, runs)
}

// ReviewText writes a review as lines that are safe for a terminal. It labels a model's as its draft.
func ReviewText(r Review, rubric []packets.Criterion) string { return review.Text(r, rubric) }

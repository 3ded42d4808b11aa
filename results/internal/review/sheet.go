package review

import (
	"context"
	"io"
	"slices"
	"strings"

	"killpoint/internal/text"
	"killpoint/results/internal/record"
	"killpoint/results/internal/review/table"
	"killpoint/results/internal/store"
)

// SheetOptions shape a sheet to fill in.
type SheetOptions struct {
	// Wide gives each draft one row, with a column for each criterion. Otherwise each mark has a row.
	Wide bool
	// Reviewer fills in the reviewer column.
	Reviewer string
	// OnlyNew leaves out the drafts that Reviewer has already reviewed.
	OnlyNew bool
	// Format is "csv" (the default), "tsv" or "xlsx".
	Format string
	// View tells the reviewer where to read an attempt's draft.
	View func(attempt string) string
}

// WriteSheet writes a blind sheet of a run's distinct drafts, and returns the attempts on it.
func WriteSheet(ctx context.Context, st *store.Store, w io.Writer, run string, options SheetOptions) ([]string, error) {
	var who reviewerID
	if options.Reviewer != "" {
		if err := checkReviewer(tidyName(options.Reviewer), record.ReviewerHuman); err != nil {
			return nil, err
		}
	}
	if options.OnlyNew {
		who = reviewerKey(options.Reviewer, record.ReviewerHuman)
	}
	drafts, _, err := unreviewed(ctx, st, []string{run}, who)
	if err != nil {
		return nil, err
	}
	if options.View == nil {
		options.View = func(attempt string) string { return "killpoint review show " + attempt }
	}
	rows := longRows(drafts, options)
	if options.Wide {
		if rows, err = wideRows(drafts, options); err != nil {
			return nil, err
		}
	}
	return attemptIDs(drafts), table.Write(w, options.Format, rows)
}

func longRows(drafts []record.Attempt, options SheetOptions) [][]string {
	rows := [][]string{{
		columnAttempt, columnReviewer, columnCriterion, columnScore, columnComment, columnOverall,
		"scale", "holds_when", "packet", "view",
	}}
	for _, draft := range drafts {
		for _, criterion := range draft.Packet.Rubric {
			rows = append(rows, []string{
				draft.ID, options.Reviewer, criterion.ID, "", "", "",
				terms(criterion), text.Line(strings.TrimSpace(criterion.Text)), draft.Packet.ID, options.View(draft.ID),
			})
		}
	}
	return rows
}

func wideRows(drafts []record.Attempt, options SheetOptions) ([][]string, error) {
	var criteria []string
	for _, draft := range drafts {
		for _, id := range criterionIDs(draft.Packet.Rubric) {
			if !slices.Contains(criteria, id) {
				criteria = append(criteria, id)
			}
		}
	}
	if i := slices.IndexFunc(criteria, isReserved); i >= 0 {
		return nil, invalidf("the criterion %q has the name of another column; use the long form", criteria[i])
	}
	rows := [][]string{slices.Concat(
		[]string{columnAttempt, columnReviewer}, criteria, []string{columnOverall, columnComment, "packet", "view"},
	)}
	for _, draft := range drafts {
		row := []string{draft.ID, options.Reviewer}
		for _, id := range criteria {
			if slices.Contains(criterionIDs(draft.Packet.Rubric), id) {
				row = append(row, "")
			} else {
				row = append(row, "n/a")
			}
		}
		rows = append(rows, append(row, "", "", draft.Packet.ID, options.View(draft.ID)))
	}
	return rows, nil
}

package results

import (
	"context"
	"fmt"
	"io"

	"killpoint/internal/marks"
	"killpoint/results/internal/sheet"
	"killpoint/results/internal/table"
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
func (s *Store) WriteSheet(ctx context.Context, w io.Writer, run string, options SheetOptions) ([]string, error) {
	var who marks.Reviewer
	if options.Reviewer != "" {
		if err := marks.CheckReviewer(options.Reviewer, marks.Human); err != nil {
			return nil, err
		}
	}
	if options.OnlyNew {
		who = marks.ReviewerNamed(options.Reviewer, marks.Human)
	}
	attempts, _, err := s.unreviewed(ctx, []string{run}, who)
	if err != nil {
		return nil, err
	}
	if options.View == nil {
		options.View = func(attempt string) string { return "killpoint review show " + attempt }
	}
	drafts := make([]sheet.Draft, len(attempts))
	for i, attempt := range attempts {
		drafts[i] = sheetDraft(attempt)
	}
	rows := sheet.Long(drafts, options.Reviewer, options.View)
	if options.Wide {
		if rows, err = sheet.Wide(drafts, options.Reviewer, options.View); err != nil {
			return nil, err
		}
	}
	return attemptIDs(attempts), table.Write(w, options.Format, rows)
}

func sheetDraft(a Attempt) sheet.Draft {
	return sheet.Draft{Attempt: a.ID, Packet: a.Packet.ID, Key: fmt.Sprint(draftKeyOf(a)), Rubric: markingRubric(a.Packet.Rubric)}
}

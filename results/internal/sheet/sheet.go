// Package sheet writes the spreadsheets in which people mark drafts, and reads them back however they
// were edited. A sheet is in long form, with a row for each mark, or wide, with a column for each criterion.
package sheet

import (
	"errors"
	"fmt"
	"strings"

	"killpoint/internal/marks"
	"killpoint/internal/text"
	"killpoint/results/internal/table"
)

// maxProblems bounds the bad rows that one error lists.
const maxProblems = 50

// Draft is an answer to review.
type Draft struct {
	// Attempt and Packet are ids.
	Attempt, Packet string
	// Key is the same for identical drafts, whose rows add up to one review.
	Key    string
	Rubric marks.Rubric
}

// ReadOptions say what a sheet may refer to, and fill in what it leaves out.
type ReadOptions struct {
	// Reviewer and Kind stand for rows that name none. Kind is "human" by default.
	Reviewer, Kind string
	// Criteria lists every id that may head a column.
	Criteria []string
	// Find returns the draft of the attempt whose id starts with a prefix. A *marks.Invalid makes
	// the row a bad one; any other error ends the reading.
	Find func(prefix string) (Draft, error)
}

// Read returns the reviews in a file, with notes on what was assumed or passed over.
// If any row is bad, it returns a *marks.Invalid that lists the bad rows.
func Read(data []byte, options ReadOptions) (reviews []*Review, notes []string, err error) {
	file, err := table.Read(data, headerTest(options.Criteria))
	if errors.Is(err, table.ErrNoHeader) {
		return nil, nil, marks.Invalidf("no header row has a column named attempt beside the marks\n" +
			"hint: name the columns attempt, reviewer, criterion and score; or attempt, reviewer and each criterion's id")
	} else if err != nil {
		return nil, nil, marks.Invalidf("%s", err)
	}
	reader := reader{
		options: options, notes: file.Notes,
		drafts: map[string]Draft{}, byDraft: map[string]map[marks.Reviewer]*Review{},
	}
	if err := reader.read(file.Rows); err != nil {
		return nil, nil, err
	}
	if count := len(reader.problems); count > 0 {
		listed := reader.problems[:min(count, maxProblems)]
		if count > maxProblems {
			listed = append(listed, fmt.Sprintf("and %d more", count-maxProblems))
		}
		return nil, nil, marks.Invalidf("nothing was imported, because of %s\n  %s", text.Count(count, "bad row"), strings.Join(listed, "\n  "))
	}
	return reader.reviews, reader.notes, nil
}

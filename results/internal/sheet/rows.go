package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"killpoint/internal/marks"
	"killpoint/results/internal/table"
)

// summaryRows are what people write in the first cell of a row that adds up the others.
var summaryRows = []string{"total", "totals", "grandtotal", "sum", "average", "mean"}

// reader gathers the rows of a sheet into one review for each reviewer and draft.
type reader struct {
	options  ReadOptions
	drafts   map[string]Draft
	reviews  []*Review
	byKey    map[reviewKey]*Review
	strays   []*strayColumn
	problems []string
	notes    []string
}

type reviewKey struct {
	draft string
	who   marks.Reviewer
}

// entry is a score or a comment that one row gives, for a criterion or, with no id, for the draft.
type entry struct {
	criterion string
	score     *int
	comment   string
}

func (r *reader) read(rows []table.Row) error {
	for _, row := range rows {
		err := r.readRow(row)
		if invalid, ok := errors.AsType[*marks.Invalid](err); ok {
			r.problems = append(r.problems, fmt.Sprintf("%s: %s", row.Place, invalid))
		} else if err != nil {
			return err
		}
	}
	r.judgeStrays()
	return nil
}

// readRow returns a *marks.Invalid for a bad row. Any other error comes from ReadOptions.Find.
func (r *reader) readRow(row table.Row) error {
	if row.Problem != "" {
		return marks.Invalidf("%s", row.Problem)
	}
	cells := newCells(row)
	id := strings.Trim(marks.Plain(cells.column(columnAttempt)), "'`.") // it may be quoted, or end in an ellipsis
	draft, err := r.findDraft(id)
	if err != nil {
		return r.skipOrReject(row, err)
	}

	reviewer, kind := cmp.Or(cells.column(columnReviewer), r.options.Reviewer), r.kindOf(cells.column(columnKind))
	if row.Short && marks.LooksLikeMark(reviewer) {
		return marks.Invalidf("it has fewer cells than the header, and %s stands where the reviewer's name should; put the missing cell back", marks.Quote(reviewer))
	}
	entries, err := readEntries(cells, draft)
	if err = cmp.Or(err, cells.err); err != nil {
		return marks.Invalidf("%s", err)
	}
	r.noteStrays(cells, draft)
	if len(entries) == 0 {
		return nil
	}
	if reviewer == "" {
		return marks.Invalidf("no reviewer is named; fill in the reviewer column, or pass --reviewer NAME")
	}
	if err := marks.CheckReviewer(reviewer, kind); err != nil {
		return err
	}
	return r.reviewFor(draft, reviewer, kind).add(entries, draft.Attempt, row.Place)
}

func (r *reader) findDraft(id string) (Draft, error) {
	if id == "" {
		return Draft{}, marks.Invalidf("no attempt is named; each row needs its id")
	}
	if draft, known := r.drafts[id]; known {
		return draft, nil
	}
	draft, err := r.options.Find(id)
	if err == nil {
		r.drafts[id] = draft
	}
	return draft, err
}

// skipOrReject forgives a row that names no attempt only if it plainly holds no review.
func (r *reader) skipOrReject(row table.Row, cause error) error {
	for _, cell := range row.Cells {
		if slices.Contains(summaryRows, marks.Fold(cell)) {
			r.notes = append(r.notes, fmt.Sprintf("%s is a row of totals and was not read", row.Place))
			return nil
		}
		if cell != "" {
			break
		}
	}
	if !slices.ContainsFunc(row.Cells, func(cell string) bool { return marks.Fold(cell) != "" }) {
		return nil // only dashes, as under a Markdown table's header
	}
	return cause
}

func (r *reader) kindOf(cell string) string {
	switch kind := cmp.Or(marks.Plain(cell), r.options.Kind, marks.Human); kind {
	case "person":
		return marks.Human
	case "llm", "ai":
		return marks.Model
	default:
		return kind
	}
}

// readEntries reads a row in long form, or with a column for each criterion.
func readEntries(cells *cells, draft Draft) ([]entry, error) {
	var entries []entry
	var problems []string
	add := func(criterion marks.Criterion, score, comment string) {
		given := entry{criterion: criterion.ID, comment: comment}
		var err error
		if criterion.ID == wholeDraft {
			given.score, err = marks.ParseVerdict(score)
		} else {
			given.score, err = criterion.Parse(score)
		}
		if err = cmp.Or(err, marks.CheckComment(comment)); err != nil {
			problems = append(problems, err.Error())
		} else if given.score != nil || given.comment != "" {
			entries = append(entries, given)
		}
	}

	overall := marks.Criterion{ID: wholeDraft}
	verdictColumns := slices.Concat(columnNames[columnOverall], resultColumns)
	if name, isLong := cells.take(columnNames[columnCriterion]...); isLong {
		verdictColumns = columnNames[columnOverall]
		score, _ := cells.take(slices.Concat(columnNames[columnScore], resultColumns)...)
		comment := cells.column(columnComment)
		criterion, found := draft.Rubric.Find(name)
		switch {
		case found || isColumn(columnOverall, name):
			add(criterion, score, comment)
		case name != "":
			return nil, draft.Rubric.NotFound(draft.Packet, name)
		case score != "":
			return nil, fmt.Errorf("the score %s has no criterion", marks.Quote(score))
		default:
			add(overall, "", comment)
		}
	}
	for _, criterion := range draft.Rubric {
		if !isReserved(criterion.ID) {
			score, comment := cells.criterion(criterion)
			add(criterion, score, comment)
		}
	}
	verdict, _ := cells.take(verdictColumns...)
	add(overall, verdict, cells.column(columnComment))
	if len(problems) > 0 {
		return nil, errors.New(strings.Join(problems, "; "))
	}
	return entries, nil
}

func (r *reader) reviewFor(draft Draft, reviewer, kind string) *Review {
	key := reviewKey{draft.Key, marks.ReviewerNamed(reviewer, kind)}
	if r.byKey[key] == nil {
		r.byKey[key] = &Review{
			Draft: draft, Reviewer: reviewer, Kind: kind,
			scores: map[string]givenScore{}, comments: map[string][]string{},
		}
		r.reviews = append(r.reviews, r.byKey[key])
	}
	return r.byKey[key]
}

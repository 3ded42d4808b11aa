package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"killpoint/internal/text"
	"killpoint/packets"
	"killpoint/results/internal/record"
	"killpoint/results/internal/review/table"
	"killpoint/results/internal/store"
)

// summaryRows are what people write in the first cell of a row that adds up the others.
var summaryRows = []string{"total", "totals", "grandtotal", "sum", "average", "mean"}

// sheetReader gathers the rows of a sheet into one review for each reviewer and draft.
type sheetReader struct {
	store    *store.Store
	options  ImportOptions
	attempts map[string]record.Attempt
	reviews  []*sheetReview
	byDraft  map[draftKey]map[reviewerID]*sheetReview
	strays   []*strayColumn
	problems []string
	notes    []string
}

// sheetReview is what a sheet says for one reviewer and draft.
type sheetReview struct {
	attempt        record.Attempt
	reviewer, kind string
	// scores and comments are by criterion, and under "" for the draft as a whole, where 1 is a pass.
	scores   map[string]givenScore
	comments map[string][]string
}

type givenScore struct {
	score   int
	attempt string
	place   table.Place
}

// entry is a score or a comment that one row gives, for a criterion or, with no id, for the draft.
type entry struct {
	criterion packets.Criterion
	score     *int
	comment   string
}

func (r *sheetReader) read(ctx context.Context, rows []table.Row) error {
	for _, row := range rows {
		err := r.readRow(ctx, row)
		if invalid, ok := errors.AsType[*Invalid](err); ok {
			r.problems = append(r.problems, fmt.Sprintf("%s: %s", row.Place, invalid))
		} else if err != nil {
			return err
		}
	}
	for _, stray := range r.strays {
		if 2*stray.marks > stray.values || stray.misspelt {
			r.problems = append(r.problems, fmt.Sprintf("%s: %s", stray.first, stray.cause))
		} else if stray.name == "" {
			r.notes = append(r.notes, fmt.Sprintf("a column with no name was not read (see %s)", stray.first))
		} else {
			r.notes = append(r.notes, fmt.Sprintf("column %s was not read", quote(stray.name)))
		}
	}
	return nil
}

// readRow returns an *Invalid for a bad row. Any other error is the store's.
func (r *sheetReader) readRow(ctx context.Context, row table.Row) error {
	if row.Problem != "" {
		return invalidf("%s", row.Problem)
	}
	cells := newCells(row)
	id := strings.Trim(plain(cells.column(columnAttempt)), "'`.") // it may be quoted, or end in an ellipsis
	attempt, err := r.findAttempt(ctx, id)
	if err != nil {
		return r.skipOrReject(row, err)
	}

	reviewer, kind := cmp.Or(cells.column(columnReviewer), r.options.Reviewer), r.kindOf(cells.column(columnKind))
	if row.Short && looksLikeMark(reviewer) {
		return invalidf("it has fewer cells than the header, and %s stands where the reviewer's name should; put the missing cell back", quote(reviewer))
	}
	entries, err := readEntries(cells, attempt.Packet)
	if err = cmp.Or(err, cells.err); err != nil {
		return invalidf("%s", err)
	}
	r.noteStrays(cells, attempt.Packet)
	if len(entries) == 0 {
		return nil
	}
	if reviewer == "" {
		return invalidf("no reviewer is named; fill in the reviewer column, or pass --reviewer NAME")
	}
	if err := checkReviewer(tidyName(reviewer), kind); err != nil {
		return err
	}
	return r.reviewFor(attempt, reviewer, kind).add(entries, attempt.ID, row.Place)
}

func (r *sheetReader) findAttempt(ctx context.Context, id string) (record.Attempt, error) {
	if id == "" {
		return record.Attempt{}, invalidf("no attempt is named; each row needs its id")
	}
	if attempt, known := r.attempts[id]; known {
		return attempt, nil
	}
	attempt, err := r.store.Attempt(ctx, id)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return attempt, invalidf("no attempt in this store has an id that starts with %s", quote(id))
	case errors.Is(err, store.ErrAmbiguous):
		return attempt, invalidf("%s", err)
	case err == nil:
		r.attempts[id] = attempt
	}
	return attempt, err
}

// skipOrReject forgives a row that names no attempt only if it plainly holds no review.
func (r *sheetReader) skipOrReject(row table.Row, cause error) error {
	for _, cell := range row.Cells {
		if slices.Contains(summaryRows, fold(cell)) {
			r.notes = append(r.notes, fmt.Sprintf("%s is a row of totals and was not read", row.Place))
			return nil
		}
		if cell != "" {
			break
		}
	}
	if !slices.ContainsFunc(row.Cells, func(cell string) bool { return fold(cell) != "" }) {
		return nil // only dashes, as under a Markdown table's header
	}
	return cause
}

func (r *sheetReader) kindOf(cell string) string {
	switch kind := cmp.Or(plain(cell), r.options.Kind, record.ReviewerHuman); kind {
	case "person":
		return record.ReviewerHuman
	case "llm", "ai":
		return record.ReviewerModel
	default:
		return kind
	}
}

// readEntries reads a row in long form, or with a column for each criterion.
func readEntries(cells *cells, packet *record.Packet) ([]entry, error) {
	var entries []entry
	var problems []string
	add := func(criterion packets.Criterion, score, comment string) {
		given := entry{criterion: criterion, comment: comment}
		var err error
		if criterion.ID == "" {
			given.score, err = parseVerdict(score)
		} else {
			given.score, err = parseScore(score, criterion)
		}
		if err = cmp.Or(err, checkComment(comment)); err != nil {
			problems = append(problems, err.Error())
		} else if given.score != nil || given.comment != "" {
			entries = append(entries, given)
		}
	}

	var wholeDraft packets.Criterion
	verdictColumns := slices.Concat(columnNames[columnOverall], resultColumns)
	if name, isLong := cells.take(columnNames[columnCriterion]...); isLong {
		verdictColumns = columnNames[columnOverall]
		score, _ := cells.take(slices.Concat(columnNames[columnScore], resultColumns)...)
		comment := cells.column(columnComment)
		criterion, found := findCriterion(packet.Rubric, name)
		switch {
		case found || isColumn(columnOverall, name):
			add(criterion, score, comment)
		case name != "":
			return nil, unknownCriterion(name, packet)
		case score != "":
			return nil, fmt.Errorf("the score %s has no criterion", quote(score))
		default:
			add(wholeDraft, "", comment)
		}
	}
	for _, criterion := range packet.Rubric {
		if !isReserved(criterion.ID) {
			score, comment := cells.criterion(criterion)
			add(criterion, score, comment)
		}
	}
	verdict, _ := cells.take(verdictColumns...)
	add(wholeDraft, verdict, cells.column(columnComment))
	if len(problems) > 0 {
		return nil, errors.New(strings.Join(problems, "; "))
	}
	return entries, nil
}

// noteStrays counts the cells that nothing read. People add columns of their own, but marks under a
// misspelt name must not be dropped.
func (r *sheetReader) noteStrays(cells *cells, packet *record.Packet) {
	has := func(column string) bool {
		return slices.ContainsFunc(cells.folded, func(name string) bool { return slices.Contains(columnNames[column], name) })
	}
	hasOwnColumn := func(c packets.Criterion) bool { return slices.Contains(cells.folded, fold(c.ID)) }
	for i, cell := range cells.Cells {
		name, folded := cells.Names[i], cells.folded[i]
		if cells.taken[i] || isUnmarked(plain(cell)) || slices.Contains(guideColumns, folded) {
			continue
		}
		stray := r.stray(name, cells.Place)
		stray.values++
		var cause string
		switch {
		case strings.HasPrefix(cell, "{") || strings.HasPrefix(cell, "[{"):
			cause = fmt.Sprintf("%s holds nested JSON; give each criterion a key, or each mark a line", quote(name))
		case !looksLikeMark(cell), has(columnCriterion) && has(columnScore):
		case isColumn(columnScore, name) && !slices.ContainsFunc(packet.Rubric, hasOwnColumn):
			cause = "there is a score but no column named criterion"
		case slices.Contains(bookkeepingColumns, folded):
		case has(columnCriterion):
			cause = fmt.Sprintf("there is no column named score; rename %s if it holds the scores", quote(name))
		default:
			cause = fmt.Sprintf("%s (rename or delete that column)", unknownCriterion(name, packet))
			stray.misspelt = stray.misspelt || text.DidYouMean(name, criterionIDs(packet.Rubric)) != ""
		}
		if cause != "" {
			if stray.marks++; stray.marks == 1 {
				stray.first, stray.cause = cells.Place, cause
			}
		}
	}
}

func (r *sheetReader) stray(name string, place table.Place) *strayColumn {
	for _, stray := range r.strays {
		if stray.name == name {
			return stray
		}
	}
	r.strays = append(r.strays, &strayColumn{name: name, first: place})
	return r.strays[len(r.strays)-1]
}

func (r *sheetReader) reviewFor(attempt record.Attempt, reviewer, kind string) *sheetReview {
	draft, who := keyOf(attempt), reviewerKey(reviewer, kind)
	if r.byDraft[draft] == nil {
		r.byDraft[draft] = map[reviewerID]*sheetReview{}
	}
	if r.byDraft[draft][who] == nil {
		r.byDraft[draft][who] = &sheetReview{
			attempt: attempt, reviewer: reviewer, kind: kind,
			scores: map[string]givenScore{}, comments: map[string][]string{},
		}
		r.reviews = append(r.reviews, r.byDraft[draft][who])
	}
	return r.byDraft[draft][who]
}

func (s *sheetReview) add(entries []entry, attempt string, place table.Place) error {
	for _, given := range entries {
		id := given.criterion.ID
		if given.comment != "" && !slices.Contains(s.comments[id], given.comment) {
			s.comments[id] = append(s.comments[id], given.comment)
		}
		earlier, repeated := s.scores[id]
		switch {
		case given.score == nil:
		case !repeated:
			s.scores[id] = givenScore{score: *given.score, attempt: attempt, place: place}
		case earlier.score != *given.score:
			conflict := fmt.Sprintf("%s marks %s differently on %s", tidyName(s.reviewer), cmp.Or(id, "the overall verdict"), earlier.place)
			if earlier.attempt != attempt {
				conflict += fmt.Sprintf(", and attempts %s and %s are identical drafts", earlier.attempt, attempt)
			}
			return invalidf("%s; keep one of the two", conflict)
		}
	}
	return nil
}

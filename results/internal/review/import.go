package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"killpoint/internal/text"
	"killpoint/results/internal/record"
	"killpoint/results/internal/review/table"
	"killpoint/results/internal/store"
)

// maxProblems bounds the bad rows that one error lists.
const maxProblems = 50

// ImportOptions fill in what a sheet leaves out.
type ImportOptions struct {
	// Reviewer and Kind stand for rows that name none. Kind is "human" by default.
	Reviewer string
	Kind     string
	// Again applies a sheet that was imported before, over any revisions made since.
	Again bool
}

// Imported says what a sheet changed. A review is one reviewer's marks for one draft.
type Imported struct {
	Added     int `json:"added"`
	Revised   int `json:"revised"`
	Unchanged int `json:"unchanged"`
	// Superseded counts reviews that were left alone: they were revised after this same sheet was imported.
	Superseded int `json:"superseded"`
	// Marks counts the sheet's scores for criteria.
	Marks int `json:"marks"`
	// Reviewers names each reviewer once, so that a misspelt name shows.
	Reviewers []string `json:"reviewers"`
	// Notes say what was assumed or passed over.
	Notes []string `json:"notes"`
}

// Import stores the reviews in a filled-in sheet: all of them or, if any row is bad, none.
// What the sheet leaves empty stays as the reviewer last marked it.
func Import(ctx context.Context, st *store.Store, data []byte, options ImportOptions) (Imported, error) {
	sheet, notes, err := readSheet(ctx, st, data, options)
	if err != nil {
		return Imported{}, err
	}
	past, err := loadHistory(ctx, st)
	if err != nil {
		return Imported{}, err
	}
	origin := fingerprint(sheet)
	seen := past.origins[origin]
	if seen {
		origin = "" // or the store would refuse what Again asks for
	}

	result := Imported{Reviewers: []string{}, Notes: append([]string{}, notes...)}
	var revisions []record.Review
	for _, given := range sheet {
		earlier, revised := past.latest[keyOf(given.attempt)][reviewerKey(given.reviewer, given.kind)]
		review, err := normalize(given.layOver(earlier), given.attempt)
		if err != nil {
			return Imported{}, fmt.Errorf("attempt %s: %w", given.attempt.ID, err)
		}
		review.Origin = origin
		review, isNew := past.revise(given.attempt, review)
		if !slices.Contains(result.Reviewers, Label(review)) {
			result.Reviewers = append(result.Reviewers, Label(review))
		}
		result.Marks += given.markCount()
		switch {
		case !isNew:
			result.Unchanged++
		case revised && seen && !options.Again:
			result.Superseded++
		case revised:
			result.Revised++
			revisions = append(revisions, review)
		default:
			result.Added++
			revisions = append(revisions, review)
		}
	}
	if _, err := st.AddReviews(ctx, revisions); err != nil {
		return Imported{}, err
	}
	return result, nil
}

func readSheet(ctx context.Context, st *store.Store, data []byte, options ImportOptions) ([]*sheetReview, []string, error) {
	criteria, err := st.CriterionIDs(ctx)
	if err != nil {
		return nil, nil, err
	}
	file, err := table.Read(data, headerTest(criteria))
	if errors.Is(err, table.ErrNoHeader) {
		return nil, nil, invalidf("no header row has a column named attempt beside the marks\n" +
			"hint: name the columns attempt, reviewer, criterion and score; or attempt, reviewer and each criterion's id")
	} else if err != nil {
		return nil, nil, invalidf("%s", err)
	}
	reader := sheetReader{
		store: st, options: options, notes: file.Notes,
		attempts: map[string]record.Attempt{}, byDraft: map[draftKey]map[reviewerID]*sheetReview{},
	}
	if err := reader.read(ctx, file.Rows); err != nil {
		return nil, nil, err
	}
	if count := len(reader.problems); count > 0 {
		listed := reader.problems[:min(count, maxProblems)]
		if count > maxProblems {
			listed = append(listed, fmt.Sprintf("and %d more", count-maxProblems))
		}
		return nil, nil, invalidf("nothing was imported, because of %s\n  %s", text.Count(count, "bad row"), strings.Join(listed, "\n  "))
	}
	return reader.reviews, reader.notes, nil
}

// layOver makes the review that results from adding the sheet's marks to an earlier review.
func (s *sheetReview) layOver(earlier record.Review) record.Review {
	review := record.Review{Reviewer: s.reviewer, Kind: s.kind, Verdict: earlier.Verdict}
	review.Comment = cmp.Or(strings.Join(s.comments[""], "\n"), earlier.Comment)
	if given, ok := s.scores[""]; ok {
		review.Verdict = verdictOf(given.score)
	}
	for _, criterion := range s.attempt.Packet.Rubric {
		mark, _ := markFor(earlier, criterion.ID)
		mark.Criterion = criterion.ID
		mark.Comment = cmp.Or(strings.Join(s.comments[criterion.ID], "\n"), mark.Comment)
		if given, ok := s.scores[criterion.ID]; ok {
			mark.Score = &given.score
		}
		review.Marks = append(review.Marks, mark)
	}
	return review
}

func (s *sheetReview) markCount() int {
	if _, hasVerdict := s.scores[""]; hasVerdict {
		return len(s.scores) - 1
	}
	return len(s.scores)
}

// fingerprint identifies what a sheet says, however it was saved or sorted.
func fingerprint(sheet []*sheetReview) string {
	var reviews []string
	for _, given := range sheet {
		review := given.layOver(record.Review{})
		review.Attempt, review.Reviewer = keyOf(given.attempt).patch, reviewerKey(given.reviewer, given.kind).name
		encoded, _ := json.Marshal(review) // it holds only strings and numbers
		reviews = append(reviews, string(encoded))
	}
	slices.Sort(reviews)
	return fmt.Sprintf("sheet sha256:%x", sha256.Sum256([]byte(strings.Join(reviews, "\n"))))
}

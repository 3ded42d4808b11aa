package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"killpoint/internal/marks"
	"killpoint/results/internal/table"
)

// wholeDraft stands for a criterion's id where a score or a comment is about the draft as a whole.
const wholeDraft = ""

// Review is what a sheet says for one reviewer and draft.
type Review struct {
	Draft          Draft
	Reviewer, Kind string
	// scores and comments are by criterion. For the wholeDraft, a score of 1 is a pass.
	scores   map[string]givenScore
	comments map[string][]string
}

// givenScore remembers where a score stands, to report a later row that contradicts it.
type givenScore struct {
	score   int
	attempt string
	place   table.Place
}

// Mark returns a criterion's score, or nil if it has none, and its comment.
func (s *Review) Mark(criterion string) (score *int, comment string) {
	if given, ok := s.scores[criterion]; ok {
		score = &given.score
	}
	return score, strings.Join(s.comments[criterion], "\n")
}

// Overall returns the verdict and the comment on the whole draft. Either may be empty.
func (s *Review) Overall() (verdict, comment string) {
	score, comment := s.Mark(wholeDraft)
	if score != nil {
		verdict = marks.VerdictOf(*score)
	}
	return verdict, comment
}

// MarkCount counts the criteria that have a score.
func (s *Review) MarkCount() int {
	if _, hasVerdict := s.scores[wholeDraft]; hasVerdict {
		return len(s.scores) - 1
	}
	return len(s.scores)
}

func (s *Review) add(entries []entry, attempt string, place table.Place) error {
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
			conflict := fmt.Sprintf("%s marks %s differently on %s", marks.TidyName(s.Reviewer), cmp.Or(id, "the overall verdict"), earlier.place)
			if earlier.attempt != attempt {
				conflict += fmt.Sprintf(", and attempts %s and %s are identical drafts", earlier.attempt, attempt)
			}
			return marks.Invalidf("%s; keep one of the two", conflict)
		}
	}
	return nil
}

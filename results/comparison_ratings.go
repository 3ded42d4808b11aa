package results

import (
	"cmp"
	"slices"

	"killpoint/evaluate"
	"killpoint/internal/marks"
	"killpoint/internal/reasons"
)

// ratedDraft is a distinct draft with all that was said of it. Its attempt is the copy that was scored
// worst: a bug that showed under one seed is in the draft, whatever the other gradings found.
type ratedDraft struct {
	Attempt
	candidates []string
	// varies is true if its copies were scored differently.
	varies bool
	// depths holds the search depths at which its copies were scored.
	depths map[int]bool
	// ratings starts with the harness's, unless its verdict is unconfirmed.
	ratings []rating
}

// rating is one rater's review. The harness's verdict takes the same shape.
type rating struct {
	rater rater
	Review
}

func (r rating) mark(criterion string) (mark Mark, scored bool) {
	return markFor(r.Review, criterion)
}

func rateDraft(copies []Attempt, reviews []Review) ratedDraft {
	draft := ratedDraft{Attempt: copies[0], candidates: candidateNames(copies), depths: map[int]bool{}}
	for _, attempt := range copies {
		if !attempt.Scored() {
			continue
		}
		if attempt.Depth > 0 {
			draft.depths[attempt.Depth] = true
		}
		draft.varies = draft.varies || draft.Scored() && compareScores(attempt, draft.Attempt) != 0
		if !draft.Scored() || compareScores(attempt, draft.Attempt) < 0 {
			draft.Attempt = attempt
		}
	}
	if draft.Scored() {
		draft.ratings = append(draft.ratings, harnessRating(draft.Attempt))
	}
	for _, review := range reviews {
		draft.ratings = append(draft.ratings, rating{rater: raterOf(review), Review: review})
	}
	return draft
}

func candidateNames(attempts []Attempt) (sorted []string) {
	for _, a := range attempts {
		sorted = insertOnce(sorted, a.Candidate.Name)
	}
	return sorted
}

func compareScores(a, b Attempt) int {
	order := []evaluate.Outcome{evaluate.Fail, evaluate.Pass}
	return cmp.Or(cmp.Compare(slices.Index(order, a.Outcome), slices.Index(order, b.Outcome)), cmp.Compare(a.Score, b.Score))
}

func harnessRating(attempt Attempt) rating {
	harness := rating{rater: rater{Name: marks.Harness, Kind: marks.Harness, Label: marks.Harness}}
	harness.Verdict, harness.PacketDigest = string(attempt.Outcome), attempt.Packet.Digest
	if attempt.Outcome == evaluate.Fail && attempt.Reason != reasons.Criteria {
		return harness // there was no patch to run, so it marked nothing
	}
	for _, criterion := range attempt.Criteria {
		score := criterion.Score
		if criterion.Max == 0 && criterion.Passed {
			score = 1
		}
		harness.Marks = append(harness.Marks, Mark{Criterion: criterion.ID, Score: &score})
	}
	return harness
}

func raterOf(review Review) rater {
	return rater{Name: review.Reviewer, Kind: review.Kind, Label: reviewLabel(review)}
}

func compareRaters(a, b rater) int {
	order := []string{marks.Harness, marks.Human, marks.Model}
	return cmp.Or(cmp.Compare(slices.Index(order, a.Kind), slices.Index(order, b.Kind)), cmp.Compare(a.Name, b.Name))
}

package review

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"killpoint/internal/text"
	"killpoint/packets"
	"killpoint/results/internal/record"
	"killpoint/results/internal/store"
)

const (
	pass = "pass"
	fail = "fail"

	maxNameLength    = 200
	maxCommentLength = 20_000
)

// Invalid is an error that whoever wrote the review can mend.
type Invalid struct{ Message string }

func (e *Invalid) Error() string { return e.Message }

func invalidf(format string, args ...any) error {
	return &Invalid{Message: fmt.Sprintf(format, args...)}
}

// Save checks a review against its rubric and stores it as the reviewer's whole opinion of the
// draft. It reports false, and stores nothing, if their latest revision says the same.
func Save(ctx context.Context, st *store.Store, review record.Review) (added bool, err error) {
	attempt, err := st.Attempt(ctx, review.Attempt)
	if err != nil {
		return false, err
	}
	if review, err = normalize(review, attempt); err != nil {
		return false, err
	}
	past, err := loadHistory(ctx, st)
	if err != nil {
		return false, err
	}
	return past.save(ctx, st, attempt, review)
}

func (h *history) save(ctx context.Context, st *store.Store, attempt record.Attempt, review record.Review) (added bool, err error) {
	review, isNew := h.revise(attempt, review)
	if !isNew {
		return false, nil
	}
	count, err := st.AddReviews(ctx, []record.Review{review})
	return count > 0, err
}

// revise makes a normalized review the next revision of its reviewer's, unless it says nothing new.
func (h *history) revise(attempt record.Attempt, review record.Review) (revision record.Review, isNew bool) {
	who := reviewerKey(review.Reviewer, review.Kind)
	review.Reviewer = h.spelling(who, review.Reviewer)
	latest, revised := h.latest[keyOf(attempt)][who]
	if !revised {
		return review, true
	}
	// The store knows attempts, not drafts: it would drop a return to what was last said of this copy.
	if slices.Contains(h.reviewers[attempt.ID], who) {
		review.Attempt = latest.Attempt
	}
	return review, !sameOpinion(latest, review)
}

func sameOpinion(a, b record.Review) bool {
	sameMark := func(x, y record.Mark) bool { return reflect.DeepEqual(x, y) }
	return a.Verdict == b.Verdict && a.Comment == b.Comment && slices.EqualFunc(a.Marks, b.Marks, sameMark)
}

// normalize checks a review, and puts its marks in the rubric's order without the empty ones.
func normalize(review record.Review, attempt record.Attempt) (record.Review, error) {
	review.Attempt, review.PacketDigest = attempt.ID, attempt.Packet.Digest
	review.Reviewer, review.Comment = tidyName(review.Reviewer), strings.TrimSpace(review.Comment)
	if err := checkReviewer(review.Reviewer, review.Kind); err != nil {
		return review, err
	}
	if review.Verdict != "" && review.Verdict != pass && review.Verdict != fail {
		return review, invalidf("%s is not an overall verdict; write pass or fail", quote(review.Verdict))
	}
	if err := checkComment(review.Comment); err != nil {
		return review, err
	}

	marks := map[string]record.Mark{}
	for _, mark := range review.Marks {
		criterion, found := findCriterion(attempt.Packet.Rubric, mark.Criterion)
		if !found {
			return review, unknownCriterion(mark.Criterion, attempt.Packet)
		}
		if _, twice := marks[criterion.ID]; twice {
			return review, invalidf("%s is marked twice", criterion.ID)
		}
		if err := checkMark(mark, criterion); err != nil {
			return review, err
		}
		marks[criterion.ID] = record.Mark{Criterion: criterion.ID, Score: mark.Score, Comment: strings.TrimSpace(mark.Comment)}
	}
	review.Marks = []record.Mark{}
	for _, criterion := range attempt.Packet.Rubric {
		if mark := marks[criterion.ID]; mark.Score != nil || mark.Comment != "" {
			review.Marks = append(review.Marks, mark)
		}
	}
	if len(review.Marks) == 0 && review.Verdict == "" && review.Comment == "" {
		return review, invalidf("the review is empty; mark a criterion or give a verdict")
	}
	return review, nil
}

func checkReviewer(name, kind string) error {
	switch {
	case name == "":
		return invalidf("a review needs its reviewer's name")
	case plain(name) == Harness:
		return invalidf("%q is the name of killpoint's own verdicts; choose another for the reviewer", Harness)
	case utf8.RuneCountInString(name) > maxNameLength:
		return invalidf("the reviewer's name is over %d characters long", maxNameLength)
	case kind != record.ReviewerHuman && kind != record.ReviewerModel:
		return invalidf("%s is not a kind of reviewer; write human or model", quote(kind))
	}
	return nil
}

func checkMark(mark record.Mark, criterion packets.Criterion) error {
	if mark.Score != nil && (*mark.Score < 0 || *mark.Score > topScore(criterion)) {
		return invalidf("%d is not a score for %s, which is marked %s", *mark.Score, criterion.ID, scale(criterion))
	}
	return checkComment(mark.Comment)
}

func checkComment(comment string) error {
	if utf8.RuneCountInString(comment) > maxCommentLength {
		return invalidf("a comment is over %d characters long", maxCommentLength)
	}
	return nil
}

func unknownCriterion(name string, packet *record.Packet) error {
	ids := criterionIDs(packet.Rubric)
	hint := text.DidYouMean(name, ids)
	if hint == "" {
		hint = "it has " + strings.Join(ids, ", ")
	}
	return invalidf("%s has no criterion %s; %s", packet.ID, quote(name), hint)
}

func criterionIDs(rubric []packets.Criterion) []string {
	ids := make([]string, len(rubric))
	for i, criterion := range rubric {
		ids[i] = criterion.ID
	}
	return ids
}

package results

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"killpoint/internal/marks"
)

// reviewHistory is what reviewers have said so far, arranged by draft rather than by attempt.
type reviewHistory struct {
	// latest holds the revision that counts, with only the marks that fit the draft's present rubric.
	latest map[draftKey]map[marks.Reviewer]Review
	// names holds each reviewer's name as it was first written.
	names map[marks.Reviewer]string
	// reviewers holds who has a revision on each attempt.
	reviewers map[string][]marks.Reviewer
	// origins holds the Origin of every revision.
	origins map[string]bool
}

func (s *Store) loadReviewHistory(ctx context.Context) (*reviewHistory, error) {
	revisions, attempts, err := s.allRevisions(ctx)
	if err != nil {
		return nil, err
	}
	h := &reviewHistory{
		latest: map[draftKey]map[marks.Reviewer]Review{}, names: map[marks.Reviewer]string{},
		reviewers: map[string][]marks.Reviewer{}, origins: map[string]bool{},
	}
	rubrics := map[string]marks.Rubric{}
	for _, revision := range revisions {
		attempt := attempts[revision.Attempt]
		used := cmp.Or(revision.PacketDigest, attempt.Asked.Digest)
		rubrics[attempt.Asked.Digest], rubrics[attempt.Packet.Digest] = markingRubric(attempt.Asked.Rubric), markingRubric(attempt.Packet.Rubric)
		if _, known := rubrics[used]; !known {
			packet, err := s.packet(ctx, used)
			if errors.Is(err, ErrNotFound) {
				packet = attempt.Packet // the review was imported without its rubric
			} else if err != nil {
				return nil, err
			}
			rubrics[used] = markingRubric(packet.Rubric)
		}
		revision.Marks = carryOver(revision.Marks, rubrics[used], rubrics[attempt.Packet.Digest])
		h.add(draftKeyOf(attempt), revision)
	}
	return h, nil
}

func (h *reviewHistory) add(draft draftKey, revision Review) {
	who := marks.ReviewerNamed(revision.Reviewer, revision.Kind)
	revision.Reviewer = h.spelling(who, revision.Reviewer)
	if h.latest[draft] == nil {
		h.latest[draft] = map[marks.Reviewer]Review{}
	}
	revision.Revision = h.latest[draft][who].Revision + 1
	h.latest[draft][who] = revision
	h.reviewers[revision.Attempt] = append(h.reviewers[revision.Attempt], who)
	h.origins[revision.Origin] = true
}

// spelling returns a reviewer's name as it was first written.
func (h *reviewHistory) spelling(who marks.Reviewer, name string) string {
	if h.names[who] == "" {
		h.names[who] = marks.TidyName(name)
	}
	return h.names[who]
}

// current lists the reviews of a draft: people first, then by name.
func (h *reviewHistory) current(draft draftKey) []Review {
	return slices.SortedFunc(maps.Values(h.latest[draft]), func(a, b Review) int {
		return compareRaters(raterOf(a), raterOf(b))
	})
}

// carryOver keeps the marks that mean the same under the present rubric, which a regrade may have
// changed: a 1 out of 1 is no 1 out of 2.
func carryOver(given []Mark, used, present marks.Rubric) []Mark {
	return slices.DeleteFunc(given, func(mark Mark) bool {
		before, wasThere := used.Find(mark.Criterion)
		now, isThere := present.Find(mark.Criterion)
		inRange := mark.Score == nil || now.Takes(*mark.Score)
		return !wasThere || !isThere || before.Top() != now.Top() || !inRange
	})
}

// Reviews returns each reviewer's latest review of an attempt's draft, or of an identical one.
func (s *Store) Reviews(ctx context.Context, attempt string) ([]Review, error) {
	found, err := s.Attempt(ctx, attempt)
	if err != nil {
		return nil, err
	}
	past, err := s.loadReviewHistory(ctx)
	if err != nil {
		return nil, err
	}
	return past.current(draftKeyOf(found)), nil
}

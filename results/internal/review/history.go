package review

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"killpoint/packets"
	"killpoint/results/internal/record"
	"killpoint/results/internal/store"
)

// reviewerID is the same for "Ann Lee" and "ann  lee.", but not for a person and a model of one name.
type reviewerID struct{ name, kind string }

func reviewerKey(name, kind string) reviewerID {
	return reviewerID{name: plain(tidyName(name)), kind: kind}
}

func tidyName(name string) string {
	return strings.Join(strings.Fields(norm.NFKC.String(name)), " ")
}

// history is what reviewers have said so far, arranged by draft rather than by attempt.
type history struct {
	// latest holds the revision that counts, with only the marks that fit the draft's present rubric.
	latest map[draftKey]map[reviewerID]record.Review
	// names holds each reviewer's name as it was first written.
	names map[reviewerID]string
	// reviewers holds who has a revision on each attempt.
	reviewers map[string][]reviewerID
	origins   map[string]bool
}

func loadHistory(ctx context.Context, st *store.Store) (*history, error) {
	revisions, reviewed, err := st.Reviewed(ctx)
	if err != nil {
		return nil, err
	}
	attempts := map[string]record.Attempt{}
	for _, attempt := range reviewed {
		attempts[attempt.ID] = attempt
	}
	h := &history{
		latest: map[draftKey]map[reviewerID]record.Review{}, names: map[reviewerID]string{},
		reviewers: map[string][]reviewerID{}, origins: map[string]bool{},
	}
	rubrics := map[string][]packets.Criterion{}
	slices.SortStableFunc(revisions, func(a, b record.Review) int { return a.Time.Compare(b.Time) })
	for _, revision := range revisions {
		attempt := attempts[revision.Attempt]
		used := cmp.Or(revision.PacketDigest, attempt.Asked.Digest)
		rubrics[attempt.Asked.Digest], rubrics[attempt.Packet.Digest] = attempt.Asked.Rubric, attempt.Packet.Rubric
		if _, known := rubrics[used]; !known {
			packet, err := st.Packet(ctx, used)
			if errors.Is(err, store.ErrNotFound) {
				packet = attempt.Packet // the review was imported without its rubric
			} else if err != nil {
				return nil, err
			}
			rubrics[used] = packet.Rubric
		}
		revision.Marks = carryOver(revision.Marks, rubrics[used], attempt.Packet.Rubric)
		h.add(keyOf(attempt), revision)
	}
	return h, nil
}

func (h *history) add(draft draftKey, revision record.Review) {
	who := reviewerKey(revision.Reviewer, revision.Kind)
	revision.Reviewer = h.spelling(who, revision.Reviewer)
	if h.latest[draft] == nil {
		h.latest[draft] = map[reviewerID]record.Review{}
	}
	revision.Revision = h.latest[draft][who].Revision + 1
	h.latest[draft][who] = revision
	h.reviewers[revision.Attempt] = append(h.reviewers[revision.Attempt], who)
	h.origins[revision.Origin] = true
}

// spelling returns a reviewer's name as it was first written.
func (h *history) spelling(who reviewerID, name string) string {
	if h.names[who] == "" {
		h.names[who] = tidyName(name)
	}
	return h.names[who]
}

// current lists the reviews of a draft: people first, then by name.
func (h *history) current(draft draftKey) []record.Review {
	return slices.SortedFunc(maps.Values(h.latest[draft]), func(a, b record.Review) int {
		return compareRaters(raterOf(a), raterOf(b))
	})
}

// carryOver keeps the marks that mean the same under the present rubric, which a regrade may have
// changed: a 1 out of 1 is no 1 out of 2.
func carryOver(marks []record.Mark, used, present []packets.Criterion) []record.Mark {
	return slices.DeleteFunc(marks, func(mark record.Mark) bool {
		before, wasThere := findCriterion(used, mark.Criterion)
		now, isThere := findCriterion(present, mark.Criterion)
		inRange := mark.Score == nil || (*mark.Score >= 0 && *mark.Score <= topScore(now))
		return !wasThere || !isThere || topScore(before) != topScore(now) || !inRange
	})
}

// Current returns each reviewer's latest review of an attempt's draft, or of an identical one.
func Current(ctx context.Context, st *store.Store, attempt string) ([]record.Review, error) {
	found, err := st.Attempt(ctx, attempt)
	if err != nil {
		return nil, err
	}
	past, err := loadHistory(ctx, st)
	if err != nil {
		return nil, err
	}
	return past.current(keyOf(found)), nil
}

package results

import (
	"reflect"
	"slices"
	"time"

	"killpoint/internal/marks"
	"killpoint/packets"
)

// Review is one revision of a reviewer's marks for an attempt. It never changes the harness's verdict.
// A reviewer is a name and a kind together, and their latest revision counts.
type Review struct {
	// ID and Time are filled in by the store.
	ID       string    `json:"id"`
	Time     time.Time `json:"time"`
	Attempt  string    `json:"attempt"`
	Reviewer string    `json:"reviewer"`
	// Kind is "human" or "model".
	Kind string `json:"kind"`
	// Revision counts from 1. It is worked out on reading.
	Revision int    `json:"-"`
	Marks    []Mark `json:"marks"`
	// Verdict is "pass", "fail", or empty when the reviewer gave none.
	Verdict string `json:"verdict,omitempty"`
	Comment string `json:"comment,omitempty"`
	// Blind is true when the reviewer saw neither the candidate's name nor the harness's verdict.
	Blind bool `json:"blind,omitempty"`
	// PacketDigest names the rubric that was used.
	PacketDigest string `json:"packet_digest,omitempty"`
	// Origin identifies an imported file, such as by its hash, so that the same file adds nothing
	// the second time even if the review was revised in between.
	Origin string `json:"origin,omitempty"`
}

// Mark is a reviewer's score and comment for one criterion. A nil Score is "not marked", never 0.
type Mark struct {
	Criterion string `json:"criterion"`
	Score     *int   `json:"score,omitempty"`
	Comment   string `json:"comment,omitempty"`
}

func sameOpinion(a, b Review) bool {
	sameMark := func(x, y Mark) bool { return reflect.DeepEqual(x, y) }
	return a.Verdict == b.Verdict && a.Comment == b.Comment && slices.EqualFunc(a.Marks, b.Marks, sameMark)
}

func markFor(review Review, criterion string) (mark Mark, scored bool) {
	for _, mark := range review.Marks {
		if mark.Criterion == criterion {
			return mark, mark.Score != nil
		}
	}
	return Mark{}, false
}

// markingRubric gives a packet's rubric in the form that reviews are checked against.
func markingRubric(criteria []packets.Criterion) marks.Rubric {
	rubric := make(marks.Rubric, len(criteria))
	for i, c := range criteria {
		rubric[i] = marks.Criterion{ID: c.ID, Text: c.Text, Max: c.Max, Min: c.Min, Required: c.Required}
	}
	return rubric
}

package results

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"killpoint/internal/marks"
	"killpoint/internal/text"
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

func (r Review) mark(criterion string) (mark Mark, scored bool) {
	for _, mark := range r.Marks {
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

// reviewLabel is the name under which a review is shown.
func reviewLabel(review Review) string {
	if review.Kind == marks.Model {
		return review.Reviewer + " (model's draft)"
	}
	return review.Reviewer
}

// markText writes a mark as "1/2", "holds" or "breaks", or "" if it is only a comment.
func markText(mark Mark, points int) string {
	switch {
	case mark.Score == nil:
		return ""
	case points > 0:
		return fmt.Sprintf("%d/%d", *mark.Score, points)
	case *mark.Score > 0:
		return "holds"
	}
	return "breaks"
}

// ReviewText writes a review as lines that are safe for a terminal. It says if a model wrote it.
func ReviewText(review Review, rubric []packets.Criterion) string {
	var page strings.Builder
	page.WriteString(text.Hang("Review by ", fmt.Sprintf("%s, revision %d: %s", reviewLabel(review), review.Revision, cmp.Or(review.Verdict, "no verdict"))))
	if review.Comment != "" {
		page.WriteString(text.Hang("  ", review.Comment))
	}
	for _, mark := range review.Marks {
		criterion, _ := markingRubric(rubric).Find(mark.Criterion)
		page.WriteString(text.Hang("  "+text.Line(mark.Criterion)+": ", cmp.Or(markText(mark, criterion.Max), "not marked")+"  "+mark.Comment))
	}
	return page.String()
}

package record

import "time"

// The kinds of reviewer.
const (
	ReviewerHuman = "human"
	ReviewerModel = "model"
)

// Review is one revision of a reviewer's marks for an attempt. It never changes the harness's verdict.
// A reviewer is a name and a kind together, and their latest revision counts.
type Review struct {
	// ID and Time are filled in by the store.
	ID       string    `json:"id"`
	Time     time.Time `json:"time"`
	Attempt  string    `json:"attempt"`
	Reviewer string    `json:"reviewer"`
	Kind     string    `json:"kind"`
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

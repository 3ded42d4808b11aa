package results

import (
	"killpoint/packets"
	"killpoint/results/internal/record"
)

type (
	// Plan is all that a run sets out to do.
	Plan = record.Plan
	// Planned is one attempt of a plan.
	Planned = record.Planned
	// Shard is one machine's share of a plan.
	Shard = record.Shard
	// Run is a stored run and how far it has come.
	Run = record.Run
	// Part is the share of a run that one command planned, with its settings.
	Part = record.Part
	// Packet is a packet as it was when it was used.
	Packet = record.Packet
	// Candidate is who answers.
	Candidate = record.Candidate
	// Attempt is a planned attempt with a summary of what became of it.
	Attempt = record.Attempt
	// Summary is the short form of a verdict.
	Summary = record.Summary
	// CriterionScore is the harness's mark for one row of the rubric.
	CriterionScore = record.CriterionScore
	// Answer is what a candidate gave.
	Answer = record.Answer
	// Usage is the tokens, time and money that an answer took.
	Usage = record.Usage
	// Grading is a verdict with the packet and the harness that gave it.
	Grading = record.Grading
	// Review is one revision of a reviewer's marks for an attempt.
	Review = record.Review
	// Mark is a reviewer's score and comment for one criterion.
	Mark = record.Mark
)

// The kinds of run.
const (
	KindRun   = record.KindRun
	KindGrade = record.KindGrade
)

// The kinds of candidate.
const (
	KindModel      = record.KindModel
	KindAgent      = record.KindAgent
	KindSample     = record.KindSample
	KindSubmission = record.KindSubmission
)

// Snapshot makes the record of a packet and of the message that stands for it.
func Snapshot(p *packets.Packet, message, messageHash string) Packet {
	return Packet{
		ID: p.ID, Version: p.Version, Title: p.Title, Digest: p.Digest, Variation: p.Variation,
		Message: message, MessageHash: messageHash, Rubric: p.Criteria, MinScore: p.Pass.MinScore,
	}
}

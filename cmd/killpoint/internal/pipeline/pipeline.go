// Package pipeline joins the parts: it plans attempts, asks for their answers, grades them and stores
// both. Each step starts from what the store holds, so a run that was killed anywhere can be resumed.
package pipeline

import (
	"killpoint/cmd/killpoint/internal/config"
	"killpoint/packets"
	"killpoint/results"
)

// Pipeline makes batches of work on one store.
type Pipeline struct {
	Store     *results.Store
	StorePath string
	// Harness is this program's version.
	Harness string
}

// Observer hears how a batch is going. Its methods are called one at a time.
type Observer interface {
	// Begin is called once the sandbox is proved, as the work starts.
	Begin()
	// Note is progress or a warning. It may quote a server.
	Note(message string)
	// Verdict is called as soon as a verdict is stored.
	Verdict(Result)
}

// Result is a verdict with what it judged.
type Result struct {
	// Attempt is as it was before this verdict.
	Attempt results.Attempt
	// Answer is nil if none came.
	Answer  *results.Answer
	Grading results.Grading
}

// Batch is the attempts of one run that one command works on. It holds the run's lock until Close.
type Batch struct {
	Run      results.Run
	Attempts []results.Attempt
	Settings config.Settings
	// Sandbox is the kind of sandbox that the run was started with, if it was not left to choose.
	Sandbox string

	pipeline *Pipeline
	// packets holds the packet to grade by, under the digest of the one that was planned.
	packets    map[string]*packets.Packet
	candidates map[string]*candidate
	// spent is what the run's stored answers have cost.
	spent float64
	locks []*lock
}

// Close lets other processes work on the run.
func (b *Batch) Close() {
	for _, held := range b.locks {
		held.release()
	}
	b.locks = nil
}

// Packet returns the packet that one of the batch's attempts is graded by.
func (b *Batch) Packet(attempt results.Attempt) *packets.Packet {
	return b.packets[attempt.Asked.Digest]
}

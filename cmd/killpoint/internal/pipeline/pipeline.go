// Package pipeline joins the parts: it plans attempts, asks for their answers, grades them and stores
// both. Each step starts from what the store holds, so a run that was killed anywhere can be resumed.
package pipeline

import "killpoint/results"

// Pipeline makes batches of work on one store.
type Pipeline struct {
	Store     *results.Store
	StorePath string
	// Harness is this program's version.
	Harness string
}

// Observer hears how a batch is going. Its methods are called one at a time.
type Observer interface {
	// Begin is called as the work starts, once the sandbox is known to run every packet.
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

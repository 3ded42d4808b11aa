package pipeline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"killpoint/cmd/killpoint/internal/describe"
	"killpoint/cmd/killpoint/internal/tally"
	"killpoint/internal/text"
	"killpoint/prompts"
	"killpoint/results"
)

// Ending says what cut a batch short, besides a signal.
type Ending struct {
	// Stopped holds, for each candidate that was given up, the failure that ended it.
	Stopped map[string]*prompts.Failure
	// OverBudget says why some attempts were not asked, or is empty if the cost limit held none back.
	OverBudget string
	// StoreErr is the first write that the store refused.
	StoreErr error
}

// Shortfall says why some attempts have neither a pass nor a fail, and what would help.
type Shortfall struct {
	// Reasons are sentences. The last one counts the attempts.
	Reasons []string
	// Misconfigured is set if a candidate was stopped by a wrong setting, such as its key, and not by an outage.
	Misconfigured bool
	// ResumeHelps is set if a resume could score more of the attempts.
	ResumeHelps bool

	// The next two are set only once a resume has nothing left to work on.

	// CutOff is set if a reply was cut off or filtered.
	CutOff bool
	// BeyondHarness is the id of the first attempt that has no answer, or a program that the harness can neither search nor model.
	BeyondHarness string
}

// Shortfall explains the attempts that a batch left unscored. It is nil if there are none.
func (e Ending) Shortfall(attempts []results.Attempt) *Shortfall {
	sum := tally.Of(attempts)
	unscored := sum.Attempts - sum.Scored()
	if unscored == 0 {
		return nil
	}
	s := &Shortfall{}
	for _, name := range slices.Sorted(maps.Keys(e.Stopped)) {
		failure := e.Stopped[name]
		s.Reasons = append(s.Reasons, fmt.Sprintf("%s was stopped: %v", name, failure))
		s.Misconfigured = s.Misconfigured || failure.Stop.Misconfigured()
	}
	if e.OverBudget != "" {
		s.Reasons = append(s.Reasons, e.OverBudget)
	}
	if e.StoreErr != nil {
		s.Reasons = append(s.Reasons, e.StoreErr.Error())
	}
	s.Reasons = append(s.Reasons, fmt.Sprintf("no pass or fail for %d of %s (%s)",
		unscored, text.Count(sum.Attempts, "attempt"), describe.Unscored(sum)))

	if slices.ContainsFunc(attempts, resumable) {
		s.ResumeHelps = slices.ContainsFunc(attempts, e.resumeHelps)
		return s
	}
	for _, attempt := range attempts {
		if !attempt.Judged() {
			s.CutOff = true
		} else if !attempt.Scored() {
			s.BeyondHarness = cmp.Or(s.BeyondHarness, attempt.ID)
		}
	}
	return s
}

// resumeHelps is false for an attempt whose request had a parameter refused, since a resume would send it again.
func (e Ending) resumeHelps(attempt results.Attempt) bool {
	stopped := e.Stopped[attempt.Candidate.Name]
	refused := !attempt.Answered && stopped != nil && stopped.Stop == prompts.StopParameter
	return resumable(attempt) && !refused
}

package describe

import (
	"fmt"
	"maps"
	"slices"

	"killpoint/evaluate"
	"killpoint/internal/text"
	"killpoint/results"
)

// maxCaveats keeps the notes under a table short; `show` has each attempt's own.
const maxCaveats = 8

// Caveats gathers what a table of marks would hide, with the number of attempts that each note concerns.
type Caveats map[string]int

// Add notes what qualifies one verdict.
func (c Caveats) Add(candidate *results.Candidate, verdict evaluate.Verdict) {
	who := Candidate(candidate)
	for _, caveat := range verdict.Caveats {
		c[caveat]++
	}
	if verdict.Patch != nil && len(verdict.Patch.Ignored) > 0 {
		c[who+" edited files outside the editable paths, which were not run"]++
	}
	if verdict.Patch != nil && len(verdict.Patch.Repairs) > 0 {
		c[who+" gave a reply that had to be repaired, which costs no marks"]++
	}
	if verdict.Outcome == evaluate.Unconfirmed {
		c[fmt.Sprintf("%s is unconfirmed (%s): %s", who, verdict.Reason, text.Cut(verdict.Detail, 300))]++
	}
}

// Lines gives the notes, the commonest first.
func (c Caveats) Lines() []string {
	caveats := slices.Sorted(maps.Keys(c))
	slices.SortStableFunc(caveats, func(a, b string) int { return c[b] - c[a] })
	var lines []string
	for _, caveat := range caveats[:min(len(caveats), maxCaveats)] {
		lines = append(lines, fmt.Sprintf("%s (%s)", caveat, text.Count(c[caveat], "attempt")))
	}
	if len(caveats) > maxCaveats {
		lines = append(lines, fmt.Sprintf("and %d more, which `show` gives for each attempt", len(caveats)-maxCaveats))
	}
	return lines
}

package results

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"killpoint/internal/reasons"
)

// gradingIndex holds the depths and runtimes in use, for each candidate on a packet and for the packet as a whole.
// It finds a row for an attempt whose code never ran, which would otherwise make a row of its own.
type gradingIndex struct {
	depths   inUse[int]
	runtimes inUse[string]
}

func newGradingIndex() gradingIndex { return gradingIndex{inUse[int]{}, inUse[string]{}} }

func (index gradingIndex) add(key rowKey) {
	depth, runtime := key.depth, key.runtime
	if key.runtime = ""; runtime != "" {
		index.runtimes.add(key, runtime)
	}
	key.depth = 0
	index.depths.add(key, depth)
}

// place gives a key a depth that is in use, and then a runtime that is in use at that depth.
func (index gradingIndex) place(key rowKey) (placed rowKey, found bool) {
	placed = key
	key.depth, key.runtime = 0, ""
	placed.depth, found = index.depths.choose(key, placed.depth)
	key.depth = placed.depth
	placed.runtime, _ = index.runtimes.choose(key, placed.runtime)
	return placed, found
}

// inUse holds the values that one field of a rowKey takes, by the rest of the key and by its grading alone.
type inUse[T cmp.Ordered] map[rowKey][]T

func (used inUse[T]) add(rest rowKey, value T) {
	for _, scope := range []rowKey{rest, rest.grading()} {
		if !slices.Contains(used[scope], value) {
			used[scope] = append(used[scope], value)
		}
	}
}

// choose keeps a value if that is in use, and otherwise gives the greatest that is.
func (used inUse[T]) choose(rest rowKey, value T) (chosen T, found bool) {
	for _, scope := range []rowKey{rest, rest.grading()} {
		if values := used[scope]; slices.Contains(values, value) {
			return value, true
		} else if len(values) > 0 {
			return slices.Max(values), true
		}
	}
	return value, false
}

// hasDepth is false when no grader saw the attempt, as after an outage. Its Depth of 0 then means unknown.
func hasDepth(a Attempt) bool { return a.Scored() || a.Depth > 0 }

// hasOwnRow is false when the attempt has no depth, or got a verdict that any runtime would give, such as no_patch.
func hasOwnRow(a Attempt) bool {
	return hasDepth(a) && (a.Runtime != "" || a.Reason == "" || a.Reason == reasons.Criteria)
}

// followGrading gives a run's attempts with no score, or no row of their own, the depth and runtime of the
// run's other attempts at that packet, preferring those that were scored.
func followGrading(attempts []Attempt) {
	follows := func(a Attempt) bool { return !a.Scored() || !hasOwnRow(a) }
	if !slices.ContainsFunc(attempts, follows) {
		return
	}
	scored, unconfirmed := newGradingIndex(), newGradingIndex()
	for _, a := range attempts {
		if a.Scored() {
			scored.add(rowKeyOf(a))
		} else if hasDepth(a) {
			unconfirmed.add(rowKeyOf(a))
		}
	}
	for i, a := range attempts {
		if !follows(a) {
			continue
		}
		key, found := scored.place(rowKeyOf(a))
		if !found {
			key, _ = unconfirmed.place(key)
		}
		if key.depth != a.Depth || key.runtime != a.Runtime {
			attempts[i].Summary = new(*a.Summary) // other attempts share the original
			attempts[i].Depth, attempts[i].Runtime = key.depth, key.runtime
		}
	}
}

// runtimeDiffers is false if no code ran for one of the rows.
func (r *reportRow) runtimeDiffers(other *reportRow) bool {
	return r.Runtime != other.Runtime && r.Runtime != "" && other.Runtime != ""
}

// mixedRuntimes has a remark for each packet whose rows were graded on several runtimes.
func mixedRuntimes(rows []*reportRow) (notes []string) {
	runtimes := map[string][]string{}
	for _, row := range rows {
		if row.Runtime != "" {
			runtimes[row.Packet] = insertOnce(runtimes[row.Packet], row.Runtime)
		}
	}
	for _, packet := range slices.Sorted(maps.Keys(runtimes)) {
		if used := runtimes[packet]; len(used) > 1 {
			notes = append(notes, fmt.Sprintf("verdicts on %s were reached on %s, and are neither pooled nor compared", packet, strings.Join(used, " and ")))
		}
	}
	return notes
}

// depthName words a depth. It is 0 in verdicts that were stored before depths were recorded.
func depthName(row *reportRow) string { return cmp.Or(depthCell(row), "unset") }

// depthCell is empty where no depth was recorded.
func depthCell(row *reportRow) string {
	if row.Depth == 0 {
		return ""
	}
	return strconv.Itoa(row.Depth)
}

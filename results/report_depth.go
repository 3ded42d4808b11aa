package results

import (
	"cmp"
	"slices"
	"strconv"
)

// depthIndex holds the depths in use, for each candidate on a packet and for the packet as a whole.
// It finds a row for an attempt with no score, which would otherwise make a row of its own.
type depthIndex map[rowKey][]int

// depthScopes gives a row's keys in the index: its candidate on its packet, then its packet alone.
func depthScopes(key rowKey) [2]rowKey {
	key.depth = 0
	return [2]rowKey{key, {digest: key.digest}}
}

func (index depthIndex) add(key rowKey) {
	for _, scope := range depthScopes(key) {
		if !slices.Contains(index[scope], key.depth) {
			index[scope] = append(index[scope], key.depth)
		}
	}
}

// place keeps a key's depth if that is in use, and otherwise gives it the deepest that is.
func (index depthIndex) place(key rowKey) (placed rowKey, found bool) {
	for _, scope := range depthScopes(key) {
		if depths := index[scope]; len(depths) > 0 {
			if !slices.Contains(depths, key.depth) {
				key.depth = slices.Max(depths)
			}
			return key, true
		}
	}
	return key, false
}

// hasDepth is false when no grader saw the attempt, as after an outage. Its Depth of 0 then means unknown.
func hasDepth(a Attempt) bool { return a.Scored() || a.Depth > 0 }

// followDepth gives a run's attempts with no score the depth of the run's other attempts at that
// packet, preferring those that were scored.
func followDepth(attempts []Attempt) {
	if !slices.ContainsFunc(attempts, func(a Attempt) bool { return !a.Scored() }) {
		return
	}
	scored, unconfirmed := depthIndex{}, depthIndex{}
	for _, a := range attempts {
		if a.Scored() {
			scored.add(rowKeyOf(a))
		} else if hasDepth(a) {
			unconfirmed.add(rowKeyOf(a))
		}
	}
	for i, a := range attempts {
		if a.Scored() {
			continue
		}
		key, found := scored.place(rowKeyOf(a))
		if !found {
			key, _ = unconfirmed.place(key)
		}
		if key.depth != a.Depth {
			attempts[i].Summary = new(*a.Summary) // other attempts share the original
			attempts[i].Depth = key.depth
		}
	}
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

package report

import (
	"fmt"
	"slices"
	"strconv"

	"killpoint/results/internal/record"
)

// depthIndex holds the depths in use, for each candidate on a packet and for the packet as a whole.
// It finds a row for an attempt with no score, which would otherwise make a row of its own.
type depthIndex map[rowKey][]int

// scopes gives the index's keys for a row, the narrower first.
func scopes(key rowKey) [2]rowKey {
	key.depth = 0
	return [2]rowKey{key, {digest: key.digest}}
}

func (index depthIndex) add(key rowKey) {
	for _, scope := range scopes(key) {
		if !slices.Contains(index[scope], key.depth) {
			index[scope] = append(index[scope], key.depth)
		}
	}
}

// place keeps a key's depth if that is in use, and otherwise gives it the deepest that is.
func (index depthIndex) place(key rowKey) (placed rowKey, found bool) {
	for _, scope := range scopes(key) {
		if depths := index[scope]; len(depths) > 0 {
			if !slices.Contains(depths, key.depth) {
				key.depth = slices.Max(depths)
			}
			return key, true
		}
	}
	return key, false
}

// hasDepth is false when no grader saw the attempt, as after an outage: its 0 is then no setting.
func hasDepth(a record.Attempt) bool { return a.Scored() || a.Depth > 0 }

// followDepth gives a run's attempts with no score the depth of their siblings, the scored ones first.
func followDepth(attempts []record.Attempt) {
	if !slices.ContainsFunc(attempts, func(a record.Attempt) bool { return !a.Scored() }) {
		return
	}
	scored, unconfirmed := depthIndex{}, depthIndex{}
	for _, a := range attempts {
		if a.Scored() {
			scored.add(keyOf(a))
		} else if hasDepth(a) {
			unconfirmed.add(keyOf(a))
		}
	}
	for i, a := range attempts {
		if a.Scored() {
			continue
		}
		key, found := scored.place(keyOf(a))
		if !found {
			key, _ = unconfirmed.place(key)
		}
		if key.depth != a.Depth {
			attempts[i].Summary = new(*a.Summary) // other attempts share the original
			attempts[i].Depth = key.depth
		}
	}
}

// DepthName words a setting. Verdicts from before there was one have 0.
func DepthName(depth int) string {
	if depth == 0 {
		return "unset"
	}
	return strconv.Itoa(depth)
}

func depthChange(before, now int) string {
	return fmt.Sprintf("depth changed from %s to %s", DepthName(before), DepthName(now))
}

// depthCell is empty where there is no setting.
func depthCell(row *Row) string {
	if row.Depth == 0 {
		return ""
	}
	return strconv.Itoa(row.Depth)
}

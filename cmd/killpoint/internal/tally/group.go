package tally

import "killpoint/results"

// ByPacket groups attempts by the digest of the packet that judged them.
func ByPacket(attempts []results.Attempt) [][]results.Attempt {
	return groupBy(attempts, func(a results.Attempt) string { return a.Packet.Digest })
}

// ByCandidate groups attempts by their candidate's name.
func ByCandidate(attempts []results.Attempt) [][]results.Attempt {
	return groupBy(attempts, func(a results.Attempt) string { return a.Candidate.Name })
}

// groupBy keeps the order in which the keys first appear.
func groupBy(attempts []results.Attempt, key func(results.Attempt) string) [][]results.Attempt {
	var groups [][]results.Attempt
	places := map[string]int{}
	for _, attempt := range attempts {
		place, found := places[key(attempt)]
		if !found {
			place, places[key(attempt)] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[place] = append(groups[place], attempt)
	}
	return groups
}

// ByDepth keeps apart the scores that a regrade left at different depths. Attempts with no score join the deepest.
func ByDepth(attempts []results.Attempt) map[int][]results.Attempt {
	deepest := 0
	for _, attempt := range attempts {
		if attempt.Scored() {
			deepest = max(deepest, attempt.Depth)
		}
	}
	groups := map[int][]results.Attempt{}
	for _, attempt := range attempts {
		depth := deepest
		if attempt.Scored() {
			depth = attempt.Depth
		}
		groups[depth] = append(groups[depth], attempt)
	}
	return groups
}

package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"killpoint/internal/display"
	"killpoint/results/internal/stats"
)

const (
	compareAlpha = 0.05
	// allPairsUpTo is the most candidates on one packet for which every pair is listed.
	// Beyond it, each is compared with the leader.
	allPairsUpTo = 12
	// widestGap is where attemptsForGap starts.
	widestGap = 0.2
)

// rateComparison says whether two candidates differ on one packet. A has the rate that is at least as high.
type rateComparison struct {
	Packet string `json:"packet"`
	A      string `json:"a"`
	B      string `json:"b"`
	// P is from Fisher's exact test, two-sided, corrected for all the pairs in the report.
	P         float64 `json:"p"`
	Different bool    `json:"different"`
	// AttemptsNeeded is about how many attempts of each would tell them apart, if they are not Different yet.
	AttemptsNeeded int    `json:"attempts_needed,omitempty"`
	Summary        string `json:"summary"`

	a, b *reportRow
	// inShortView is true if tables show it even without Query.Full.
	inShortView bool
}

// byPacket splits sorted rows where the digest, the depth or the runtime changes.
func byPacket(rows []*reportRow) [][]*reportRow {
	var groups [][]*reportRow
	for i, row := range rows {
		if i == 0 || row.key().grading() != rows[i-1].key().grading() {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], row)
	}
	return groups
}

func compareRows(rows []*reportRow) []rateComparison {
	comparisons := []rateComparison{}
	var pValues []float64
	pairs := 0
	packets := byPacket(rows)
	for _, ranked := range packets {
		ranked = slices.DeleteFunc(ranked, func(r *reportRow) bool { return r.Scored == 0 })
		slices.SortStableFunc(ranked, func(a, b *reportRow) int { return cmp.Compare(*b.PassRate, *a.PassRate) })
		// The leader was picked after the fact, so even the pairs that are not listed count.
		pairs += len(ranked) * (len(ranked) - 1) / 2
		for i, a := range ranked {
			if i > 0 && len(ranked) > allPairsUpTo {
				break
			}
			for j, b := range ranked[i+1:] {
				inShortView := i+j == 0 || (len(packets) == 1 && (len(ranked) <= 3 || (i == 0 && j < 3)))
				comparisons = append(comparisons, rateComparison{Packet: a.PacketLabel, A: a.CandidateLabel, B: b.CandidateLabel, a: a, b: b, inShortView: inShortView})
				pValues = append(pValues, stats.Differ(a.count(), b.count()))
			}
		}
	}
	for i, p := range stats.Holm(pValues, pairs) {
		comparisons[i].conclude(p, compareAlpha/float64(pairs))
	}
	return comparisons
}

func (c *rateComparison) conclude(p, alphaEach float64) {
	c.P, c.Different = p, stats.Significant(p, compareAlpha)
	if c.Different {
		c.Summary = fmt.Sprintf("%s is better than %s (%s)", c.A, c.B, display.PValue(p))
		return
	}
	have := min(c.a.Scored, c.b.Scored)
	high, low := *c.a.PassRate, *c.b.PassRate
	needed, outcome := have+1, "tell"
	if high > low {
		needed = max(needed, stats.AttemptsToTell(high, low, alphaEach))
	} else {
		var gap float64
		needed, gap = attemptsForGap(low, have, alphaEach)
		outcome = fmt.Sprintf("show a %.2g-point gap", gap*100)
	}
	c.AttemptsNeeded = roundUp(needed)
	c.Summary = fmt.Sprintf("%s vs %s: cannot tell yet; about %d attempts each would %s", c.A, c.B, c.AttemptsNeeded, outcome)
}

// attemptsForGap is for two equal rates, which no number of attempts would tell apart. It finds the
// widest gap that the attempts so far could well have missed, and the attempts needed to show it.
func attemptsForGap(rate float64, have int, alpha float64) (needed int, gap float64) {
	for gap = widestGap; ; gap /= 2 {
		low := min(max(0, rate-gap/2), 1-gap)
		if needed = stats.AttemptsToTell(low+gap, low, alpha); needed > have {
			return needed, gap
		}
	}
}

// roundUp keeps two digits, which is all that an estimate from observed rates deserves.
func roundUp(n int) int {
	unit := int(math.Pow10(max(0, len(fmt.Sprint(n))-2)))
	return (n + unit - 1) / unit * unit
}

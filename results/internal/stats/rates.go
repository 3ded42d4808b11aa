// Package stats holds the statistics of pass counts. It knows nothing of runs or packets.
package stats

import "math"

// Normal quantiles: of 97.5%, for a two-sided 95% interval, and of Power.
const (
	z95    = 1.959963984540054
	zPower = 0.8416212335729143
)

// Count is some passes out of some scored attempts.
type Count struct {
	Passed int `json:"passed"`
	Scored int `json:"scored"`
}

// Rate needs at least one scored attempt.
func (c Count) Rate() float64 { return float64(c.Passed) / float64(c.Scored) }

// Wilson is the 95% score interval of the pass rate. It needs at least one scored attempt.
func (c Count) Wilson() (low, high float64) {
	n, p := float64(c.Scored), c.Rate()
	centre := p + z95*z95/(2*n)
	spread := z95 * math.Sqrt(p*(1-p)/n+z95*z95/(4*n*n))
	scale := 1 + z95*z95/n
	low, high = (centre-spread)/scale, (centre+spread)/scale
	// Rounding must not leave the observed rate outside its own interval.
	if c.Passed == 0 {
		low = 0
	}
	if c.Passed == c.Scored {
		high = 1
	}
	return low, high
}

// AnyOf is pass@k: the unbiased estimate of the chance that at least one of k attempts passes.
// It needs k <= Scored.
func (c Count) AnyOf(k int) float64 {
	return 1 - Count{Passed: c.Scored - c.Passed, Scored: c.Scored}.AllOf(k)
}

// AllOf is pass^k: the unbiased estimate of the chance that all of k attempts pass. It needs k <= Scored.
func (c Count) AllOf(k int) float64 {
	if k > c.Passed {
		return 0
	}
	chance := 1.0
	for i := range k {
		chance *= float64(c.Passed-i) / float64(c.Scored-i)
	}
	return chance
}

package stats

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/mathext"
)

// Power is the chance of detection at which a drop or a difference is called detectable.
const Power = 0.8

// AlarmAt is the most passes out of scored that Lower still calls a drop from the baseline.
// It is -1 when even no pass at all would not be enough.
func AlarmAt(baseline Count, scored int, alpha float64) int {
	return sort.Search(scored+1, func(passed int) bool {
		return !Significant(Lower(baseline, Count{passed, scored}), alpha)
	}) - 1
}

// DetectableDrop is the smallest fall from the baseline's rate that a run of this size detects with
// Power. The baseline is pinned, so its count is taken as given. ok is false if no fall is detectable.
func DetectableDrop(baseline Count, scored int, alpha float64) (drop float64, ok bool) {
	alarm := AlarmAt(baseline, scored, alpha)
	if alarm < 0 {
		return 0, false
	}
	// The chance of at most k passes in n, at the true rate q, is the beta function I(1-q; n-k, k+1).
	rate := 1 - mathext.InvRegIncBeta(float64(scored-alarm), float64(alarm+1), Power)
	return max(0, baseline.Rate()-rate), true
}

// AttemptsForCollapse is how many attempts the baseline and the run each need, at the baseline's
// rate, before a fall to no pass at all is detected. The baseline needs at least one pass.
func AttemptsForCollapse(baseline Count, alpha float64) int {
	for passed := 1; ; passed++ {
		n := (passed*baseline.Scored + baseline.Passed - 1) / baseline.Passed
		if Significant(Lower(Count{passed, n}, Count{0, n}), alpha) {
			return n
		}
	}
}

// AttemptsToTell is about how many attempts each of two candidates needs for Differ to tell these two
// different rates apart with Power. It is Fleiss's formula, with the correction for an exact test.
func AttemptsToTell(a, b, alpha float64) int {
	zAlpha := math.Sqrt2 * math.Erfcinv(alpha)
	gap, mean := math.Abs(a-b), (a+b)/2
	root := zAlpha*math.Sqrt(2*mean*(1-mean)) + zPower*math.Sqrt(a*(1-a)+b*(1-b))
	n := root * root / (gap * gap)
	correction := 1 + math.Sqrt(1+4/(n*gap))
	return int(math.Ceil(n / 4 * correction * correction))
}

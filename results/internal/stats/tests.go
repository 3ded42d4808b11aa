package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"
)

// slack is the relative error within which two probabilities count as equal, such as 1/20 and 0.05.
const slack = 1e-9

// Significant reports whether a p-value is at or under alpha.
func Significant(p, alpha float64) bool { return p <= alpha*(1+slack) }

// Lower is the p-value of Fisher's exact test, one-sided, that now has a lower pass rate than before.
func Lower(before, now Count) float64 {
	p := 0.0
	for passes := max(0, now.Passed+before.Passed-before.Scored); passes <= now.Passed; passes++ {
		p += split(before, now, passes)
	}
	return min(p, 1)
}

// Differ is the p-value of Fisher's exact test, two-sided.
func Differ(a, b Count) float64 {
	total := a.Passed + b.Passed
	observed := split(a, b, b.Passed)
	p := 0.0
	for passes := max(0, total-a.Scored); passes <= min(total, b.Scored); passes++ {
		if chance := split(a, b, passes); Significant(chance, observed) {
			p += chance
		}
	}
	return min(p, 1)
}

// split is the chance that b gets this many of all the passes when they fall at random.
func split(a, b Count, passes int) float64 {
	total := a.Passed + b.Passed
	return math.Exp(logChoose(b.Scored, passes) + logChoose(a.Scored, total-passes) - logChoose(a.Scored+b.Scored, total))
}

func logChoose(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }

// Holm corrects the p-values of some of a family of tests; the rest are taken to have shown nothing.
// Judged against alpha, the results raise any false alarm at all with a chance of at most alpha.
func Holm(p []float64, family int) []float64 {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(p[i], p[j]) })
	corrected := make([]float64, len(p))
	highest := 0.0
	for rank, i := range order {
		highest = max(highest, min(1, p[i]*float64(family-rank)))
		corrected[i] = highest
	}
	return corrected
}

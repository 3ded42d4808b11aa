// Package kappa measures how far two raters agree beyond chance.
package kappa

import (
	"maps"
	"math"
	"slices"
)

// Tally collects the marks that two raters gave to the same items. The zero value is empty.
//
// Each mark counts as its share of full marks, and two marks disagree by the distance between
// their shares. That is Cohen's kappa on items marked 0 or 1, and kappa with linear weights on
// longer scales. It also lets items with different scales go into one tally.
type Tally struct {
	Shared int
	Agreed int
	// Weighted is true once an item's scale is longer than 0 to 1.
	Weighted bool

	distance      float64
	first, second map[float64]int
}

// Add records the two marks for one item, each from 0 to top.
func (t *Tally) Add(first, second, top int) {
	if t.Shared == 0 {
		t.first, t.second = map[float64]int{}, map[float64]int{}
	}
	t.Shared++
	t.Weighted = t.Weighted || top > 1
	if first == second {
		t.Agreed++
	}
	a, b := float64(first)/float64(top), float64(second)/float64(top)
	t.distance += math.Abs(a - b)
	t.first[a]++
	t.second[b]++
}

// Kappa is undefined when chance alone would give full agreement: when there are no items,
// or both raters gave one and the same mark throughout.
func (t *Tally) Kappa() (kappa float64, defined bool) {
	var byChance float64
	// Sorted, so that rounding cannot differ from one call to the next.
	for _, a := range slices.Sorted(maps.Keys(t.first)) {
		for _, b := range slices.Sorted(maps.Keys(t.second)) {
			byChance += float64(t.first[a]) * float64(t.second[b]) * math.Abs(a-b)
		}
	}
	if byChance == 0 {
		return 0, false
	}
	return 1 - t.distance*float64(t.Shared)/byChance, true
}

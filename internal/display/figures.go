// Package display lays results out for people: pages for a terminal or as Markdown, and
// figures. Untrusted text is escaped, so it cannot act as markup or control a terminal.
package display

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// Percent gives a rate as a whole percentage. Only exactly 0 and 1 become 0% and 100%.
func Percent(rate float64) string {
	switch percent := math.Round(rate * 100); {
	case percent == 0 && rate > 0:
		return "<1%"
	case percent == 100 && rate < 1:
		return ">99%"
	default:
		return fmt.Sprintf("%.0f%%", percent)
	}
}

// Time gives a time to the minute, in the local zone.
func Time(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// PValue gives a p-value as a phrase.
func PValue(p float64) string {
	if p < 0.001 {
		return "p < 0.001"
	}
	return fmt.Sprintf("p = %.2g", p)
}

// Digest gives the first eight digits of a digest, which are enough to tell it from another.
func Digest(digest string) string {
	digest = strings.TrimPrefix(digest, "sha256:")
	return digest[:min(8, len(digest))]
}

package text

import (
	"fmt"
	"strings"

	"github.com/xrash/smetrics"
)

// minLikeness is the Jaro-Winkler similarity under which a suggestion confuses more than it helps.
const minLikeness = 0.8

// Closest returns the known word that word is most likely a misspelling of, or "" if none is near.
func Closest(word string, known []string) string {
	best, bestLikeness := "", minLikeness
	for _, candidate := range known {
		if sameLetters(word, candidate) {
			return candidate
		}
		likeness := smetrics.JaroWinkler(strings.ToLower(word), strings.ToLower(candidate), 0.7, 4)
		if likeness > bestLikeness {
			best, bestLikeness = candidate, likeness
		}
	}
	return best
}

// sameLetters spots two swapped letters in a word so short that Jaro-Winkler misses the likeness.
func sameLetters(a, b string) bool {
	return len(a) == 3 && len(b) == 3 && (a == b[:1]+b[2:]+b[1:2] || a == b[1:2]+b[:1]+b[2:])
}

// DidYouMean returns `did you mean "x"?` for the Closest word, or "" if none is near.
func DidYouMean(word string, known []string) string {
	closest := Closest(word, known)
	if closest == "" {
		return ""
	}
	return fmt.Sprintf("did you mean %q?", closest)
}

// Hint returns a clause that offers the Closest choice, or else lists the choices.
func Hint(word string, choices []string) string {
	const maxListed = 16
	switch suggestion := DidYouMean(word, choices); {
	case suggestion != "":
		return suggestion
	case len(choices) == 0:
		return "there are none"
	case len(choices) > maxListed:
		return "the choices are " + strings.Join(choices[:maxListed], ", ") + " and more"
	}
	return "the choices are " + strings.Join(choices, ", ")
}

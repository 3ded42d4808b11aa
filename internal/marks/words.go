package marks

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"killpoint/internal/text"
)

// Plain undoes letter case, full-width letters and a final full stop.
func Plain(cell string) string {
	word := strings.ToLower(strings.TrimSpace(norm.NFKC.String(cell)))
	if word == "." {
		return word
	}
	return strings.TrimSuffix(word, ".")
}

// Fold makes "Ack Last", "ack_last" and "ack-last" one name.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, Plain(name))
}

// Quote shows a cell in a message.
func Quote(cell string) string {
	return `"` + text.Cut(cell, 40) + `"`
}

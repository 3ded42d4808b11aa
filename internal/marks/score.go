package marks

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"killpoint/internal/text"
)

// The overall verdicts.
const (
	Pass = "pass"
	Fail = "fail"
)

// emojiStyle is an invisible character that may follow a tick.
const emojiStyle = "\ufe0f"

// Parse reads a mark as people write it. It returns nil for one that was not given.
func (criterion Criterion) Parse(cell string) (*int, error) {
	word, top := Plain(cell), criterion.Top()
	if IsUnmarked(cell) {
		return nil, nil
	}
	if score, ok := parseYesNo(word); ok {
		if score == 1 && top > 1 {
			return nil, fmt.Errorf("%s could mean 1 or %d for %s, which is marked %s; write the number",
				Quote(cell), top, criterion.ID, criterion.Scale())
		}
		return &score, nil
	}
	if score, outOf, found := strings.Cut(word, "/"); found && strings.TrimSpace(outOf) == strconv.Itoa(top) {
		word = strings.TrimSpace(score)
	}
	number, err := strconv.ParseFloat(strings.Replace(word, ",", ".", 1), 64)
	if err != nil || number != math.Trunc(number) || number < 0 || number > float64(top) {
		return nil, fmt.Errorf("%s is not a score for %s, which is marked %s", Quote(cell), criterion.ID, criterion.Scale())
	}
	return new(int(number)), nil
}

// ParseVerdict reads an overall verdict as 1 for a pass and 0 for a fail, or nil if none was given.
func ParseVerdict(cell string) (*int, error) {
	score, err := Criterion{Max: 1}.Parse(cell)
	if err != nil {
		return nil, fmt.Errorf("%s is not an overall verdict; write pass or fail", Quote(cell))
	}
	return score, nil
}

// VerdictOf words a score from ParseVerdict.
func VerdictOf(score int) string {
	if score == 1 {
		return Pass
	}
	return Fail
}

// IsUnmarked reports whether a cell is empty, or says that no mark was given.
func IsUnmarked(cell string) bool {
	return slices.Contains([]string{"", "n/a", "na", "null", "-", "–", "—"}, Plain(cell))
}

// parseYesNo gives 1 for a yes and 0 for a no. It also knows true and false as Excel saves them
// in German, French, Spanish, Italian and Dutch.
func parseYesNo(word string) (score int, ok bool) {
	switch strings.TrimSuffix(word, emojiStyle) {
	case "pass", "passed", "yes", "y", "true", "holds", "ok", "✓", "✔", "✅", "wahr", "vrai", "verdadero", "vero", "waar":
		return 1, true
	case "fail", "failed", "no", "n", "false", "breaks", "✗", "✘", "❌", "falsch", "faux", "falso", "onwaar":
		return 0, true
	}
	return 0, false
}

// LooksLikeMark reports whether a cell holds a yes, a no or a small score.
func LooksLikeMark(cell string) bool {
	_, isWord := parseYesNo(Plain(cell))
	_, err := Criterion{Max: 2}.Parse(cell)
	return isWord || err == nil
}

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

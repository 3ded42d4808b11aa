package review

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"killpoint/internal/text"
	"killpoint/packets"
)

// emojiStyle may follow a tick, unseen.
const emojiStyle = "\ufe0f"

// topScore is the highest mark of a criterion. One that is worth no points holds (1) or breaks (0).
func topScore(criterion packets.Criterion) int {
	return max(1, criterion.Max)
}

// leastScore is the lowest mark with which a required criterion lets a draft pass.
func leastScore(criterion packets.Criterion) int {
	if criterion.Max == 0 {
		return 1
	}
	return criterion.Min
}

// scale says in words which marks a criterion takes.
func scale(criterion packets.Criterion) string {
	switch criterion.Max {
	case 0:
		return "1 if it holds or 0 if it breaks"
	case 1:
		return "0 or 1"
	}
	return fmt.Sprintf("0 to %d", criterion.Max)
}

// terms says which marks a criterion takes, and which of them a pass needs.
func terms(criterion packets.Criterion) string {
	switch least := leastScore(criterion); {
	case !criterion.Required || least == 0:
		return scale(criterion)
	case least < topScore(criterion):
		return fmt.Sprintf("%s, at least %d required", scale(criterion), least)
	}
	return scale(criterion) + ", required"
}

// parseScore reads a mark as people write it. It returns nil for one that was not given.
func parseScore(cell string, criterion packets.Criterion) (*int, error) {
	word, top := plain(cell), topScore(criterion)
	if isUnmarked(word) {
		return nil, nil
	}
	if yes, ok := parseYesNo(word); ok {
		score := 0
		if yes {
			score = 1
		}
		if score == 1 && top > 1 {
			return nil, fmt.Errorf("%s could mean 1 or %d for %s, which is marked %s; write the number",
				quote(cell), top, criterion.ID, scale(criterion))
		}
		return &score, nil
	}
	if score, outOf, found := strings.Cut(word, "/"); found && strings.TrimSpace(outOf) == strconv.Itoa(top) {
		word = strings.TrimSpace(score)
	}
	number, err := strconv.ParseFloat(strings.Replace(word, ",", ".", 1), 64)
	if err != nil || number != math.Trunc(number) || number < 0 || number > float64(top) {
		return nil, fmt.Errorf("%s is not a score for %s, which is marked %s", quote(cell), criterion.ID, scale(criterion))
	}
	return new(int(number)), nil
}

// parseVerdict reads an overall verdict as 1 for a pass and 0 for a fail, or nil if none was given.
func parseVerdict(cell string) (*int, error) {
	score, err := parseScore(cell, packets.Criterion{Max: 1})
	if err != nil {
		return nil, fmt.Errorf("%s is not an overall verdict; write pass or fail", quote(cell))
	}
	return score, nil
}

func verdictOf(score int) string {
	if score == 1 {
		return pass
	}
	return fail
}

func isUnmarked(word string) bool {
	return slices.Contains([]string{"", "n/a", "na", "null", "-", "–", "—"}, word)
}

// parseYesNo also knows true and false as Excel saves them in German, French, Spanish, Italian and Dutch.
func parseYesNo(word string) (yes, ok bool) {
	switch strings.TrimSuffix(word, emojiStyle) {
	case "pass", "passed", "yes", "y", "true", "holds", "ok", "✓", "✔", "✅", "wahr", "vrai", "verdadero", "vero", "waar":
		return true, true
	case "fail", "failed", "no", "n", "false", "breaks", "✗", "✘", "❌", "falsch", "faux", "falso", "onwaar":
		return false, true
	}
	return false, false
}

// plain undoes letter case, full-width letters and a final full stop.
func plain(cell string) string {
	word := strings.ToLower(strings.TrimSpace(norm.NFKC.String(cell)))
	if word == "." {
		return word
	}
	return strings.TrimSuffix(word, ".")
}

// fold makes "Ack Last", "ack_last" and "ack-last" one name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, plain(name))
}

// quote shows a cell in a message.
func quote(cell string) string {
	return `"` + text.Cut(cell, 40) + `"`
}

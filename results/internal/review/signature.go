package review

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	hiddenName = "[name hidden]"
	// shortestName keeps a candidate called "a" from blanking out the draft.
	shortestName = 3
	// mostNameWords bounds the phrases of one name, whose number grows as a square.
	mostNameWords = 16
)

var wordPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pM\pN]+`) })

// signatures holds the ways in which an author may sign a draft: each run of words in their names,
// in lower case. "Qwen/qwen3-coder:30b" signs as "Qwen" or "Qwen3 Coder", and "Ann Lee" as "Ann".
// The value is true if the phrase is a name in any letter case, and false if only with a capital:
// of "mistral-large", a plain "large" is an ordinary word.
type signatures map[string]bool

// newSignatures leaves out what the prompt says too, such as "worker", which gives nothing away.
func newSignatures(prompt string, names ...string) signatures {
	known := signatures{}
	ordinary := " " + strings.Join(wordsOf(prompt), " ") + " "
	for _, name := range names {
		words := wordsOf(name)
		words = words[:min(len(words), mostNameWords)]
		for from := range words {
			for to := from + 1; to <= len(words); to++ {
				phrase := strings.Join(words[from:to], " ")
				hasDigit, isWhole := strings.ContainsFunc(phrase, unicode.IsDigit), to-from == len(words)
				isLong := len(phrase) >= shortestName || hasDigit && isWhole
				if isLong && strings.ContainsFunc(phrase, unicode.IsLetter) && !strings.Contains(ordinary, " "+phrase+" ") {
					known[phrase] = known[phrase] || hasDigit || isWhole
				}
			}
		}
	}
	return known
}

func wordsOf(text string) []string {
	return wordPattern().FindAllString(strings.ToLower(text), -1)
}

// hide blanks out each signature in a text.
func (s signatures) hide(text string) string {
	var hidden strings.Builder
	copied := 0
	words := wordPattern().FindAllStringIndex(text, -1)
	for i, word := range words {
		if start := word[0]; start >= copied {
			if end := s.longest(text, words[i:]); end > 0 {
				hidden.WriteString(text[copied:start] + hiddenName)
				copied = end
			}
		}
	}
	return hidden.String() + text[copied:]
}

// longest returns the end of the longest signature that starts at the first of these words, or 0.
func (s signatures) longest(text string, words [][]int) (end int) {
	start := words[0][0]
	initial, _ := utf8.DecodeRuneInString(text[start:])
	phrase := ""
	for i, word := range words[:min(len(words), mostNameWords)] {
		if i > 0 {
			if gap := text[words[i-1][1]:word[0]]; len(gap) > 1 || gap == "\n" {
				break
			}
			phrase += " "
		}
		phrase += strings.ToLower(text[word[0]:word[1]])
		anyCase, found := s[phrase]
		if found && (anyCase || !unicode.IsLower(initial)) && (i > 0 || !isCode(text[:start], text[word[1]:])) {
			end = word[1]
		}
	}
	return end
}

// isCode keeps Math.max and MAX_TRIES readable in a draft by Max.
func isCode(before, after string) bool {
	return strings.HasSuffix(before, ".") || strings.HasSuffix(before, "_") || strings.HasPrefix(after, "_") || strings.HasPrefix(after, "(")
}

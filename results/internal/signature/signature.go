// Package signature hides an author's names in a draft, so that a reviewer cannot tell whose it is.
package signature

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	// Hidden takes the place of a name.
	Hidden = "[name hidden]"
	// shortestName keeps a candidate called "a" from blanking out the draft.
	shortestName = 3
	// mostNameWords bounds the phrases of one name, whose number grows as a square.
	mostNameWords = 16
)

var wordPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pM\pN]+`) })

// Set holds the ways in which an author may sign a draft: each run of words in their names,
// in lower case. "Qwen/qwen3-coder:30b" signs as "Qwen" or "Qwen3 Coder", and "Ann Lee" as "Ann".
// The value is true if the phrase is a name in any letter case, and false if only with a capital:
// of "mistral-large", a plain "large" is an ordinary word.
type Set map[string]bool

// New gathers the signatures of these names.
// It leaves out what the prompt says too, such as "worker", which gives nothing away.
func New(prompt string, names ...string) Set {
	known := Set{}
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

// Hide blanks out each signature in a text.
func (s Set) Hide(text string) string {
	var hidden strings.Builder
	copied := 0
	words := wordPattern().FindAllStringIndex(text, -1)
	for i, word := range words {
		if start := word[0]; start >= copied {
			if end := s.longest(text, words[i:]); end > 0 {
				hidden.WriteString(text[copied:start] + Hidden)
				copied = end
			}
		}
	}
	return hidden.String() + text[copied:]
}

// longest returns the end of the longest signature that starts at the first of these words, or 0.
func (s Set) longest(text string, words [][]int) (end int) {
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

// isCode spots a word that is part of an expression, so that Math.max and MAX_TRIES stay readable in
// a draft by Max.
func isCode(before, after string) bool {
	return strings.HasSuffix(before, ".") || strings.HasSuffix(before, "_") || strings.HasPrefix(after, "_") || strings.HasPrefix(after, "(")
}

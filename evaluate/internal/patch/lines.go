package patch

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"killpoint/internal/text"
)

const (
	noBreakSpace  = "\u00a0"
	byteOrderMark = "\uFEFF"
)

// pattern compiles on first use: the binary starts anew for each verdict, and most starts read no reply.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func joinLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// isSpace counts a byte-order mark as whitespace, since a diff copies it into a file's first line.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }

// trim drops the whitespace at both ends of a line.
func trim(line string) string { return strings.TrimFunc(line, isSpace) }

func isBlank(line string) bool { return trim(line) == "" }

func indentOf(line string) string {
	return line[:len(line)-len(strings.TrimLeftFunc(line, isSpace))]
}

// outdent removes up to width spaces or tabs from the start of each line.
func outdent(lines []string, width int) []string {
	if width == 0 {
		return lines
	}
	out := make([]string, len(lines))
	for i, line := range lines {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		out[i] = line[min(indent, width):]
	}
	return out
}

func trimBlankLines(lines []string) []string {
	for len(lines) > 0 && isBlank(lines[0]) {
		lines = lines[1:]
	}
	for len(lines) > 0 && isBlank(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// lineAt returns "" outside the slice, so that looking ahead needs no bounds checks.
func lineAt(lines []string, i int) string {
	if i < 0 || i >= len(lines) {
		return ""
	}
	return lines[i]
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func endsWithAny(text, characters string) bool {
	return text != "" && strings.IndexByte(characters, text[len(text)-1]) >= 0
}

func isWordByte(b byte) bool {
	return b == '_' || b == '$' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

// openBrackets counts opening brackets less closing ones.
func openBrackets(text string) int {
	open := 0
	for i := range len(text) {
		switch text[i] {
		case '(', '[', '{':
			open++
		case ')', ']', '}':
			open--
		}
	}
	return open
}

// excerpt shortens a reply's text for a message.
func excerpt(line string) string { return text.Clip(trim(line), 80) }

// decode drops a byte-order mark, and leaves bytes that are not UTF-8 as they are.
func decode(raw string) string {
	decoded, _ := text.Decode([]byte(raw), text.AsIs)
	return string(decoded)
}

// wordSet builds a set of words on first use.
func wordSet(words string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(words) {
			set[word] = true
		}
		return set
	})
}

// looseKey is what is compared when whitespace is ignored.
func looseKey(text string) string {
	return strings.ReplaceAll(trim(text), noBreakSpace, " ")
}

func lineSet(text string) map[string]bool {
	set := map[string]bool{}
	for line := range strings.SplitSeq(text, "\n") {
		if key := looseKey(line); key != "" {
			set[key] = true
		}
	}
	return set
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

// containsWords reports whether part is in text without splitting a word at either end.
func containsWords(text, part string) bool {
	at := strings.Index(text, part)
	if at < 0 || part == "" {
		return false
	}
	end := at + len(part)
	splitsStart := at > 0 && isWordByte(text[at-1]) && isWordByte(part[0])
	splitsEnd := end < len(text) && isWordByte(text[end]) && isWordByte(text[end-1])
	return !splitsStart && !splitsEnd
}

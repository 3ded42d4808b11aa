package patch

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// families maps a file extension or a fence's language to the kind of text it stands for.
var families = sync.OnceValue(func() map[string]string {
	byWord := map[string]string{}
	for family, words := range map[string]string{
		"javascript": "js mjs cjs jsx ts mts cts tsx javascript typescript node",
		"python":     "py pyi python python3",
		"go":         "go golang",
		"rust":       "rs rust",
		"ruby":       "rb ruby",
		"c":          "c h cc cpp hpp c++ cs csharp java kt kotlin scala swift php dart zig proto",
		"shell":      "sh bash zsh shell console shell-session terminal cmd bat powershell ps1",
		"json":       "json jsonc json5 jsonl",
		"config":     "yaml yml toml ini cfg conf env properties dockerfile makefile make tf",
		"markdown":   "md markdown mdx",
		"markup":     "html htm xml svg vue svelte",
		"style":      "css scss less",
		"sql":        "sql",
		"diff":       "diff patch udiff",
		"text":       "txt text plain plaintext output log csv tsv tap rst mod sum lock",
		"other":      "lua ex exs hs pl r graphql prisma gradle mermaid",
	} {
		for word := range strings.FieldsSeq(words) {
			byWord[word] = family
		}
	}
	return byWord
})

// languageFamily returns the family of a fence's language, such as "javascript" for "ts", or "".
func languageFamily(language string) string { return families()[strings.ToLower(language)] }

func familyOf(file string) string {
	return languageFamily(strings.TrimPrefix(path.Ext(file), "."))
}

// isProgram reports whether outline can read files of a family.
func isProgram(family string) bool {
	return slices.Contains([]string{"javascript", "python", "go", "rust", "ruby", "c"}, family)
}

// allowsComment reports whether a line is a comment, or at least harmless, in a file's format.
func allowsComment(file, line string) bool {
	switch familyOf(file) {
	case "json":
		return path.Ext(file) == ".jsonc" || path.Ext(file) == ".json5"
	case "text":
		return path.Base(file) == "requirements.txt" && hasAnyPrefix(line, "#")
	case "javascript", "go", "rust", "c":
		return hasAnyPrefix(line, "//", "/*")
	case "python", "ruby", "shell", "config":
		return hasAnyPrefix(line, "#", ";")
	case "markdown":
		return hasAnyPrefix(line, "<!--", "#")
	case "markup":
		return hasAnyPrefix(line, "<!--")
	case "style":
		return hasAnyPrefix(line, "/*")
	}
	return true
}

// blankOut turns comments and the insides of strings into spaces, keeping every line where it is.
func blankOut(text, family string) string {
	out := []byte(text)
	usesHash := family == "python" || family == "ruby"
	// A long string that never closes was no string, but perhaps part of a regular expression.
	unclosed := map[string]bool{}
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
			continue
		}
		quote, closer := delimiters(text[i:], usesHash)
		if closer == "" || unclosed[closer] {
			continue
		}
		end := closingIndex(text, i+len(quote), closer, quote != "")
		if end == len(text) && closer != "\n" {
			unclosed[closer] = true
			continue
		}
		end = min(end+len(closer), len(text))
		// The opening quote stays, to show that the line has code.
		for i += min(len(quote), 1); i < end; i++ {
			if out[i] != '\n' {
				out[i] = ' '
			}
		}
		i--
	}
	return string(out)
}

// delimiters gives the closer of the string or comment that text starts with. A comment has no quote.
func delimiters(text string, usesHash bool) (quote, closer string) {
	switch {
	case usesHash && text[0] == '#', !usesHash && strings.HasPrefix(text, "//"):
		return "", "\n"
	case !usesHash && strings.HasPrefix(text, "/*"):
		return "", "*/"
	case usesHash && hasAnyPrefix(text, `"""`, "'''"):
		return text[:3], text[:3]
	case text[0] == '"' || text[0] == '\'' || text[0] == '`':
		return text[:1], text[:1]
	}
	return "", ""
}

func closingIndex(text string, from int, closer string, hasEscapes bool) int {
	singleLine := closer == `"` || closer == "'"
	for i := from; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], closer), singleLine && text[i] == '\n':
			return i
		case hasEscapes && text[i] == '\\':
			i++
		}
	}
	return len(text)
}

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

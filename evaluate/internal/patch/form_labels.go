package patch

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"killpoint/evaluate/internal/patch/cue"
)

// maxLabelBytes leaves room for the longest path and a few words.
const maxLabelBytes = 1200

var (
	// plainFiles have no extension.
	plainFiles = wordSet("Dockerfile Makefile LICENSE Gemfile Procfile Rakefile Justfile CODEOWNERS")
	// notFiles only look like the names of files.
	notFiles = wordSet("node.js next.js vue.js express.js react.js nest.js console.log process.env res.json response.json res.text response.text import.meta.env")
	// rootFolders start a path even if it has no extension, as in "/etc/cron.d/job".
	rootFolders = wordSet("etc tmp usr home root var opt bin dev proc srv mnt Users app work workspace scripts")

	pathCharacters = pattern(`^[\pL\pN_.~$@+/\\\[\]():-]+$`)
	// lineReference matches the end of "a.js:12" and "a.js#L12-L20".
	lineReference = pattern(`(?::|#L)\d+(?:[-:]L?\d+)?$`)
	// remark matches what a label adds to its path: " (new)", " - the helper" or a link's address.
	remark = pattern(`\s[(\[][^()\[\]]*[)\]]|\s[-–—]+\s.*|\]\([^()]*\)`)
	// comment captures the words of a one-line comment.
	comment = pattern(`^(?://+|#+|--|;+|/\*+|<!--)\s*(.*?)\s*(?:\*/|-->)?$`)
	htmlTag = pattern(`</?(?:details|summary|h\d|b|strong|code|p)>`)
)

// noFiles serves as exists where the repository is not at hand.
func noFiles(string) bool { return false }

// isPath tells a file's path from the other dotted and slashed words of a reply, such as broker.ack.
func isPath(word string, exists func(string) bool) bool {
	if !strings.ContainsAny(word, `./\`) {
		return plainFiles()[word]
	}
	if !pathCharacters().MatchString(word) || strings.Contains(word, "://") || openBrackets(word) != 0 {
		return false
	}
	word = strings.ReplaceAll(word, `\`, "/")
	base, extension := path.Base(word), path.Ext(word)
	top, _, nested := strings.Cut(strings.TrimPrefix(word, "/"), "/")
	switch {
	case strings.HasSuffix(word, "/") || strings.Contains(base, "("):
		return false
	case exists(word), plainFiles()[base]:
		return true
	case notFiles()[strings.ToLower(base)]:
		return false
	case nested:
		return len(extension) > 1 && unicode.IsLetter(rune(extension[1])) ||
			rootFolders()[top] || top == ".." || top == "~" || strings.EqualFold(top, ".git")
	case base == extension:
		return strings.HasSuffix(base, "ignore") || strings.HasSuffix(base, "rc") || base == ".env" || base == ".editorconfig" || base == ".gitattributes"
	}
	return familyOf(word) != ""
}

// bareWord strips the markup and punctuation around a word.
func bareWord(word string) string {
	word = strings.TrimSuffix(strings.TrimSuffix(strings.TrimLeft(word, "*`\"'“‘([<="), "'s"), "’s")
	word = strings.TrimRight(word, "*`\"'”’)]>=,;:.!?")
	if strings.HasPrefix(word, "_") && strings.HasSuffix(word, "_") {
		word = strings.Trim(word, "_`")
	}
	return strings.ReplaceAll(word, `\_`, "_")
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return isSpace(r) || strings.ContainsRune("`*：，。（）", r) })
}

// labelName reads a line that holds a path and little else, such as "### 2. `src/a.js` (new)".
// A heading that says more about its path gives a name that is not firm.
func labelName(line string, exists func(string) bool) name {
	line = trim(line)
	if len(line) > maxLabelBytes {
		return name{}
	}
	if strings.HasPrefix(line, "<") {
		line = trim(htmlTag().ReplaceAllString(line, " "))
	}
	if whole := bareWord(strings.TrimLeft(line, "# ")); isWholePath(whole, exists) {
		return name{path: whole, firm: true, text: line}
	}
	found := name{firm: true, text: line}
	// The first word is safe from being read as a remark, even after a list's dash.
	for _, word := range words(remark().ReplaceAllString(strings.TrimLeft(line, "-–—#> "), " ")) {
		word = bareWord(word)
		if key, value, ok := strings.Cut(word, ":"); ok && cue.IsLabelWord(key) {
			word = value
		}
		file := lineReference().ReplaceAllString(word, "")
		switch {
		case isPath(file, exists) && found.path != "" && found.path != file:
			return name{}
		case isPath(file, exists):
			found.path, found.firm = file, found.firm && file == word
		case hasLetter(word) && !cue.IsLabelWord(word):
			found.firm = false
		}
	}
	isHeading := strings.HasPrefix(line, "#") || strings.HasPrefix(line, "**") && endsWithAny(strings.TrimSuffix(line, ":"), "*")
	if found.path == "" && isHeading {
		if inRemark := sentenceNames(line, exists); len(inRemark) == 1 {
			return inRemark[0]
		}
	}
	if found.path == "" || !found.firm && !isHeading {
		return name{}
	}
	return found
}

// isWholePath accepts paths that are clear only on a line of their own: one with spaces, or a file with no extension.
func isWholePath(text string, exists func(string) bool) bool {
	first, rest, spaced := strings.Cut(text, " ")
	if !spaced {
		return exists(text)
	}
	return exists(text) || strings.Contains(first, "/") && !isPath(bareWord(first), exists) &&
		!strings.ContainsAny(rest, "/:") && isPath(strings.ReplaceAll(text, " ", "_"), exists) && familyOf(text) != ""
}

// commentName reads a comment such as "// src/a.js" or "# File: a.py".
func commentName(line string, exists func(string) bool) string {
	line = trim(line)
	if len(line) > maxLabelBytes || !hasAnyPrefix(line, "//", "#", "--", ";", "/*", "<!--") || hasAnyPrefix(line, "#!", "--- ") {
		return ""
	}
	if label := labelName(comment().FindStringSubmatch(line)[1], exists); label.firm {
		return label.path
	}
	return ""
}

// sentenceNames returns the paths in a sentence, last first.
func sentenceNames(sentence string, exists func(string) bool) []name {
	var names []name
	for _, word := range slices.Backward(words(sentence)) {
		file := lineReference().ReplaceAllString(bareWord(word), "")
		if isPath(file, exists) && len(names) < 3 {
			names = append(names, name{path: file, text: sentence})
		}
	}
	return names
}

func infoName(info string, exists func(string) bool) string {
	if info == "" || len(info) > maxLabelBytes || languageFamily(info) != "" {
		return ""
	}
	if file := optionPath(info); isPath(file, exists) || isWholePath(file, exists) {
		return file
	}
	if language, rest, ok := strings.Cut(info, ":"); ok && languageFamily(language) != "" {
		info = rest
	}
	for _, word := range words(info) {
		if word = bareWord(word); isPath(word, exists) {
			return word
		}
	}
	return ""
}

package patch

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"killpoint/evaluate/internal/patch/cue"
)

// labelReach is how many lines of explanation may stand between a heading and its block.
const labelReach = 12

// name is a path that the text around a block suggests for it.
type name struct {
	path string
	// firm is set for an info string, a comment in the first line or a label. A path in a sentence is only a hint.
	firm bool
	// text is the line or sentence that gave the name, which may say more, such as "(new)".
	text string
	// onFence is set for a name in the info string, which counts even if the fence's language disagrees.
	onFence bool
}

// isAnnounced reports whether a block's only name is in a sentence that presents the block as all of that file.
// Such a block is never passed over as an example.
func (e *edit) isAnnounced() bool { return len(e.names) == 1 && cue.SaysHereIsAll(e.names[0].text) }

// fenceNames lists the names for the block that opens at the current line, nearest first.
func (s *scanner) fenceNames(f fence) []name {
	var names []name
	if file := infoName(f.info, s.exists); file != "" {
		names = append(names, name{path: file, firm: true, onFence: true})
	}
	above := s.namesAbove(s.at)
	if label := labelName(f.lead, s.exists); label.path != "" {
		above = []name{label}
	} else if f.lead != "" {
		above = append(sentenceNames(lastSentence(f.lead), s.exists), above...)
	}
	if s.tagPath != "" {
		above = append(above, name{path: s.tagPath, firm: true})
	}
	above = append(above, s.inherited...)

	first := trim(lineAt(s.lines, s.at+1))
	switch second := trim(lineAt(s.lines, s.at+2)); {
	case first == "/**" || first == "/*":
		first = "// " + strings.TrimPrefix(strings.TrimLeft(second, "* "), "@file ")
	case first == "" || strings.HasPrefix(first, "#!"):
		first = second
	}
	file := commentName(first, s.exists)
	if file == "" && len(first) < maxLabelBytes && isPath(first, s.exists) {
		if isProgram(f.family()) {
			file = first
		} else if f.info == "" && len(above) == 0 && !f.closedBy(lineAt(s.lines, s.at+2)) {
			above = []name{{path: first}} // only a hint: it may as well head a listing
		}
	}
	if len(above) > 0 && file != "" {
		// "# a.js" in Markdown is a title, and "// a.js" under the label "src/a.js" is the same file.
		isTitle := strings.HasPrefix(first, "#") && familyOf(above[0].path) == "markdown"
		if strings.HasSuffix(above[0].path, "/"+file) {
			file = above[0].path
		} else if isTitle {
			file = ""
		}
	}
	if file != "" {
		names = append(names, name{path: file, firm: true, text: first})
	}
	if names = append(names, above...); len(names) == 0 || !names[0].firm {
		return append(s.plainNames(f), names...)
	}
	return names
}

// namesAbove lists what the prose before a line suggests, nearest first.
func (s *scanner) namesAbove(at int) []name {
	last := s.lastProseLine(at)
	if last < s.proseStart || last == at {
		return nil
	}
	if label := labelName(s.lines[last], s.exists); label.path != "" {
		return []name{label}
	}
	intro := s.introduction(at)
	paragraph := trim(intro[strings.LastIndex(intro, "\n\n")+1:])
	inSentence := sentenceNames(lastSentence(paragraph), s.exists)
	var names []name
	for i := last; i >= max(s.proseStart, last-labelReach); i-- {
		// An item of a list of files says nothing about the block that follows the list.
		if label := labelName(s.lines[i], s.exists); label.path != "" && !hasAnyPrefix(trim(s.lines[i]), "- ", "* ") {
			names = []name{{path: label.path, text: label.text + " " + lastSentence(paragraph)}}
			break
		}
		if strings.HasPrefix(s.lines[i], "#") {
			break
		}
	}
	switch {
	case len(inSentence) == 0 && len(names) == 0:
		// "Create src/a.js. It holds the helper:" names the file one sentence early.
		return slices.DeleteFunc(sentenceNames(paragraph, s.exists), func(n name) bool { return !cue.SaysCreate(n.text) })
	case len(inSentence) > 0 && cue.SaysCreate(inSentence[0].text):
		return append(inSentence, names...)
	}
	return append(names, inSentence...)
}

// namesBelow reads "Save this as src/a.js." under a block.
func (s *scanner) namesBelow(end int) []name {
	line := trim(lineAt(s.lines, end+1) + "\n" + lineAt(s.lines, end+2))
	line, _, _ = strings.Cut(line, "\n")
	if len(line) > maxIntroBytes || strings.HasSuffix(line, ":") || !cue.SaysSaveAs(line) {
		return nil
	}
	names := sentenceNames(line, s.exists)
	return names[max(len(names)-1, 0):]
}

// agreeingNames drops names that the fence's language contradicts: a command under "src/a.js" is not that file.
func agreeingNames(names []name, family string) []name {
	return slices.DeleteFunc(slices.Clone(names), func(n name) bool {
		own := familyOf(n.path)
		switch {
		case n.onFence || family == "" || family == own:
			return false
		case family == "text":
			return !n.firm && isProgram(own)
		case own == "json" && family == "javascript", own == "" || own == "config" || own == "text":
			return !n.firm && (own != "" || !cue.SaysCreate(n.text))
		}
		return true
	})
}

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

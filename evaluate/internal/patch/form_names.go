package patch

import (
	"slices"
	"strings"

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
	return append(names, above...)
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

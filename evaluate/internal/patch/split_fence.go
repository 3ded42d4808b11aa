package patch

import (
	"path"
	"strings"
)

// fence is the opening line of a fenced block.
type fence struct {
	mark   string
	length int
	indent int
	info   string
	// lead is prose on the same line, before the fence.
	lead string
}

var listMarker = pattern(`^\s*(?:[-*+]|\d+[.)])\s+$`)

func openingFence(line string) (fence, bool) {
	at := strings.Index(line, "```")
	if hasAnyPrefix(trim(line), "~~~") {
		at = strings.Index(line, "~~~")
	}
	if at < 0 {
		return fence{}, false
	}
	mark := line[at : at+1]
	info := strings.TrimLeft(line[at:], mark)
	f := fence{mark: mark, length: len(line) - at - len(info), indent: at, info: trim(info)}
	if strings.Contains(info, mark+mark) || mark == "`" && strings.Contains(info, mark) {
		return fence{}, false
	}
	if lead := line[:at]; !isBlank(lead) && !listMarker().MatchString(lead) {
		f.lead, f.indent = lead, 0
		return f, languageFamily(f.info) != "" && !hasAnyPrefix(trim(lead), ">", "+", "-")
	}
	return f, true
}

// family is the kind of language that the info string starts with.
func (f fence) family() string {
	word := strings.TrimLeft(f.info, "{.")
	if end := strings.IndexAny(word, " \t:,{}"); end >= 0 {
		word = word[:end]
	}
	return languageFamily(word)
}

// rest returns what follows this fence's marks on a line, if the line starts with enough of them.
func (f fence) rest(line string) (string, bool) {
	text := trim(line)
	rest := strings.TrimLeft(text, f.mark)
	return rest, len(text)-len(rest) >= f.length && len(indentOf(line)) <= f.indent+3
}

func (f fence) closedBy(line string) bool {
	rest, ok := f.rest(line)
	return ok && rest == ""
}

// infoString matches what follows the marks of an opening fence, such as "js" or "js:src/a.js".
var infoString = pattern(`^ ?[A-Za-z][\w+#-]*(?:[: ][^` + "`" + `]*)?$`)

// nests reports whether a line opens an inner block whose closer could be mistaken for this one's.
func (f fence) nests(line string) bool {
	rest, ok := f.rest(line)
	return ok && infoString().MatchString(rest)
}

// readFence reads a fenced block, and the names that the text around it gives it.
func (s *scanner) readFence() (bool, error) {
	f, ok := openingFence(s.lines[s.at])
	if !ok {
		return false, nil
	}
	e := &edit{action: undecided, form: formWholeFile, family: f.family(), intro: s.introduction(s.at)}
	if f.lead != "" {
		e.intro = lastSentence(f.lead)
	}
	if e.names = s.fenceNames(f); len(e.names) == 0 {
		e.names = s.spareNames
	}
	s.spareNames = nil
	end := s.fenceEnd(f, e)
	if end < 0 {
		if f.info == "" && len(e.names) == 0 && len(s.edits) > 0 && s.at+1 >= s.textEnd {
			s.markup = append(s.markup, s.at) // one closer too many
			s.at = len(s.lines)
			return true, nil
		}
		// Read what there is, so that its paths are checked.
		_ = s.readBody(e, outdent(s.lines[s.at+1:], f.indent))
		return true, refuse(Truncated, "the reply stops inside a fenced block")
	}
	if len(e.names) == 0 {
		e.names = s.namesBelow(end)
	}
	// A list's indent comes off the body, as far as the body shares it.
	body := s.lines[s.at+1 : end]
	indent := min(f.indent, len(indentOf(lineAt(trimBlankLines(body), 0))))
	err := s.readBody(e, outdent(body, indent))
	s.at = end + 1
	if s.openTag == "" {
		s.tagPath = ""
	}
	return true, err
}

func (e *edit) isMarkdown() bool {
	return e.family == "markdown" || len(e.names) > 0 && (e.names[0].firm || e.family == "") && familyOf(e.names[0].path) == "markdown"
}

// fenceEnd finds the closing line, or -1. Fences inside a SEARCH block, a heredoc,
// a hunk or a nested block belong to the content.
func (s *scanner) fenceEnd(f fence, e *edit) int {
	markdown := e.isMarkdown()
	holdsEdits := mayHoldEdits(e, s.lines[s.at+1:min(s.at+5, len(s.lines))])
	inDiff, depth := e.family == "diff", 0
	for i := s.at + 1; i < len(s.lines); i++ {
		line := s.lines[i]
		switch {
		case inDiff && len(indentOf(line)) > f.indent:
			// A context line may look like a fence.
		case f.nests(line), markdown && depth == 0 && s.opensBareInnerBlock(f, i):
			depth++
		case f.closedBy(line) && depth > 0:
			depth--
		case f.closedBy(line):
			return i
		case !holdsEdits:
		case hasAnyPrefix(trim(line), "@@", "*** Begin Patch"):
			inDiff = true
		case isSearchMarker(line):
			i = max(i, findSearchBlock(s.lines, i).end-1)
		default:
			if doc, ok := openingHeredoc(line); ok {
				if i = doc.end(s.lines, i); i < 0 {
					return -1
				}
			}
		}
	}
	return -1
}

// opensBareInnerBlock tells an inner fence with no language from the end of a Markdown file:
// it follows a colon or a blank line, has text directly under it, and leaves a closer for the file.
func (s *scanner) opensBareInnerBlock(f fence, at int) bool {
	if !f.closedBy(s.lines[at]) {
		return false
	}
	above, below := trim(s.lines[at-1]), lineAt(s.lines, at+1)
	if above != "" && !endsWithAny(strings.TrimRight(above, "*"), ":") || isBlank(below) {
		return false
	}
	closers := 0
	for i := at + 1; i < len(s.lines) && closers < 2; i++ {
		switch {
		case closers == 0 && f.nests(s.lines[i]):
			return false
		case !f.closedBy(s.lines[i]):
		case closers == 0 && labelName(s.lines[s.lastProseLine(i)], s.exists).firm:
			return false
		default:
			closers++
		}
	}
	return closers == 2
}

// unwrapMarkdown returns the inside of a reply that is one unnamed Markdown block.
func unwrapMarkdown(lines []string) ([]string, bool) {
	f, _ := openingFence(lineAt(trimBlankLines(lines), 0))
	inner := unfenced(lines)
	first := trim(lineAt(inner, 0))
	isNamed := strings.HasPrefix(first, "<!--") && path.Ext(strings.TrimSuffix(first, " -->")) == ".md"
	return inner, languageFamily(f.info) == "markdown" && len(inner) < len(lines) && !isNamed
}

// unfenced returns the inside of lines that are one fenced block, and any other lines as they are.
func unfenced(lines []string) []string {
	block := trimBlankLines(lines)
	if f, ok := openingFence(lineAt(block, 0)); ok && f.lead == "" && f.indent == 0 && len(block) > 1 && f.closedBy(block[len(block)-1]) {
		return block[1 : len(block)-1]
	}
	return lines
}

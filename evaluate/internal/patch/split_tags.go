package patch

import (
	"cmp"
	"slices"
	"strings"
)

var (
	// editTag matches a tag that wraps edits, and valueTag one that holds a value, such as <path>a.js</path>.
	editTag  = pattern(`^<(/?(?:patch|diff|edits?|changes|files?|content|answer|solution|replace_in_file|apply_diff|write_to_file|args))(\s[^<>]*)?>`)
	valueTag = pattern(`^<(path|file_path|filename|line_count)>([^<>]+)</\w+>`)
	// pathOption reads path="a.js", in a tag or in an info string.
	pathOption = pattern(`\b(?:path|name|file|filename|filepath|title)\s*[=:]\s*(?:"([^"]+)"|'([^']+)'|([^\s"'{}]+))`)
)

// leadingTag reads the tag that a line starts with. The name of a closing tag keeps its slash.
func leadingTag(line string) (tag, file, rest string) {
	line = trim(line)
	if match := editTag().FindStringSubmatch(line); match != nil && !strings.HasSuffix(match[2], "/") {
		return match[1], optionPath(match[2]), line[len(match[0]):]
	}
	if match := valueTag().FindStringSubmatch(line); match != nil {
		if match[1] != "line_count" {
			file = trim(match[2])
		}
		return match[1], file, line[len(match[0]):]
	}
	return "", "", ""
}

func optionPath(text string) string {
	match := pathOption().FindStringSubmatch(text)
	if match == nil {
		return ""
	}
	return match[1] + match[2] + match[3]
}

// readTag follows the XML that coding tools wrap around their edits, one tag at a time.
func (s *scanner) readTag() (bool, error) {
	line := s.lines[s.at]
	tag, file, rest := leadingTag(line)
	if tag == "" {
		_, after, _ := strings.Cut(line, "<patch>")
		if !startsDiffOrEnvelope(after) {
			return false, nil
		}
		tag, rest = "patch", after
	}
	switch {
	case tag == "file" && file != "", tag == "content" && s.tagPath != "":
		return true, s.readFileTag(tag, firstPath(file, s.tagPath), rest)
	case rest != "" && !hasAnyPrefix(rest, "<", "```", "-----") && !startsDiffOrEnvelope(rest):
		return false, nil // a sentence about the tag
	case tag == "/"+s.openTag:
		s.openTag, s.tagPath = "", ""
	case tag == "patch" || tag == "diff":
		// A closer on the last line of code would be read as part of that line.
		if end := s.findCloser(tag); !isBlank(end.before) && !closingTag().MatchString(trim(end.before)) {
			s.tagPath = firstPath(file, s.tagPath)
			_, err := s.scanInside(s.tagBody(rest, end), nil)
			s.leaveTag(tag, end.at)
			return true, err
		}
	}
	if s.openTag == "" && mustClose()[tag] {
		s.openTag = tag
	}
	s.tagPath = firstPath(file, s.tagPath)
	if s.lines[s.at] = rest; rest == "" {
		s.markup = append(s.markup, s.at)
		s.at++
	}
	return true, nil
}

// mustClose holds the tags whose missing closer shows that the reply is truncated.
var mustClose = wordSet("patch diff edit edits changes files replace_in_file apply_diff write_to_file args")

func startsDiffOrEnvelope(text string) bool {
	return hasAnyPrefix(text, "diff --git ", "--- ", "*** Begin Patch")
}

// closer is where a tag closes: its line, which is past the end if it never does, and the text before it on that line.
type closer struct {
	at     int
	before string
}

// findCloser prefers a closer that starts its line, since one that follows code may be part of that code.
func (s *scanner) findCloser(tag string) closer {
	if known := s.closers[tag]; known.at > s.at {
		return known
	}
	best := closer{at: len(s.lines)}
	for i := s.at + 1; i < len(s.lines); i++ {
		before, after, found := strings.Cut(s.lines[i], "</"+tag+">")
		if strings.Contains(before, "<"+tag) {
			if best.at < i {
				break
			}
			continue
		}
		isDiffLine := before == " " || before == "+" || before == "-"
		if found && !isDiffLine && (after == "" || hasAnyPrefix(after, " ", "<")) {
			if best = (closer{i, before}); before == "" {
				break
			}
		}
	}
	s.closers[tag] = best
	return best
}

// tagBody returns the lines up to a closer, starting with what followed the opening tag, without any CDATA marks.
func (s *scanner) tagBody(first string, end closer) []string {
	body := slices.Concat([]string{first}, s.lines[s.at+1:end.at], []string{end.before})
	if strings.HasPrefix(lineAt(trimBlankLines(body), 0), "<![CDATA[") {
		body = trimBlankLines(body)
		body[0] = strings.TrimPrefix(body[0], "<![CDATA[")
		body[len(body)-1] = strings.TrimSuffix(body[len(body)-1], "]]>")
	}
	if isBlank(body[0]) {
		body = body[1:]
	}
	if len(body) > 0 && isBlank(body[len(body)-1]) {
		body = body[:len(body)-1]
	}
	return body
}

// leaveTag moves past a closer, to whatever else is on its line.
func (s *scanner) leaveTag(tag string, end int) {
	_, s.lines[end], _ = strings.Cut(s.lines[end], "</"+tag+">")
	if s.at = end; s.openTag == "" {
		s.tagPath = ""
	}
}

// readFileTag reads <file path="..."> and <content>, which hold a whole file or edits to it.
func (s *scanner) readFileTag(tag, file, first string) error {
	if inner, _, _ := leadingTag(cmp.Or(first, lineAt(s.lines, s.at+1))); tag == "file" && (inner == "content" || inner == "diff") {
		s.tagPath, s.lines[s.at] = file, first
		return nil
	}
	if only, _, closes := strings.Cut(first, "</"+tag+">"); closes {
		s.addUndecided(file, splitLines(only))
		s.leaveTag(tag, s.at)
		return nil
	}
	end := s.findCloser(tag)
	if end.at >= len(s.lines) {
		s.edits = append(s.edits, &edit{path: file})
		return refuse(Truncated, "the reply stops before </%s>", tag)
	}
	defer s.leaveTag(tag, end.at)
	body := s.tagBody(first, end)
	if found, err := s.readWrapped(file, body); found || err != nil {
		return err
	}
	s.addUndecided(file, body)
	return nil
}

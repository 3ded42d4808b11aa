package patch

import (
	"slices"
	"strings"
)

var envelopeLine = pattern(`(?i)^\*{3} ?(Begin Patch|End Patch|End of File|Update File|Add File|Delete File|Move to)\b:?\s*(.*?)[\s*]*$`)

// directive reads a line such as "*** Update File: a.js".
func directive(line string) (verb, file string) {
	match := envelopeLine().FindStringSubmatch(line)
	if match == nil {
		return "", ""
	}
	return strings.ToLower(match[1]), strings.Trim(match[2], "`\"")
}

func isEnvelopeStart(line string) bool {
	verb, file := directive(line)
	return verb == "begin patch" || strings.HasSuffix(verb, " file") && file != ""
}

// readEnvelope reads from "*** Begin Patch" to "*** End Patch".
func (s *scanner) readEnvelope() (bool, error) {
	if !isEnvelopeStart(s.lines[s.at]) {
		return false, nil
	}
	intro := s.introduction(s.at)
	var e *edit
	for s.at < len(s.lines) {
		verb, file := directive(s.lines[s.at])
		s.at++
		switch verb {
		case "end patch":
			return true, nil
		case "update file", "add file", "delete file":
			if file == "" {
				return true, refuse(Ambiguous, "a *** line of the patch names no file")
			}
			actions := map[string]action{"update file": modify, "add file": create, "delete file": remove}
			e = &edit{action: actions[verb], form: formBeginPatch, path: file, intro: intro}
			s.edits = append(s.edits, e)
		case "move to":
			if e != nil && file != "" {
				e.from, e.path = e.path, file
			}
		case "end of file":
			if e != nil && len(e.hunks) > 0 {
				e.hunks[len(e.hunks)-1].atEnd = true
			}
		}
		if err := s.readEnvelopeBody(e, verb, s.untilDirective()); err != nil {
			return true, err
		}
	}
	if s.enclosed() {
		return true, nil
	}
	return true, refuse(Truncated, "the reply stops before *** End Patch")
}

func (s *scanner) readEnvelopeBody(e *edit, verb string, body []string) (err error) {
	if e != nil && familyOf(e.path) != "markdown" {
		body = unfenced(body)
	}
	isMarked := func(line string) bool { return hasAnyPrefix(line, "+", "-", "@@") }
	switch {
	case len(trimBlankLines(body)) == 0:
	case e == nil:
		// Some models put an ordinary diff in the envelope.
		_, err = s.scanInside(body, nil)
	case verb == "add file":
		e.content = addedFile(e, body)
	case e.action != modify:
	case verb != "end of file" && !slices.ContainsFunc(body, isMarked):
		s.addUndecided(e.path, trimBlankLines(body))
	default:
		if strings.HasPrefix(body[0], "--- ") && strings.HasPrefix(lineAt(body, 1), "+++ ") && strings.HasPrefix(lineAt(body, 2), "@@") {
			body = body[2:]
		}
		e.hunks = append(e.hunks, envelopeHunks(body)...)
	}
	return err
}

func (s *scanner) untilDirective() []string {
	start := s.at
	for ; s.at < len(s.lines); s.at++ {
		if verb, _ := directive(s.lines[s.at]); verb != "" {
			break
		}
	}
	return s.lines[start:s.at]
}

func addedFile(e *edit, body []string) string {
	for len(body) > 0 && body[len(body)-1] == "" {
		body = body[:len(body)-1]
	}
	if strings.HasPrefix(lineAt(body, 0), "@@") {
		body = body[1:]
	}
	marked := strings.HasPrefix(lineAt(body, 0), "+")
	var lines []string
	for _, line := range body {
		if marked && strings.HasPrefix(line, "+") {
			line = line[1:]
		} else if line != "" {
			e.repairs.add(repairMarks)
		}
		lines = append(lines, line)
	}
	return joinLines(lines)
}

func envelopeHunks(lines []string) []*hunk {
	var hunks []*hunk
	var anchors []string
	for at := 0; at < len(lines); {
		body := hunkBody{lines: lines, fenced: true}
		body.anchors = anchors
		start := at
		if strings.HasPrefix(lines[at], "@@") {
			body.readHeader(lines[at])
			at++
		}
		at, anchors = max(body.read(at), start+1), nil
		if len(body.hunk.lines) == 0 {
			anchors = body.anchors // "@@ class" above "@@ method"
			continue
		}
		// In this form, added lines with nothing to place them go at the end.
		body.atEnd = len(body.before()) == 0 && len(body.anchors) == 0 && !body.numbered
		hunks = append(hunks, &body.hunk)
	}
	return hunks
}

package patch

import "strings"

// addUndecided adds lines that a header or a tag gives to a file, and that may or may not be all of it.
func (s *scanner) addUndecided(file string, body []string) {
	s.edits = append(s.edits, &edit{action: undecided, form: formWholeFile, names: []name{{path: file, firm: true}}, content: joinLines(body)})
}

// addFiles adds a body as one possible file, or as several when each starts with a comment that names it.
func (s *scanner) addFiles(e *edit, body []string) {
	first := lineAt(body, 0)
	if len(e.names) > 0 && e.names[0].path == trim(first) {
		body = body[1:] // the path itself, as the block's first line
	}
	start, seen := 0, map[string]bool{commentName(first, s.exists): true}
	for i := 1; i < len(body) && !seen[""] && e.family != "markdown"; i++ {
		if !isBlank(body[i-1]) || indentOf(body[i]) != "" {
			continue
		}
		if file := commentName(body[i], s.exists); strings.Contains(file, "/") && !seen[file] {
			part := *e
			part.content = joinLines(trimBlankLines(body[start:i]))
			part.repairs = repairs{repairFence}
			s.edits = append(s.edits, &part)
			start, seen[file], e.names = i, true, []name{{path: file, firm: true}}
		}
	}
	e.content = joinLines(body[start:])
	s.edits = append(s.edits, e)
}

// withoutSecondFence drops a second fence around a program, or a fence's language that slipped to the next line.
func withoutSecondFence(e *edit, body []string) []string {
	inner := unfenced(body)
	if e.family == "" && isProgram(languageFamily(lineAt(inner, 0))) {
		inner = inner[1:]
	}
	if len(inner) < len(body) {
		e.repairs.add(repairFence)
	}
	return inner
}

// readBareSource takes a reply that is nothing but code for a block without a fence.
func (s *scanner) readBareSource() error {
	body := trimBlankLines(s.lines)
	label := labelName(lineAt(body, 0), s.exists)
	if label.firm && commentName(body[0], s.exists) == "" {
		body = trimBlankLines(body[1:])
	}
	if len(body) == 0 {
		return nil
	}
	first, last := body[0], body[len(body)-1]
	opensAsCode := headerLine().MatchString(first) || definitionLine().MatchString(first) || hasAnyPrefix(first, "//", "/*", `"""`)
	if !opensAsCode || looksLikeProse(last) {
		return nil
	}
	content := joinLines(body)
	if openBrackets(blankOut(content, "javascript")) > 0 {
		return refuse(Truncated, "the reply stops partway through its code")
	}
	e := &edit{action: undecided, form: formWholeFile, content: content, end: len(s.lines), repairs: repairs{repairFence}}
	if file := commentName(first, s.exists); file != "" || label.firm {
		e.names = []name{{path: firstPath(file, label.path), firm: true}}
	}
	s.edits = append(s.edits, e)
	return nil
}

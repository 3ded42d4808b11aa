package patch

import "strings"

// note returns the reply without its edits, their labels and their markup.
func (s *scanner) note() string {
	dropped := make([]bool, len(s.lines))
	for _, i := range s.markup {
		dropped[i] = true
	}
	done := 0
	for _, e := range s.edits {
		for i := max(e.start, done); i < e.end && !e.inNote; i++ {
			dropped[i], done = true, e.end
		}
	}
	var kept []string
	gap := false
	for i, line := range s.lines {
		switch {
		case dropped[i]:
			gap = true
		case gap && isBlank(line):
		case gap:
			kept, gap = append(trimBlankLines(kept), "", line), false
		default:
			kept = append(kept, line)
		}
	}
	for _, e := range s.edits {
		if e.note != "" {
			kept = append(trimBlankLines(kept), "", e.note)
		}
	}
	return strings.Join(trimBlankLines(kept), "\n")
}

// labelledAbove reports whether the line above an edit is only its label, which the note can do without.
func (s *scanner) labelledAbove(start int, e *edit) bool {
	above := s.lastProseLine(start)
	if above < s.proseStart || above == start || len(e.names) == 0 {
		return false
	}
	label := labelName(s.lines[above], s.exists)
	return label.firm && len(words(label.text)) <= 6
}

package patch

import (
	"slices"
	"strings"
)

// place finds a hunk. Its author may have written it against the original file, or against the file as
// the earlier edits left it, so it is looked for in both.
func (m *modification) place(h *hunk) place {
	old := h.before()
	original := m.doc.originally().locate(old, h)
	if original.found() && (m.isFirst || original.byNumber && m.edit.form == formSearchReplace && isIntact(original)) {
		return original
	}
	recent := original
	if !m.isFirst {
		recent = m.doc.asBefore(m.section).locate(old, h)
	}
	switch {
	case !original.found() && !recent.found():
		// Of several matches, this edit's earlier hunks may have left only one.
		now := m.doc.now().locate(old, h)
		if !recent.several && original.several || recent.several && !now.found() {
			return place{several: true}
		}
		return now
	case !original.found():
		// A correction speaks of the original, so a match that the earlier edit left over does not place it.
		if original.several && m.corrects() {
			return original
		}
		return recent
	case !recent.found():
		if recent.several && !original.byNumber && !original.byAnchor {
			return recent
		}
		return original
	case slices.Equal(original.lines, recent.lines) && original.after == recent.after:
		return recent
	case recent.loose && !original.loose:
		return original // of two places, the exact match wins
	case original.loose && !recent.loose:
		return recent
	case original.byNumber && recent.byNumber:
		return place{several: true}
	case slices.ContainsFunc(recent.lines, func(l *line) bool { return l.addedBy != nil }) && !m.corrects():
		return recent // the hunk builds on lines that an earlier edit added
	}
	return original
}

func isIntact(p place) bool {
	return !slices.ContainsFunc(p.lines, func(l *line) bool { return l.removedBy != nil })
}

// placeMended tries again with a hunk that matches nowhere: without blank context at its ends, with empty
// lines read as added, and as a search for part of a line. No line that has text is ever dropped.
func (m *modification) placeMended(h *hunk) (*hunk, place) {
	mended := *h
	mended.lines = slices.Clone(h.lines)
	isBlankContext := func(l hunkLine) bool { return l.op == ' ' && isBlank(l.text) }
	for n := len(mended.lines); isBlankContext(mended.lines[n-1]); n-- {
		mended.lines = mended.lines[:n-1]
	}
	for isBlankContext(mended.lines[0]) {
		mended.lines = mended.lines[1:]
		mended.start++
	}
	if len(mended.lines) < len(h.lines) && len(mended.before()) > 0 {
		if p := m.place(&mended); p.found() || p.several {
			p.loose = true
			return &mended, p
		}
	}
	if markEmptyLines(mended.lines) && len(mended.before()) > 0 {
		if p := m.place(&mended); p.found() || p.several {
			m.edit.repairs.add(repairMarks)
			return &mended, p
		}
	}
	if m.edit.form != formUnifiedDiff && m.edit.form != formBeginPatch {
		return m.placeWithinLine(h)
	}
	return h, place{}
}

// markEmptyLines reads an empty line between two added lines as added, and reports whether there was one.
func markEmptyLines(lines []hunkLine) bool {
	marked := false
	for i := 1; i < len(lines)-1; i++ {
		if lines[i] == (hunkLine{op: ' ', unmarked: true}) && lines[i-1].op == '+' && lines[i+1].op == '+' {
			lines[i].op, marked = '+', true
		}
	}
	return marked
}

// placeWithinLine widens a search for part of one line to all of that line.
func (m *modification) placeWithinLine(h *hunk) (*hunk, place) {
	old, replacement := h.before(), h.after()
	if len(old) != 1 || isBlank(old[0]) || len(replacement) != 1 {
		return h, place{}
	}
	part := trim(old[0])
	var found *line
	now := m.doc.now()
	for l := now.next(now.head); l != nil && now.budget.spend(1+len(l.text)/16); l = now.next(l) {
		if containsWords(l.text, part) {
			if found != nil || strings.Count(l.text, part) > 1 {
				return h, place{several: true}
			}
			found = l
		}
	}
	if found == nil {
		return h, place{}
	}
	text := strings.Replace(found.text, part, trim(replacement[0]), 1)
	m.edit.repairs.add(repairPartOfLine)
	return &hunk{lines: []hunkLine{{op: '-', text: found.text}, {op: '+', text: text}}}, place{lines: []*line{found}}
}

package patch

import (
	"slices"
	"strings"

	"killpoint/evaluate/internal/patch/cue"
)

// modification applies the hunks of one edit to one document.
type modification struct {
	doc     *document
	edit    *edit
	file    string
	section *section
	// isFirst is set when no other edit has changed the document, so that it has one numbering.
	isFirst bool
}

// modify applies all of an edit's hunks, or none.
func (d *document) modify(e *edit, file string, hunks []*hunk) error {
	m := &modification{doc: d, edit: e, file: file, section: &section{lackedNewline: d.lacksNewline}, isFirst: d.sections == 0}
	d.sections++
	defer func() { m.section.numbering = nil }()
	for _, h := range hunks {
		if err := m.apply(h); err != nil {
			d.undo(m.section)
			return err
		}
	}
	return nil
}

func (m *modification) apply(h *hunk) error {
	p := m.place(h)
	if !p.found() && !p.several && !h.mayBeTruncated {
		h, p = m.placeMended(h)
	}
	switch {
	case p.several && len(h.before()) == 0:
		return refuse(Ambiguous, "nothing says where in %q to add %q", m.file, landmark(h))
	case p.several:
		return refuse(Ambiguous, "the lines around %q match more than one place in %q", landmark(h), m.file)
	case !p.found() && h.mayBeTruncated:
		return refuse(Truncated, "the reply stops inside a hunk")
	case !p.found():
		return refuse(DoesNotApply, "the lines around %q are not in %q", landmark(h), m.file)
	}
	if p.loose {
		m.edit.repairs.add(repairWhitespace)
	}
	if m.isFirst && h.numbered && !p.byNumber {
		m.edit.repairs.add(repairLineNumbers)
	}
	added, err := m.fitAddedLines(h, p)
	if err != nil {
		return err
	}
	if repeated, err := m.settleOverlaps(h, p, added); repeated || err != nil {
		return err
	}
	m.splice(h, p, added)
	return nil
}

// landmark picks the line by which a reader will recognise a hunk.
func landmark(h *hunk) string {
	for _, text := range slices.Concat(h.side('-'), h.side(' '), h.side('+')) {
		if !isBlank(text) {
			return excerpt(text)
		}
	}
	return ""
}

// place finds a hunk that may have been written against the original or against the earlier edits.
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
	case original.loose != recent.loose:
		if recent.loose {
			return original
		}
		return recent
	case original.byNumber && recent.byNumber:
		return place{several: true}
	case slices.ContainsFunc(recent.lines, func(l *line) bool { return l.addedBy != nil }) && !m.corrects():
		return recent
	}
	return original
}

func isIntact(p place) bool {
	return !slices.ContainsFunc(p.lines, func(l *line) bool { return l.removedBy != nil })
}

func (m *modification) corrects() bool { return cue.SaysCorrection(m.edit.intro) }

// placeMended tries the other readings of a hunk that matches nowhere. None discards a line that has text.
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

// settleOverlaps undoes the earlier edits that this hunk is a later version of.
// It reports whether the hunk only repeats what is already done.
func (m *modification) settleOverlaps(h *hunk, p place, added []string) (repeated bool, err error) {
	var superseded []*section
	removes, stale, i := false, 0, 0
	var crossed map[int]bool
	if !m.isFirst {
		crossed = h.crossedContext()
	}
	for at, hl := range h.lines {
		if hl.op == '+' {
			continue
		}
		by := p.lines[i].removedBy
		i++
		removes = removes || hl.op == '-'
		switch {
		case by == nil:
		case by == m.section && hl.op == '-':
			return false, refuse(Ambiguous, "two hunks of one diff change %q in %q", excerpt(hl.text), m.file)
		case by == m.section:
		case hl.op == '-' || crossed[at] || m.corrects():
			superseded = append(superseded, by)
		default:
			stale++
		}
	}
	if m.edit.sketch && len(superseded) > 0 && len(superseded) < len(superseded[0].removed) && !m.corrects() {
		return false, refuse(Ambiguous, "a diff with no header may replace or only illustrate part of the earlier diff of %q", m.file)
	}
	if !removes && !m.isFirst {
		var earlier *section
		if earlier, repeated = m.sameInsertion(h, p, added); earlier != nil {
			superseded, repeated = append(superseded, earlier), false
		}
	}
	for _, earlier := range superseded {
		m.doc.undo(earlier)
		m.edit.repairs.add(repairSuperseded)
	}
	gone := func(l *line) bool { return l != nil && l.addedBy != nil && l.addedBy.undone }
	if m.section.undone || slices.ContainsFunc(p.lines, gone) || gone(p.after) || stale > 0 && stale == len(p.lines) && len(superseded) == 0 {
		return false, refuse(Ambiguous, "two edits disagree about the lines around %q in %q", landmark(h), m.file)
	}
	return repeated, nil
}

// sameInsertion looks for an earlier edit that added lines at the spot where this hunk adds its own.
func (m *modification) sameInsertion(h *hunk, p place, added []string) (superseded *section, repeated bool) {
	leading := slices.IndexFunc(h.lines, func(l hunkLine) bool { return l.op == '+' })
	at := p.after
	if leading > 0 {
		at = p.lines[leading-1]
	} else if at == nil {
		for at = p.lines[0].prev; at.addedBy != nil && m.doc.budget.spend(1); {
			at = at.prev
		}
	}
	var there []string
	earlier := at.next.addedBy
	for l := at.next; earlier != nil && l.addedBy == earlier && m.doc.budget.spend(1); l = l.next {
		there = append(there, l.text)
	}
	if earlier == nil || earlier == m.section || slices.ContainsFunc(p.lines, func(l *line) bool { return l.addedBy == earlier }) {
		return nil, false
	}
	opening := lineAt(trimBlankLines(added), 0)
	switch {
	case m.corrects():
		return earlier, false
	case len(added) >= len(there) && slices.Equal(added, there):
		return nil, true
	case hasLetter(opening) && opening == lineAt(trimBlankLines(there), 0):
		return earlier, false
	}
	return nil, false
}

func (m *modification) splice(h *hunk, p place, added []string) {
	cursor, old := p.after, p.lines
	if cursor == nil {
		cursor = old[0].prev
	}
	afterContext := p.after != nil
	for _, hl := range h.lines {
		if hl.op != '+' {
			cursor, old, afterContext = old[0], old[1:], hl.op == ' '
			if hl.op == '-' {
				cursor.removedBy = m.section
				m.section.removed = append(m.section.removed, cursor)
			}
			continue
		}
		// Lines that an earlier edit put here, and that this hunk does not know of, come first.
		for afterContext && m.isUnknown(cursor.next, p, old) && m.doc.budget.spend(1) {
			cursor = cursor.next
		}
		l := &line{text: added[0], ending: m.doc.ending, addedBy: m.section}
		m.doc.insertAfter(cursor, l)
		m.section.added = append(m.section.added, l)
		cursor, added, afterContext = l, added[1:], false
	}
	if (h.oldLacksNewline || h.newLacksNewline) && m.doc.now().next(cursor) == nil {
		m.doc.lacksNewline, m.section.changedNewline = h.newLacksNewline, true
	}
}

// isUnknown reports whether an added line lies between two lines that the hunk takes for neighbours.
func (m *modification) isUnknown(l *line, p place, rest []*line) bool {
	return l.addedBy != nil && (len(rest) > 0 && l != rest[0] || len(rest) == 0 && isReplaced(p))
}

func isReplaced(p place) bool { return len(p.lines) > 0 && p.lines[len(p.lines)-1].removedBy != nil }

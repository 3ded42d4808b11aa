package patch

import (
	"slices"
	"strings"

	"killpoint/evaluate/internal/patch/cue"
)

// modify applies the hunks that change something and that the reply has not already made.
func (w *workspace) modify(e *edit) {
	name := w.existingPath(e, e.path)
	f := w.file(name)
	w.widenSwap(e, f)
	hunks := slices.DeleteFunc(slices.Clone(e.hunks), func(h *hunk) bool { return !h.changesAnything() })
	isGits := e.oldBlob != "" && f.latest != nil && w.isBlob(e.oldBlob, f.latest.current())
	if isGits {
		defer w.checkBlob(e, name)
	}
	if slices.Contains(e.repairs, repairMode) {
		w.repairs.add(name, repairMode)
	}
	if len(hunks) == 0 || f.refusal != nil && !f.refusalOfSketch {
		return
	}
	if w.savedWithCRLF && slices.ContainsFunc(hunks, func(h *hunk) bool { return slices.Equal(h.before(), h.after()) }) {
		e.repairs.add(repairEndings)
	}
	// A diff may add a whole file without saying /dev/null.
	onlyAdds := !isGits && len(hunks) == 1 && hunks[0].start <= 1 && len(hunks[0].before()) == 0
	if onlyAdds && (f.latest == nil || w.startsOver(name, newText(hunks))) {
		e.path, e.content = name, newText(hunks)
		w.create(e)
		return
	}
	if f.latest == nil {
		w.fail(e, name, refuse(DoesNotApply, "%q does not exist", name))
		return
	}
	if f.rewritten && !isGits || f.edited && e.sketch {
		if hunks = slices.DeleteFunc(hunks, func(h *hunk) bool { return w.restates(f, e, h) }); len(hunks) == 0 {
			return
		}
	}
	err := w.applyHunks(e, name, hunks, isGits)
	switch {
	case err == nil:
		w.record(e, name)
	case e.sketch && f.rewritten && !cue.SaysCorrection(e.intro):
		e.inNote = true // it only illustrates the file
	default:
		w.fail(e, name, err)
	}
}

// modification applies the hunks of one edit to one document.
type modification struct {
	doc     *document
	edit    *edit
	file    string
	section *section
	// isFirst is set when no other edit has changed the document, so that it has one numbering.
	isFirst bool
	// isGits is set when git made the diff from this very text, and its line endings are intact.
	isGits bool
}

// applyHunks applies all of an edit's hunks, or none.
func (w *workspace) applyHunks(e *edit, file string, hunks []*hunk, isGits bool) error {
	for _, h := range hunks {
		if marker := findElisionInHunk(file, h); marker != "" {
			return refuse(Ambiguous, "in the edit to %q, %q stands in for code that is left out", file, marker)
		}
	}
	d := w.document(w.file(file).latest)
	m := &modification{doc: d, edit: e, file: file, section: &section{lackedNewline: d.lacksNewline}, isFirst: d.sections == 0, isGits: isGits && !w.savedWithCRLF}
	d.sections++
	defer func() { m.section.numbering = nil }()
	for _, h := range hunks {
		if slices.ContainsFunc(h.lines, func(l hunkLine) bool { return l.op != '+' && strings.HasPrefix(l.text, byteOrderMark) }) {
			d.showPrefix()
		}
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

// splice marks a hunk's old lines as removed and puts its added lines in.
func (m *modification) splice(h *hunk, p place, added []string) {
	cursor, old := p.after, p.lines
	if cursor == nil {
		cursor = old[0].prev
	}
	afterContext := p.after != nil
	asWritten := m.edit.form == formUnifiedDiff && m.statesEndings(h, p)
	if m.edit.form == formUnifiedDiff && !asWritten {
		m.edit.repairs.add(repairEndings)
	}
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
		for afterContext && isUnknown(cursor.next, p, old) && m.doc.budget.spend(1) {
			cursor = cursor.next
		}
		l := &line{text: added[0], ending: m.doc.ending, addedBy: m.section}
		if asWritten {
			l.ending = hl.ending()
		}
		m.doc.insertAfter(cursor, l)
		m.section.added = append(m.section.added, l)
		cursor, added, afterContext = l, added[1:], false
	}
	if (h.oldLacksNewline || h.newLacksNewline) && m.doc.now().next(cursor) == nil {
		m.doc.lacksNewline, m.section.changedNewline = h.newLacksNewline, true
	}
}

// isUnknown reports whether an added line lies between two lines that the hunk takes for neighbours,
// or replaced the hunk's last line. Rest is the part of the place that is still to come.
func isUnknown(l *line, p place, rest []*line) bool {
	if len(rest) > 0 {
		return l.addedBy != nil && l != rest[0]
	}
	return l.addedBy != nil && len(p.lines) > 0 && p.lines[len(p.lines)-1].removedBy != nil
}

package patch

import (
	"slices"

	"killpoint/evaluate/internal/patch/cue"
)

// settleOverlaps undoes the earlier edits that this hunk is a later version of, which shows only once it is placed.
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
	lostItsPlace := m.section.undone || slices.ContainsFunc(p.lines, gone) || gone(p.after)
	allContextRemoved := stale > 0 && stale == len(p.lines) && len(superseded) == 0
	if lostItsPlace || allContextRemoved {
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
	case slices.Equal(added, there):
		return nil, true
	case hasLetter(opening) && opening == lineAt(trimBlankLines(there), 0):
		return earlier, false
	}
	return nil, false
}

// corrects reports whether the prose offers this edit as a correction of an earlier one.
func (m *modification) corrects() bool { return cue.SaysCorrection(m.edit.intro) }

// movedLines matches the ops of a hunk that moves lines past up to three others, such as "+ -" or "--  ++".
var movedLines = pattern(`(?:^| )(?:\++ {1,3}-+|-+ {1,3}\++)(?: |$)`)

// crossedContext marks the context lines that a hunk moves other lines past. A swap of two lines can be written
// with either as the context, so such a line counts as rewritten too.
func (h *hunk) crossedContext() map[int]bool {
	ops := make([]byte, len(h.lines))
	for i, line := range h.lines {
		ops[i] = line.op
	}
	crossed := map[int]bool{}
	for _, span := range movedLines().FindAllIndex(ops, -1) {
		for i := span[0] + 1; i < span[1]-1; i++ {
			crossed[i] = true
		}
	}
	return crossed
}

// restates reports whether a hunk only shows a change that the reply has already made.
func (w *workspace) restates(f *file, e *edit, h *hunk) bool {
	now := w.document(f.latest).now()
	before, after := trimBlankLines(h.before()), trimBlankLines(h.after())
	isDone := len(after) > 0 && now.has(after)
	if len(before) == 0 || now.has(before) {
		return isDone && len(h.side('-')) == 0
	}
	if isDone {
		return true
	}
	for _, text := range h.side('+') {
		if !now.has([]string{text}) {
			return false
		}
	}
	return f.base != nil && w.document(f.base).originally().has(before) && !cue.SaysCorrection(e.intro)
}

// startsOver reports whether lines that are all added are a new version of the file, not an addition to it.
func (w *workspace) startsOver(name, added string) bool {
	mine, old := outlineOf(name, added), w.outline(name, w.file(name).latest)
	return isWhole(mine, old, unnamed) || mine.hasHeader && mine.first == old.first
}

package patch

import (
	"crypto/sha1" //nolint:gosec // It is git's name for a file's content, and guards nothing.
	"fmt"
	"slices"
	"strings"
)

// isBlob reports whether a name from a diff's index line is git's name for a text.
func (w *workspace) isBlob(name, text string) bool {
	if name == "" || !w.budget.spend(len(text)/32) {
		return false
	}
	sum := sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(text), text)) //nolint:gosec // As above.
	return strings.HasPrefix(fmt.Sprintf("%x", sum), name)
}

// checkBlob holds the result of a diff that git made from this very file against its index line. They differ
// after -w or an edit by hand; with ragged hunks too, the diff is in a style that was misread.
func (w *workspace) checkBlob(e *edit, name string) {
	switch f := w.file(name); {
	case f.refusal != nil || f.latest == nil || w.isBlob(e.newBlob, f.latest.current()):
	case e.ragged || slices.Contains(e.repairs, repairMarks):
		w.fail(e, name, refuse(DoesNotApply, "the diff for %q does not give the file that its index line names; %s", name, usePlainDiff))
	default:
		w.repairs.add(name, repairInexact)
	}
}

const usePlainDiff = "make it with a plain git diff"

// settleNewEndings chooses the line endings of a file that a diff saved with CRLF adds. Only its index line can tell them.
func (w *workspace) settleNewEndings(e *edit) {
	if !w.savedWithCRLF || e.form != formUnifiedDiff || len(e.hunks) == 0 || w.isBlob(e.newBlob, e.content) {
		return
	}
	if dos := strings.ReplaceAll(e.content, "\n", "\r\n"); w.isBlob(e.newBlob, dos) {
		e.content = dos
	} else {
		e.repairs.add(repairEndings)
	}
}

// statesEndings reports whether a hunk's added lines are to end as they are written: its other lines end as the file's do.
func (m *modification) statesEndings(h *hunk, p place) bool {
	old := slices.DeleteFunc(slices.Clone(h.lines), func(l hunkLine) bool { return l.op == '+' })
	if h.oldLacksNewline && len(old) > 0 {
		old = old[:len(old)-1]
	}
	if len(old) == 0 {
		return m.doc.ending == "\n" || m.isGits || slices.ContainsFunc(h.lines, func(l hunkLine) bool { return l.crlf })
	}
	return slices.EqualFunc(old, p.lines[:len(old)], func(written hunkLine, l *line) bool { return written.ending() == l.ending })
}

// leaveOut passes over a change whose bytes a diff does not give as text.
func (w *workspace) leaveOut(e *edit) {
	w.leftOut = append(w.leftOut, e.path)
	w.repairs.add(e.path, repairBinary)
}

// Require refuses a result that left out a binary file which is needed.
func (r *Result) Require(isNeeded func(name string) bool) error {
	if i := slices.IndexFunc(r.LeftOut, isNeeded); i >= 0 {
		return refuse(DoesNotApply, "the diff for %q is binary", excerpt(r.LeftOut[i]))
	}
	return nil
}

package patch

import "strings"

// write replaces a whole file, unless the content leaves part of it out.
func (w *workspace) write(e *edit) {
	name, content := e.path, e.content
	f := w.file(name)
	if marker := w.findElision(name, content, f.reference()); marker != "" {
		w.fail(e, name, refuse(Ambiguous, "in %q, %q stands in for code that is left out", name, marker))
		return
	}
	if hasConflictMarkers(name, content) {
		w.fail(e, name, refuse(Ambiguous, "the new %q has <<<<<<< markers in its code", name))
		return
	}
	if f.rewritten && f.latest != nil && f.latest.text != content || f.refusal != nil && !f.refusalOfSketch {
		e.repairs.add(repairSuperseded)
	}
	// The new text keeps the old file's last newline, which a JSON string often lacks, and its line endings.
	if f.base != nil && strings.HasSuffix(f.base.text, "\n") && e.form == formJSON && content != "" && !strings.HasSuffix(content, "\n") {
		content += "\n"
	}
	if f.base != nil && lineEnding(f.base.text) == "\r\n" && !strings.Contains(content, "\r\n") {
		content = strings.ReplaceAll(content, "\n", "\r\n")
	}
	w.record(e, name)
	f.latest, f.rewritten, f.refusal, f.refusalOfSketch = &version{text: content}, true, nil, false
}

func hasConflictMarkers(name, content string) bool {
	const marker = "\n<<<<<<< "
	return isProgram(familyOf(name)) && strings.Contains(content, marker) && strings.Contains(blankOut(content, familyOf(name)), marker)
}

// overwrite trusts a heredoc or JSON to hold a whole file, unless it is plainly one rewritten piece of a program.
func (w *workspace) overwrite(e *edit) {
	if f := w.file(e.path); f.base != nil && isProgram(familyOf(e.path)) && !e.continued {
		mine, old := outlineOf(e.path, e.content), w.outline(e.path, f.base)
		if !mine.hasHeader && (mine.redefines(old) || !mine.opensAtTop && mine.resembles(old)) && !isWhole(mine, old, saidWhole) {
			w.fail(e, e.path, refuse(Ambiguous, "the content given for %q is only part of it", e.path))
			return
		}
	}
	w.write(e)
}

// create accepts a "new" file over an old one only if it is a whole version of it.
func (w *workspace) create(e *edit) {
	f := w.file(e.path)
	if f.base != nil && f.latest != nil {
		if !isWhole(outlineOf(e.path, e.content), w.outline(e.path, f.base), firmlyNamed) {
			w.fail(e, e.path, refuse(Ambiguous, "%q exists, and the edit that creates it holds only part of it", e.path))
			return
		}
		e.repairs.add(repairExisting)
	}
	w.write(e)
}

func (w *workspace) extend(e *edit) {
	f := w.file(e.path)
	old := ""
	if f.latest != nil {
		old = f.latest.current()
	}
	if old != "" && !strings.HasSuffix(old, "\n") {
		old += lineEnding(old)
	}
	w.budget.spend(len(old) / 32)
	w.record(e, e.path)
	f.latest = &version{text: old + strings.ReplaceAll(e.content, "\n", lineEnding(old))}
}

// remove deletes a file, if it holds the lines that the diff shows.
func (w *workspace) remove(e *edit) {
	name := w.existingPath(e, e.path)
	f := w.file(name)
	if f.latest == nil {
		if !f.edited {
			w.fail(e, name, refuse(DoesNotApply, "%q cannot be deleted, as it does not exist", name))
		}
		return
	}
	for _, h := range e.hunks {
		if old := trimBlankLines(h.before()); len(old) > 0 && !w.document(f.latest).now().has(old) {
			w.fail(e, name, refuse(DoesNotApply, "the diff that deletes %q shows lines that are not in it", name))
			return
		}
	}
	w.record(e, name)
	f.latest, f.rewritten, f.refusal = nil, false, nil
}

// move renames or copies a file, if the edit says so, before its hunks apply.
func (w *workspace) move(e *edit) error {
	if e.from == "" || e.from == e.path {
		return nil
	}
	from, to := w.file(e.from), w.file(e.path)
	if e.headersDiffer && (from.latest == nil || to.latest != nil) {
		return nil // as from "diff worker.js.orig worker.js"
	}
	if e.headersDiffer && strings.HasPrefix(e.path, e.from+".") {
		e.path = e.from // as from "diff worker.js worker.js.new"
		return nil
	}
	if from.latest == nil && to.latest != nil && w.origins[e.path] == e.from {
		return nil // an earlier version of the diff moved it
	}
	if from.latest == nil {
		return refuse(DoesNotApply, "%q cannot be moved, as it does not exist", e.from)
	}
	if to.latest != nil {
		return refuse(DoesNotApply, "%q cannot be moved to %q, which exists", e.from, e.path)
	}
	text := from.latest.current()
	w.budget.spend(len(text) / 4)
	if !e.copied {
		w.record(e, e.from)
		from.latest, from.rewritten = nil, false
	}
	w.record(e, e.path)
	to.latest = &version{text: text}
	w.origins[e.path] = firstPath(w.origins[e.from], e.from)
	return nil
}

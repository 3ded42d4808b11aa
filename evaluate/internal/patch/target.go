package patch

import (
	"path"
	"slices"
	"strings"

	"killpoint/evaluate/internal/patch/cue"
)

// findTarget chooses the file for an edit with no header: its label, a file that the sentence
// above mentions and that it fits, the file of the edit before, or the main file.
func (c *chooser) findTarget(e *edit) error {
	for _, n := range e.names {
		name, err := cleanPath(n.path)
		if n.firm || e.action == create {
			e.path = name
			return err
		}
		if err == nil && c.fits(e, c.existingPath(e, name)) {
			e.path = name
			return nil
		}
	}
	switch {
	case e.action == create:
		e.path = c.previous
	case c.previous != "" && (!e.sketch || c.fits(e, c.previous)):
		e.path = c.previous
	case c.main != "" && c.fits(e, c.main):
		e.path = c.main
		e.repairs.add(repairUnnamed)
	default:
		e.path = c.onlyFit(e)
		e.repairs.add(repairUnnamed)
	}
	if e.path = firstPath(e.path, c.main, c.previous); e.path == "" {
		return refuse(Ambiguous, "an edit does not say which file it is for")
	}
	if f := c.file(e.path); e.action == create && f.latest != nil && !isWhole(outlineOf(e.path, e.content), c.outline(e.path, f.latest), hinted) {
		return refuse(Ambiguous, "a block that creates a file does not say which")
	}
	return nil
}

// fits reports whether a file holds, or held, the first lines that an edit looks for.
func (c *chooser) fits(e *edit, name string) bool {
	f := c.file(name)
	if f.latest == nil || len(e.hunks) == 0 {
		return false
	}
	old, doc := trimBlankLines(e.hunks[0].before()), c.document(f.latest)
	return len(old) == 0 || doc.now().has(old) || doc.originally().has(old)
}

func (c *chooser) onlyFit(e *edit) string {
	if len(e.hunks) == 0 {
		return ""
	}
	fitting := slices.DeleteFunc(c.filesLike(e.hunks[0].before()), func(name string) bool { return !c.fits(e, name) })
	if len(fitting) != 1 {
		return ""
	}
	return fitting[0]
}

// existingPath mends the path of an edit that needs its file to exist: "worker.js"
// or "project/src/worker.js" for "src/worker.js", when only one file can be meant.
func (w *workspace) existingPath(e *edit, name string) string {
	if f := w.file(name); f.latest != nil || f.edited {
		return name
	}
	if near := w.nearPath(name); near != "" {
		e.repairs.add(repairPath)
		return near
	}
	return name
}

func (w *workspace) nearPath(name string) string {
	if _, rest, _ := strings.Cut(name, "/"); strings.Contains(rest, "/") && w.inBase(rest) {
		return rest
	}
	var near []string
	for _, other := range w.index().byBaseName[path.Base(name)] {
		if w.budget.spend(1) && strings.HasSuffix(other, "/"+name) {
			near = append(near, other)
		}
	}
	if len(near) != 1 {
		return ""
	}
	return near[0]
}

func (w *workspace) modify(e *edit) error {
	if e.from != "" && e.from != e.path {
		if err := w.move(e); err != nil {
			return err
		}
	}
	w.modifyFile(e, w.existingPath(e, e.path))
	return nil
}

func (w *workspace) modifyFile(e *edit, name string) {
	f := w.file(name)
	hunks := slices.DeleteFunc(slices.Clone(e.hunks), func(h *hunk) bool { return !h.changesAnything() })
	if len(hunks) == 0 || f.refusal != nil && !f.refusalOfSketch {
		return
	}
	if added, ok := wholeAddition(hunks); ok && (f.latest == nil || w.startsOver(name, added)) {
		e.path, e.content = name, added
		w.create(e)
		return
	}
	if f.latest == nil {
		w.fail(e, name, refuse(DoesNotApply, "%q does not exist", name))
		return
	}
	if f.rewritten || f.edited && e.sketch {
		if hunks = slices.DeleteFunc(hunks, func(h *hunk) bool { return w.restates(f, e, h) }); len(hunks) == 0 {
			return
		}
	}
	err := w.applyHunks(e, name, hunks)
	switch {
	case err == nil:
		w.record(e, name)
	case e.sketch && f.rewritten && !cue.SaysCorrection(e.intro):
		e.inNote = true // it only illustrates the file
	default:
		w.fail(e, name, err)
	}
}

// startsOver reports whether lines that are all added are a new version of the file, not an addition to it.
func (w *workspace) startsOver(name, added string) bool {
	mine, old := outlineOf(name, added), w.outline(name, w.file(name).latest)
	return isWhole(mine, old, unnamed) || mine.hasHeader && mine.first == old.first
}

func (w *workspace) applyHunks(e *edit, name string, hunks []*hunk) error {
	f := w.file(name)
	for _, h := range hunks {
		if marker := findElisionInHunk(name, h); marker != "" {
			return refuse(Ambiguous, "in the edit to %q, %q stands in for code that is left out", name, marker)
		}
	}
	return w.document(f.latest).modify(e, name, hunks)
}

// wholeAddition recognises a diff that adds a file without saying /dev/null.
func wholeAddition(hunks []*hunk) (string, bool) {
	h := hunks[0]
	if len(hunks) > 1 || h.start > 1 || len(h.before()) > 0 {
		return "", false
	}
	if h.newLacksNewline {
		return strings.Join(h.after(), "\n"), true
	}
	return joinLines(h.after()), true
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
	return len(before) > 0 && f.base != nil && w.document(f.base).originally().has(before) && (e.sketch || f.rewritten) &&
		!cue.SaysCorrection(e.intro)
}

// move renames or copies a file before its hunks apply.
func (w *workspace) move(e *edit) error {
	from, to := w.file(e.from), w.file(e.path)
	if e.headersDiffer && (from.latest == nil || to.latest != nil) {
		return nil // as from "diff worker.js.orig worker.js"
	}
	if e.headersDiffer && strings.HasPrefix(e.path, e.from+".") {
		e.path = e.from // as from "diff worker.js worker.js.new"
		return nil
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

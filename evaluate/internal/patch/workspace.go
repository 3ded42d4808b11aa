package patch

import (
	"maps"
	"slices"
	"strings"

	"killpoint/packets"
)

// version is the text of a file as it was found or wholly written, with what has been worked out about it.
type version struct {
	text    string
	outline *outline
	doc     *document
	// squeezed is the text as quotations are compared with it.
	squeezed string
	// code holds the lines that are neither blank nor comments, and neighbours each consecutive pair of them.
	code       []string
	neighbours map[[2]string]bool
}

// file is one path's state as the edits go by.
type file struct {
	// base is nil for a new file, and latest for a file that does not exist now.
	base, latest *version
	// edited is set once the reply has changed the file, and rewritten once it has given all of it.
	edited, rewritten bool
	// fault is a refusal that a later version of the whole file would make void.
	// Any proper edit voids it if it came from a sketch.
	fault       error
	faultSketch bool
}

// workspace adds up a reply's edits in memory.
type workspace struct {
	base   tree
	main   string
	budget *budget
	files  map[string]*file
	// order lists the paths that the reply changed or tried to; previous is the latest.
	order    []string
	previous string
	// fragments are judged last, when it is known what else the reply did.
	fragments []fragment
	likeness  *likeness
	origins   map[string]string
	forms     []string
	repairs   repairLog
	// quoted and unplaced explain a reply that changes nothing.
	quoted, unplaced bool
}

func newWorkspace(base tree, main string) *workspace {
	return &workspace{base: base, main: main, budget: &budget{left: searchSteps}, files: map[string]*file{}, origins: map[string]string{}}
}

func (w *workspace) inBase(name string) bool {
	_, exists := w.base.read(name)
	return exists
}

func (w *workspace) hasFolder(name string) bool { return w.index().folders[name] }

func (w *workspace) file(name string) *file {
	f := w.files[name]
	if f == nil {
		f = &file{}
		if content, exists := w.base.read(name); exists {
			f.base = &version{text: string(content)}
			f.latest = f.base
		}
		w.files[name] = f
	}
	return f
}

func (w *workspace) document(v *version) *document {
	if v.doc == nil {
		w.budget.spend(len(v.text) / 4)
		v.doc = newDocument(v.text, w.budget)
	}
	return v.doc
}

func (v *version) current() string {
	if v.doc == nil || v.doc.sections == 0 {
		return v.text
	}
	return v.doc.String()
}

func (w *workspace) applyAll(edits []*edit) error {
	for _, e := range edits {
		err := w.apply(e)
		if w.budget.exhausted() {
			return refuse(TooLarge, "the edits need too much searching to place; send whole files instead")
		}
		if err != nil {
			return err
		}
		if len(w.order) > 10*MaxFiles {
			return refuse(TooLarge, "more than %d files are changed", MaxFiles)
		}
	}
	for _, name := range w.order {
		if err := w.files[name].fault; err != nil {
			return err
		}
	}
	return w.judgeFragments()
}

func (w *workspace) apply(e *edit) error {
	switch {
	case e.fault != nil:
		return e.fault
	case e.action == offer:
		return w.consider(e)
	case e.path == "":
		if err := w.findTarget(e); err != nil {
			return err
		}
	}
	switch e.action {
	case create:
		w.create(e)
	case write:
		w.overwrite(e)
	case extend:
		w.extend(e, e.path, e.content)
	case remove:
		w.remove(e)
	default:
		return w.modify(e)
	}
	return nil
}

// record notes that an edit took effect.
func (w *workspace) record(e *edit, name string) {
	f := w.track(name)
	f.edited = true
	if f.faultSketch && !e.sketch {
		f.fault, f.faultSketch = nil, false
	}
	if !slices.Contains(w.forms, e.form) {
		w.forms = append(w.forms, e.form)
	}
	w.repairs.add(name, e.repairs...)
}

func (w *workspace) track(name string) *file {
	f := w.file(name)
	if !f.edited && f.fault == nil {
		w.order = append(w.order, name)
	}
	w.previous = name
	return f
}

func (w *workspace) fail(e *edit, name string, err error) {
	if f := w.track(name); f.fault == nil || f.faultSketch {
		f.fault, f.faultSketch = err, e.sketch
	}
}

// write replaces a whole file, unless the content leaves part of it out.
func (w *workspace) write(e *edit, name, content string) {
	f := w.file(name)
	if marker := w.findElision(name, content, f.reference()); marker != "" {
		w.fail(e, name, refuse(Ambiguous, "in %q, %q stands in for code that is left out", name, marker))
		return
	}
	if hasConflictMarkers(name, content) {
		w.fail(e, name, refuse(Ambiguous, "the new %q has <<<<<<< markers in its code", name))
		return
	}
	if f.rewritten && f.latest != nil && f.latest.text != content || f.fault != nil && !f.faultSketch {
		e.repairs.add(repairDraft)
	}
	if f.base != nil && strings.HasSuffix(f.base.text, "\n") && e.form == formJSON && content != "" && !strings.HasSuffix(content, "\n") {
		content += "\n"
	}
	if f.base != nil && lineEnding(f.base.text) == "\r\n" && !strings.Contains(content, "\r\n") {
		content = strings.ReplaceAll(content, "\n", "\r\n")
	}
	w.record(e, name)
	f.latest, f.rewritten, f.fault, f.faultSketch = &version{text: content}, true, nil, false
}

func hasConflictMarkers(name, content string) bool {
	const marker = "\n<<<<<<< "
	return isProgram(familyOf(name)) && strings.Contains(content, marker) && strings.Contains(blankOut(content, familyOf(name)), marker)
}

// overwrite takes a heredoc or JSON at its word, unless it holds only a rewritten piece of a program.
func (w *workspace) overwrite(e *edit) {
	if f := w.file(e.path); f.base != nil && isProgram(familyOf(e.path)) {
		mine, old := outlineOf(e.path, e.content), w.outline(e.path, f.base)
		if !mine.hasHeader && (mine.redefines(old) || !mine.opensAtTop && mine.resembles(old)) && !isWhole(mine, old, saidWhole) {
			w.fail(e, e.path, refuse(Ambiguous, "the content given for %q is only part of it", e.path))
			return
		}
	}
	w.write(e, e.path, e.content)
}

// reference is the version that a whole file is measured against, or nil.
func (f *file) reference() *version {
	if f.base != nil {
		return f.base
	}
	return f.latest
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
	w.write(e, e.path, e.content)
}

func (w *workspace) extend(e *edit, name, content string) {
	f := w.file(name)
	old := ""
	if f.latest != nil {
		old = f.latest.current()
	}
	if old != "" && !strings.HasSuffix(old, "\n") {
		old += lineEnding(old)
	}
	w.budget.spend(len(old) / 32)
	w.record(e, name)
	f.latest = &version{text: old + strings.ReplaceAll(content, "\n", lineEnding(old))}
}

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
	f.latest, f.rewritten, f.fault = nil, false, nil
}

func (w *workspace) changes() []packets.Change {
	var changes []packets.Change
	for _, name := range slices.Sorted(maps.Keys(w.files)) {
		switch f := w.files[name]; {
		case !f.edited:
		case f.latest == nil:
			changes = append(changes, packets.Change{Path: name, Deleted: true})
		default:
			changes = append(changes, packets.Change{Path: name, Content: []byte(f.latest.current())})
		}
	}
	return changes
}

func (w *workspace) explainNoChange() error {
	switch {
	case len(w.order) > 0 || w.quoted:
		return refuse(NoPatch, "the reply only repeats the files as they are")
	case w.unplaced:
		return refuse(NoPatch, "no block of the reply has a path or is a complete version of a file")
	}
	return refuse(NoPatch, "the reply holds no file and no diff")
}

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
	// refusal is held back, since a later version of the whole file would make it void.
	// If it came from a diff with no headers, so would any later edit that is not such a diff.
	refusal         error
	refusalOfSketch bool
}

// workspace adds up a reply's edits in memory.
type workspace struct {
	base   tree
	budget *budget
	files  map[string]*file
	// order lists the paths that the reply changed or tried to; previous is the latest of them.
	order    []string
	previous string
	// baseIndex is built when it is first needed.
	baseIndex *baseIndex
	// origins gives the first path of each moved file.
	origins map[string]string
	forms   []string
	repairs repairLog
}

func newWorkspace(base tree) *workspace {
	return &workspace{base: base, budget: &budget{left: searchSteps}, files: map[string]*file{}, origins: map[string]string{}}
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

// checkFileCount stops a runaway reply early. It is generous, since a file may end as it began.
func (w *workspace) checkFileCount() error {
	if len(w.order) > 10*MaxFiles {
		return refuse(TooLarge, "more than %d files are changed", MaxFiles)
	}
	return nil
}

// pendingRefusal returns the first refusal that no later version of its file has made void.
func (w *workspace) pendingRefusal() error {
	for _, name := range w.order {
		if err := w.files[name].refusal; err != nil {
			return err
		}
	}
	return nil
}

// checkTargets refuses a path that may not be changed, such as a symbolic link.
func (w *workspace) checkTargets() error {
	for _, name := range w.order {
		if err := w.base.checkTarget(name); err != nil {
			return err
		}
	}
	return nil
}

// apply makes one edit whose meaning is settled. Most refusals are not returned, but held back with their file
// in case a later version of it follows.
func (w *workspace) apply(e *edit) error {
	switch e.action {
	case undecided:
		// The block was found to be no edit.
	case replace:
		w.write(e, e.path, e.content)
	case overwrite:
		w.overwrite(e)
	case create:
		w.create(e)
	case extend:
		w.extend(e)
	case remove:
		w.remove(e)
	case modify:
		return w.modify(e)
	}
	return nil
}

// chooser settles what each edit means. It looks at the files as the earlier edits left them, and changes none.
type chooser struct {
	*workspace
	// main is the file that a block with no name most likely is. It may be empty.
	main string
	// fragments wait until it is known what else the reply did.
	fragments []fragment
	// final caches each file as the edits left it, for comparing fragments with.
	final map[string]*version
	// sawQuotation and sawUnnamedCode explain a reply that changes nothing.
	sawQuotation, sawUnnamedCode bool
}

// settle gives an edit its action and its path, if it lacks them. A block that is no edit stays undecided.
func (c *chooser) settle(e *edit) error {
	switch {
	case e.refusal != nil:
		return e.refusal
	case e.action == undecided:
		return c.settleBlock(e)
	case e.path == "":
		return c.findTarget(e)
	}
	return nil
}

// reader reads one kind of block at the scanner's line, and reports whether there was one.
type reader func() (found bool, err error)

// split reads a whole answer. After an error, edits holds what was read so far.
func (s *scanner) split() error {
	if err := s.scan(); err != nil || len(s.edits) > 0 {
		return err
	}
	return s.readBareSource()
}

// formReaders recognise the forms that have a syntax of their own. A fenced block in none of them may be a whole file.
func (s *scanner) formReaders() []reader {
	return []reader{s.readEnvelope, s.readSearchReplace, s.readDiff, s.readHeredoc, s.readBareJSON}
}

func (b *budget) check() error {
	if b.exhausted() {
		return refuse(TooLarge, "the edits need too much searching to place; send whole files instead")
	}
	return nil
}

// record notes that an edit took effect.
func (w *workspace) record(e *edit, name string) {
	f := w.track(name)
	f.edited = true
	if f.refusalOfSketch && !e.sketch {
		f.refusal, f.refusalOfSketch = nil, false
	}
	if !slices.Contains(w.forms, e.form) {
		w.forms = append(w.forms, e.form)
	}
	w.repairs.add(name, e.repairs...)
}

func (w *workspace) track(name string) *file {
	f := w.file(name)
	if !f.edited && f.refusal == nil {
		w.order = append(w.order, name)
	}
	w.previous = name
	return f
}

func (w *workspace) fail(e *edit, name string, err error) {
	if f := w.track(name); f.refusal == nil || f.refusalOfSketch {
		f.refusal, f.refusalOfSketch = err, e.sketch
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
	if f.rewritten && f.latest != nil && f.latest.text != content || f.refusal != nil && !f.refusalOfSketch {
		e.repairs.add(repairSuperseded)
	}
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

func (c *chooser) explainNoChange() error {
	switch {
	case len(c.order) > 0 || c.sawQuotation:
		return refuse(NoPatch, "the reply only repeats the files as they are")
	case c.sawUnnamedCode:
		return refuse(NoPatch, "no block of the reply has a path or is a complete version of a file")
	}
	return refuse(NoPatch, "the reply holds no file and no diff")
}

package patch

import (
	"slices"
	"sync"

	"killpoint/packets"
)

// workspace adds up a reply's edits in memory.
type workspace struct {
	base   tree
	budget *budget
	files  map[string]*file
	// order lists the paths that the reply changed or tried to; previous is the latest of them.
	order    []string
	previous string
	// index and byLine are built when they are first needed.
	index  func() baseIndex
	byLine func() map[string][]string
	// origins gives the first path of each moved file.
	origins map[string]string
	forms   []string
	repairs repairLog
	leftOut []string
	transport
}

func newWorkspace(base tree) *workspace {
	return &workspace{
		base: base, budget: &budget{left: searchSteps}, files: map[string]*file{}, origins: map[string]string{},
		repairs: repairLog{files: map[repair][]string{}},
		index:   sync.OnceValue(func() baseIndex { return indexNames(base) }),
		byLine:  sync.OnceValue(func() map[string][]string { return indexLines(base) }),
	}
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

// reference is the version that a whole file is measured against, or nil.
func (f *file) reference() *version {
	if f.base != nil {
		return f.base
	}
	return f.latest
}

// version is the text of a file as it was found or as the reply wrote all of it. The other fields are caches,
// except that doc also holds the hunks that were applied since.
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

// current returns the text with its hunks applied.
func (v *version) current() string {
	if v.doc == nil || v.doc.sections == 0 {
		return v.text
	}
	return v.doc.String()
}

// apply makes one edit whose meaning is settled. Most refusals are not returned, but held back with their file
// in case a later version of it follows.
func (w *workspace) apply(e *edit) error {
	switch e.action {
	case undecided:
		// The block was found to be no edit.
	case replace:
		w.write(e)
	case overwrite:
		w.overwrite(e)
	case create:
		w.settleNewEndings(e)
		w.create(e)
	case extend:
		w.extend(e)
	case remove:
		w.remove(e)
	case leaveOut:
		w.leaveOut(e)
	case modify:
		if err := w.move(e); err != nil {
			return err
		}
		w.modify(e)
	}
	return nil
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

// track notes that the reply changed a file, or tried to.
func (w *workspace) track(name string) *file {
	f := w.file(name)
	if !f.edited && f.refusal == nil {
		w.order = append(w.order, name)
	}
	w.previous = name
	return f
}

// fail holds a refusal back with its file. The first counts, unless it came from a diff with no headers.
func (w *workspace) fail(e *edit, name string, err error) {
	if f := w.track(name); f.refusal == nil || f.refusalOfSketch {
		f.refusal, f.refusalOfSketch = err, e.sketch
	}
}

func (w *workspace) changes() []packets.Change {
	var changes []packets.Change
	for _, name := range w.order {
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

func (w *workspace) outline(file string, v *version) *outline {
	if v.outline == nil {
		w.budget.spend(len(v.text))
		v.outline = outlineOf(file, v.text)
	}
	return v.outline
}

// budget bounds the searching for one reply, so that no input can make it take long.
// An ordinary edit spends about as many steps as it has lines.
type budget struct{ left int }

const searchSteps = 40_000_000

// spend reports whether any steps are left afterwards.
func (b *budget) spend(steps int) bool {
	b.left -= steps
	return b.left > 0
}

func (b *budget) check() error {
	if b.left <= 0 {
		return refuse(TooLarge, "the edits need too much searching to place; send whole files instead")
	}
	return nil
}

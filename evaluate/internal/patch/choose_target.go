package patch

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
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
	case e.action == create, c.previous != "" && (!e.sketch || c.fits(e, c.previous)):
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

// onlyFit returns the one file that holds the lines that an edit looks for, or "".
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

// meantPath reads "worker.js" as "src/worker.js" when the block is a version or a part of that file.
func (c *chooser) meantPath(block *candidate, file string) string {
	near := c.nearPath(file)
	mayBeNewFolder := len(near) < len(file) && !hasAnyPrefix(file, "repo/", "a/", "b/")
	if near == "" || mayBeNewFolder || !block.outlineAs(near).resembles(c.outline(near, c.file(near).base)) {
		return file
	}
	block.repairs.add(repairPath)
	return near
}

// existingPath mends the path of an edit that needs its file to exist: "worker.js"
// or "project/src/worker.js" for "src/worker.js", when only one file can be meant.
func (w *workspace) existingPath(e *edit, name string) string {
	if near := w.nearPath(name); near != "" {
		e.repairs.add(repairPath)
		return near
	}
	return name
}

// nearPath returns the one existing file whose path has more or fewer leading folders than name, or "".
// A name that is a file's, or was until the reply removed it, needs no mending.
func (w *workspace) nearPath(name string) string {
	if f := w.file(name); f.latest != nil || f.edited {
		return ""
	}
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

// Bounds on the search for the file that an unnamed block belongs to.
const (
	maxIndexedFile  = 256 << 10
	maxIndexedBytes = 16 << 20
	maxFilesPerLine = 8
	maxLookalikes   = 4
)

// baseIndex indexes the original files, for replies that name one inexactly or not at all.
type baseIndex struct {
	folders    map[string]bool
	byBaseName map[string][]string
}

func indexNames(base tree) baseIndex {
	index := baseIndex{folders: map[string]bool{}, byBaseName: map[string][]string{}}
	for _, name := range base.names() {
		index.byBaseName[path.Base(name)] = append(index.byBaseName[path.Base(name)], name)
		for folder := path.Dir(name); !index.folders[folder]; folder = path.Dir(folder) {
			index.folders[folder] = true
		}
	}
	return index
}

// indexLines lists, for each line, the original files that hold it.
func indexLines(base tree) map[string][]string {
	byLine := map[string][]string{}
	total := 0
	for _, name := range base.names() {
		if family := familyOf(name); family == "" || family == "text" || total > maxIndexedBytes {
			continue
		}
		content, _ := base.read(name)
		if len(content) > maxIndexedFile {
			continue
		}
		total += len(content)
		for key := range lineSet(string(content)) {
			if len(byLine[key]) < maxFilesPerLine {
				byLine[key] = append(byLine[key], name)
			}
		}
	}
	return byLine
}

// filesLike returns the few files that share the most lines with a block, best first.
func (w *workspace) filesLike(lines []string) []string {
	shared := map[string]int{}
	for key := range lineSet(joinLines(lines)) {
		for _, name := range w.byLine()[key] {
			shared[name]++
		}
	}
	names := slices.SortedFunc(maps.Keys(shared), func(a, b string) int {
		return cmp.Or(cmp.Compare(shared[b], shared[a]), cmp.Compare(a, b))
	})
	return names[:min(len(names), maxLookalikes)]
}

package patch

import (
	"cmp"
	"maps"
	"path"
	"slices"
)

// Bounds on the search for the file that an unnamed block belongs to.
const (
	maxIndexedFile  = 256 << 10
	maxIndexedBytes = 16 << 20
	maxFilesPerLine = 8
	maxLookalikes   = 4
)

// baseIndex indexes the original files, for replies that name one inexactly or not at all.
type baseIndex struct {
	names      []string
	folders    map[string]bool
	byBaseName map[string][]string
	byLine     map[string][]string
}

func (w *workspace) index() *baseIndex {
	if w.baseIndex == nil {
		w.baseIndex = &baseIndex{names: w.base.names(), folders: map[string]bool{}, byBaseName: map[string][]string{}}
		for _, name := range w.baseIndex.names {
			w.baseIndex.byBaseName[path.Base(name)] = append(w.baseIndex.byBaseName[path.Base(name)], name)
			for folder := path.Dir(name); !w.baseIndex.folders[folder]; folder = path.Dir(folder) {
				w.baseIndex.folders[folder] = true
			}
		}
	}
	return w.baseIndex
}

func (l *baseIndex) readLines(base tree) {
	l.byLine = map[string][]string{}
	total := 0
	for _, name := range l.names {
		if family := familyOf(name); family == "" || family == "text" || total > maxIndexedBytes {
			continue
		}
		content, _ := base.read(name)
		if len(content) > maxIndexedFile {
			continue
		}
		total += len(content)
		for key := range lineSet(string(content)) {
			if len(l.byLine[key]) < maxFilesPerLine {
				l.byLine[key] = append(l.byLine[key], name)
			}
		}
	}
}

// filesLike returns the few files that share the most lines with a block, best first.
func (w *workspace) filesLike(lines []string) []string {
	index := w.index()
	if index.byLine == nil {
		index.readLines(w.base)
	}
	shared := map[string]int{}
	for key := range lineSet(joinLines(lines)) {
		for _, name := range index.byLine[key] {
			shared[name]++
		}
	}
	names := slices.SortedFunc(maps.Keys(shared), func(a, b string) int {
		return cmp.Or(cmp.Compare(shared[b], shared[a]), cmp.Compare(a, b))
	})
	return names[:min(len(names), maxLookalikes)]
}

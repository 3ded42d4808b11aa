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

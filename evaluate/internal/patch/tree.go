package patch

import (
	"maps"
	"slices"
)

// tree is the files that a reply was written against.
type tree interface {
	read(name string) (content []byte, exists bool)
	// names lists the files that a reply might mean without naming them exactly.
	names() []string
	// checkTarget says why a clean path cannot be changed, if it cannot.
	checkTarget(name string) error
}

type memoryTree map[string][]byte

func (t memoryTree) read(name string) ([]byte, bool) {
	content, ok := t[name]
	return content, ok
}

func (t memoryTree) names() []string { return slices.Sorted(maps.Keys(t)) }

func (memoryTree) checkTarget(string) error { return nil }

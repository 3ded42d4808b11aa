package disk

import (
	"math"
	"slices"
	"strings"
)

type kind uint8

const (
	file kind = iota
	folder
	symlink
)

// String is the protocol's word for the kind.
func (k kind) String() string { return [...]string{"file", "directory", "symlink"}[k] }

// The owner's permission bits.
const (
	mayRead   = 0o400
	mayWrite  = 0o200
	maySearch = 0o100
)

// A node is an inode. Once on a disk it never changes: a changed copy takes its place.
type node struct {
	ino   uint64
	kind  kind
	mode  uint32
	links int // how many names it has

	mtime, ctime, birthtime float64 // Unix ms

	data     blob    // a file's bytes
	unsynced *writes // nil if those are durable
	entries  []entry // a folder's names, sorted
	target   string  // a symlink's

	hash, timesHash uint64
}

type entry struct {
	name      string
	ino, hash uint64
}

func (n *node) rehash() {
	content := n.data.hash + hashString(n.target)
	for _, e := range n.entries {
		content += e.hash
	}
	var unsynced uint64
	if n.unsynced != nil {
		unsynced = n.unsynced.hash
	}
	n.hash = mix(n.ino, uint64(n.kind), uint64(n.mode), uint64(n.links), content, unsynced)
	n.timesHash = mix(n.ino, math.Float64bits(n.mtime), math.Float64bits(n.ctime), math.Float64bits(n.birthtime))
}

func (n *node) allows(bits uint32) bool { return n.mode&bits == bits }

func (n *node) entryIndex(name string) (int, bool) {
	return slices.BinarySearchFunc(n.entries, name, func(e entry, name string) int { return strings.Compare(e.name, name) })
}

// withEntry returns a copy of a folder in which name stands for ino, or for nothing if that is 0.
func (n *node) withEntry(name string, ino uint64) node {
	i, found := n.entryIndex(name)
	rest := n.entries[i:]
	if found {
		rest = rest[1:]
	}
	var added []entry
	if ino != 0 {
		added = []entry{{name, ino, mix(hashString(name), ino)}}
	}
	next := *n
	next.entries = slices.Concat(n.entries[:i], added, rest)
	return next
}

// Package disk models a program's data folder: an immutable tree of inodes that answers file
// operations as Linux does, and knows what a power cut could leave of it.
//
// There is one user, who is not root and owns everything. Access times, extended attributes, locks
// and special files are left out.
package disk

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// Root is the absolute path of the data folder.
const Root = "/tmp"

const rootIno = 1

// Disk is one state of the data folder. It never changes, and shares what it can with the state
// that it came from, so it is cheap to keep and safe for concurrent use.
type Disk struct {
	powerCuts bool
	// nodes is sorted by ino. It includes files with no name that are open, or that a power cut
	// could bring back.
	nodes       []*node
	descriptors []descriptor // sorted by process, then fd
	unsynced    []nameChange // oldest first

	// The hashes are sums, so that the order in which their parts came makes no difference.
	treeHash, timesHash, descriptorsHash uint64
}

// New returns an empty data folder. Without powerCuts everything is durable at once.
func New(powerCuts bool) *Disk {
	t := &transaction{Disk: Disk{powerCuts: powerCuts}}
	t.put(node{ino: rootIno, kind: folder, mode: 0o1777, links: 1})
	return t.commit()
}

// With returns the disk with a durable file, or a folder if name ends in "/", and its parents.
// The name is relative to Root. Whatever is in the way is replaced.
func (d *Disk) With(name string, content []byte, now int64) *Disk {
	t := d.begin(0, now)
	t.powerCuts = false
	parts := components(path.Clean("/" + name))
	dir := uint64(rootIno)
	for i, part := range parts {
		isFile := i == len(parts)-1 && !strings.HasSuffix(name, "/")
		n := t.child(t.node(dir), part)
		if n != nil && (isFile || n.kind != folder) {
			t.removeAll(dir, part)
			n = nil
		}
		switch {
		case isFile:
			t.create(dir, part, node{kind: file, mode: 0o644, data: blob{}.write(0, content)})
		case n == nil:
			dir = t.create(dir, part, node{kind: folder, mode: 0o755}).ino
		default:
			dir = n.ino
		}
	}
	t.powerCuts = d.powerCuts
	t.collect()
	return t.commit()
}

// removeAll unlinks a name and everything below it.
func (t *transaction) removeAll(dir uint64, name string) {
	n := t.child(t.node(dir), name)
	for _, e := range n.entries {
		t.removeAll(n.ino, e.name)
	}
	t.changeNames(edit{slot: slot{dir, name}, before: n.ino})
}

// File returns the bytes of a regular file, by its path relative to Root. It follows no symlinks.
func (d *Disk) File(name string) ([]byte, bool) {
	n := d.node(rootIno)
	for _, part := range components(name) {
		if n = d.child(n, part); n == nil {
			return nil, false
		}
	}
	if n.kind != file {
		return nil, false
	}
	return n.data.read(0, n.data.size), true
}

// Names returns every path relative to Root, sorted. Those of folders end in "/".
func (d *Disk) Names() []string {
	return slices.Sorted(maps.Keys(d.paths()))
}

// Keeps reports whether every path of an earlier disk still stands for the same node, with the same bytes.
func (d *Disk) Keeps(earlier *Disk) bool {
	now := d.paths()
	for name, was := range earlier.paths() {
		if is := now[name]; is == nil || is.ino != was.ino || is.data.hash != was.data.hash {
			return false
		}
	}
	return true
}

// paths returns what each of Names stands for.
func (d *Disk) paths() map[string]*node {
	found := map[string]*node{}
	var visit func(prefix string, dir *node)
	visit = func(prefix string, dir *node) {
		for _, e := range dir.entries {
			n, name := d.node(e.ino), prefix+e.name
			if n.kind == folder {
				name += "/"
				visit(name, n)
			}
			found[name] = n
		}
	}
	visit("", d.node(rootIno))
	return found
}

// Hash covers the tree, its times, the descriptors and the unsynced changes. It is the same on
// every machine, and for every order of operations that leaves the same disk.
func (d *Disk) Hash() uint64 { return mix(d.HashWithoutTimes(), d.timesHash) }

// HashWithoutTimes is like Hash, but blind to file times.
func (d *Disk) HashWithoutTimes() uint64 { return mix(d.treeHash, d.descriptorsHash) }

func (d *Disk) nodeIndex(ino uint64) (int, bool) {
	return slices.BinarySearchFunc(d.nodes, ino, func(n *node, ino uint64) int { return cmp.Compare(n.ino, ino) })
}

func (d *Disk) node(ino uint64) *node {
	if i, ok := d.nodeIndex(ino); ok {
		return d.nodes[i]
	}
	return nil
}

func (d *Disk) child(dir *node, name string) *node {
	if i, ok := dir.entryIndex(name); ok {
		return d.node(dir.entries[i].ino)
	}
	return nil
}

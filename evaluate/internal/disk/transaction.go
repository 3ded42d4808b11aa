package disk

import (
	"errors"
	"slices"
)

const (
	maxBytes = 4 << 20
	maxFiles = 2000
)

var (
	errTooLarge = errors.New("filled its data folder with over 4 MiB")
	errTooMany  = errors.New("filled its data folder with over 2000 files")
)

// A transaction is the next state of a disk while it is being made.
type transaction struct {
	Disk
	process   int
	now       float64
	ownsNodes bool // whether nodes is a copy that no disk shares
}

func (d *Disk) begin(process int, now int64) *transaction {
	return &transaction{Disk: *d, process: process, now: float64(now)}
}

func (t *transaction) commit() *Disk {
	d := t.Disk
	t.ownsNodes = false
	return &d
}

func (t *transaction) ownNodes() {
	if !t.ownsNodes {
		t.nodes, t.ownsNodes = append(make([]*node, 0, len(t.nodes)+1), t.nodes...), true
	}
}

// put adds a node, or replaces the one with its number.
func (t *transaction) put(n node) {
	t.ownNodes()
	n.rehash()
	t.treeHash += n.hash
	t.timesHash += n.timesHash
	i, found := t.nodeIndex(n.ino)
	if !found {
		t.nodes = slices.Insert(t.nodes, i, &n)
		return
	}
	t.treeHash -= t.nodes[i].hash
	t.timesHash -= t.nodes[i].timesHash
	t.nodes[i] = &n
}

// create gives a new node its first name.
//
// Its number comes from that name and not from a counter, so that the order in which
// files are made does not matter. As on ext4, a number that has been freed can be used again.
func (t *transaction) create(dir uint64, name string, n node) *node {
	n.ino = rootIno + 1 + mix(dir, hashString(name))>>33
	for t.node(n.ino) != nil {
		n.ino++
	}
	n.mtime, n.birthtime = t.now, t.now
	t.put(n)
	t.changeNames(edit{slot: slot{dir, name}, after: n.ino})
	return t.node(n.ino)
}

// changeNames makes edits that happen together or not at all.
func (t *transaction) changeNames(edits ...edit) {
	for _, e := range edits {
		dir := t.node(e.dir).withEntry(e.name, e.after)
		dir.mtime, dir.ctime = t.now, t.now
		t.put(dir)
		t.addLinks(e.before, -1)
		t.addLinks(e.after, 1)
	}
	t.noteNameChange(edits)
}

func (t *transaction) addLinks(ino uint64, count int) {
	if ino != 0 {
		n := *t.node(ino)
		n.links += count
		n.ctime = t.now
		t.put(n)
	}
}

// collect drops the nodes that nothing can reach any more.
func (t *transaction) collect() {
	for i := len(t.nodes) - 1; i >= 0; i-- {
		if n := t.nodes[i]; n.links == 0 && !t.isOpen(n.ino) && !t.isInUnsyncedChange(n.ino) {
			t.ownNodes()
			t.treeHash -= n.hash
			t.timesHash -= n.timesHash
			t.nodes = slices.Delete(t.nodes, i, i+1)
		}
	}
}

// makeRoom checks that so many more names and bytes fit. A file with no name counts while it is open.
func (t *transaction) makeRoom(files int, bytes int64) error {
	for _, n := range t.nodes {
		if n.ino != rootIno && (n.links > 0 || t.isOpen(n.ino)) {
			files += max(n.links, 1)
			bytes += n.data.size
		}
	}
	switch {
	case files > maxFiles:
		return errTooMany
	case bytes > maxBytes:
		return errTooLarge
	}
	return nil
}

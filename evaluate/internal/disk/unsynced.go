package disk

import "slices"

// maxUnsynced bounds the name changes of a disk, and the writes of a file, that are not yet durable.
// Past it the oldest is written back, as a kernel is free to do, so no impossible state comes of it.
const maxUnsynced = 256

// A write changes a file's bytes. One with no bytes sets the size.
type write struct {
	at    int64
	bytes []byte
}

func (w write) applyTo(b blob) blob {
	if w.bytes == nil {
		return b.resize(w.at)
	}
	return b.write(w.at, w.bytes)
}

// writes is what has happened to a file since it was last synced.
type writes struct {
	durable blob
	list    []write
	hash    uint64
}

// then returns one more write, made to a file that held current. The receiver may be nil.
func (ws *writes) then(current blob, w write) *writes {
	next := writes{durable: current, hash: current.hash}
	if ws != nil {
		next = *ws
	}
	if len(next.list) == maxUnsynced {
		next.durable, next.list = next.list[0].applyTo(next.durable), next.list[1:]
	}
	next.list = slices.Concat(next.list, []write{w})
	next.hash = mix(next.hash, uint64(w.at), hashBytes(w.bytes))
	return &next
}

// A slot is one name in one folder.
type slot struct {
	dir  uint64
	name string
}

// An edit changes which node a slot holds. Zero is none.
type edit struct {
	slot
	before, after uint64
}

// A nameChange survives a power cut whole or not at all. That of a rename has two edits.
type nameChange struct {
	edits []edit
	hash  uint64
}

func (c nameChange) touches(s slot) bool {
	return slices.ContainsFunc(c.edits, func(e edit) bool { return e.slot == s })
}

func (t *transaction) noteNameChange(edits []edit) {
	if !t.powerCuts {
		return
	}
	t.unsynced = slices.Clip(t.unsynced)
	t.appendNameChange(edits)
	if len(t.unsynced) > maxUnsynced {
		t.makeDurable(func(i int) bool { return i == 0 })
	}
}

// appendNameChange hashes each edit with the number of earlier edits to the same name, and not with its place
// in the list, so that the order of changes to different names does not matter.
func (t *transaction) appendNameChange(edits []edit) {
	c := nameChange{edits: edits}
	for _, e := range edits {
		var turn uint64
		for _, earlier := range t.unsynced {
			if earlier.touches(e.slot) {
				turn++
			}
		}
		c.hash = mix(c.hash, e.dir, hashString(e.name), e.before, e.after, turn)
	}
	t.unsynced = append(t.unsynced, c)
	t.treeHash += c.hash
}

// syncFolder makes a folder's names durable. A rename between two folders is atomic, so a sync of
// either is enough for it.
func (t *transaction) syncFolder(dir uint64) {
	t.makeDurable(func(i int) bool {
		return slices.ContainsFunc(t.unsynced[i].edits, func(e edit) bool { return e.dir == dir })
	})
	// What happened inside a folder that is gone for good no longer matters.
	for more := true; more; {
		more = t.makeDurable(func(i int) bool {
			return !slices.ContainsFunc(t.unsynced[i].edits, func(e edit) bool { return t.mayComeBack(e.dir) })
		})
	}
}

// makeDurable takes the chosen changes off the list, with the earlier changes to the same names,
// which they build on. It reports whether there were any.
func (t *transaction) makeDurable(chosen func(index int) bool) bool {
	var settled []slot
	var left []nameChange
	for i, c := range slices.Backward(t.unsynced) {
		if !chosen(i) && !slices.ContainsFunc(settled, c.touches) {
			left = append(left, c)
			continue
		}
		for _, e := range c.edits {
			settled = append(settled, e.slot)
		}
	}
	if settled == nil {
		return false
	}
	t.forgetNameChanges()
	for _, c := range slices.Backward(left) {
		t.appendNameChange(c.edits)
	}
	t.collect()
	return true
}

func (t *transaction) forgetNameChanges() {
	for _, c := range t.unsynced {
		t.treeHash -= c.hash
	}
	t.unsynced = nil
}

// mayComeBack is whether a node has a name, or could have one after a power cut.
func (d *Disk) mayComeBack(ino uint64) bool {
	return d.node(ino).links > 0 || d.hasUnsyncedEdit(func(e edit) bool { return e.before == ino || e.after == ino })
}

func (d *Disk) isInUnsyncedChange(ino uint64) bool {
	return d.hasUnsyncedEdit(func(e edit) bool { return e.dir == ino || e.before == ino || e.after == ino })
}

func (d *Disk) hasUnsyncedEdit(matches func(edit) bool) bool {
	return slices.ContainsFunc(d.unsynced, func(c nameChange) bool { return slices.ContainsFunc(c.edits, matches) })
}

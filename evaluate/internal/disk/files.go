package disk

const umask = 0o022

// opened is the timeline's word for what an open did.
type opened string

func (t *transaction) open(op *Op) (any, error) {
	creates := op.flags.has(flagCreate)
	if creates && op.flags.has(flagDirectory) {
		return nil, einval
	}
	if from, to := t.descriptorsOf(t.process); to-from >= maxDescriptors {
		return nil, emfile
	}
	follow := !op.flags.has(flagNoFollow)
	var p place
	var err error
	if creates {
		p, err = t.resolveToCreate(op.path, follow && !op.flags.has(flagExclusive))
	} else {
		p, err = t.find(op.path, follow)
	}
	if err != nil {
		return nil, err
	}

	action := opened("open")
	if p.node == nil {
		if err := t.mayAdd(p); err != nil {
			return nil, err
		}
		action, p.node = "create", t.create(p.dir().ino, p.name, node{kind: file, mode: op.mode & 0o7777 &^ umask})
	} else if err := mayOpen(p.node, op.flags); err != nil {
		return nil, err
	} else if op.flags.has(flagTruncate) {
		action = "truncate"
		t.changeBytes(p.node, write{at: 0})
	}

	// After a disk fault, a process may believe that an open failed which took effect, and so use its number again.
	_, reused := t.descriptorIndex(t.process, op.fd)
	t.putDescriptor(descriptor{
		process: t.process, fd: op.fd, ino: p.node.ino, name: relative(op.path),
		flags: op.flags & (flagRead | flagWrite | flagAppend),
	})
	if reused {
		t.collect()
	}
	return action, nil
}

// resolveToCreate resolves the path of a file. Linux refuses a slash after the last name before it
// looks at what has that name.
func (t *transaction) resolveToCreate(name string, follow bool) (place, error) {
	p, err := t.resolve(name, follow && name[len(name)-1] != '/')
	if err == nil && p.slash && p.isEntry() {
		return p, eisdir
	}
	return p, err
}

func mayOpen(n *node, f flags) error {
	writes := f.has(flagWrite | flagTruncate)
	switch {
	case f.has(flagCreate) && f.has(flagExclusive):
		return eexist
	case n.kind != folder && f.has(flagDirectory):
		return enotdir
	case n.kind == symlink:
		return eloop
	case n.kind == folder && (writes || f.has(flagCreate|flagFile)):
		return eisdir
	case writes && !n.allows(mayWrite), f.has(flagRead) && !n.allows(mayRead):
		return eacces
	}
	return nil
}

func (t *transaction) close(op *Op) (any, error) {
	i, found := t.descriptorIndex(t.process, op.fd)
	if !found {
		return nil, ebadf
	}
	unlinked := t.node(t.descriptors[i].ino).links == 0
	t.replaceDescriptors(i, i+1)
	if unlinked {
		t.collect()
	}
	return nil, nil
}

func (t *transaction) read(op *Op) (any, error) {
	f, err := t.descriptor(t.process, op.fd)
	if err != nil || !f.flags.has(flagRead) {
		return nil, ebadf
	}
	n := t.node(f.ino)
	if n.kind == folder {
		return nil, eisdir
	}
	length := op.length
	if length < 0 {
		length = n.data.size
	}
	if op.position >= 0 {
		return n.data.read(op.position, length), nil
	}
	bytes := n.data.read(f.position, length)
	f.position += int64(len(bytes))
	t.putDescriptor(f)
	return bytes, nil
}

func (t *transaction) write(op *Op) (any, error) {
	f, err := t.descriptor(t.process, op.fd)
	if err != nil || !f.flags.has(flagWrite) {
		return nil, ebadf
	}
	if len(op.bytes) == 0 {
		return 0, nil
	}
	n, at := t.node(f.ino), op.position
	if f.flags.has(flagAppend) {
		at = n.data.size // On Linux even a write with a position appends.
	} else if at < 0 {
		at = f.position
	}
	end := at + int64(len(op.bytes))
	if err := t.makeRoom(0, max(0, end-n.data.size)); err != nil {
		return nil, err
	}
	t.changeBytes(n, write{at, op.bytes})
	if op.position < 0 {
		f.position = end
		t.putDescriptor(f)
	}
	return len(op.bytes), nil
}

func (t *transaction) truncate(op *Op) (any, error) {
	f, err := t.descriptor(t.process, op.fd)
	if err != nil {
		return nil, err
	}
	if !f.flags.has(flagWrite) {
		return nil, einval
	}
	n := t.node(f.ino)
	if err := t.makeRoom(0, op.length-n.data.size); err != nil {
		return nil, err
	}
	t.changeBytes(n, write{at: op.length})
	return nil, nil
}

func (t *transaction) changeBytes(old *node, w write) {
	n := *old
	n.data = w.applyTo(old.data)
	n.mtime, n.ctime = t.now, t.now
	if t.powerCuts && n.data.hash != old.data.hash {
		n.unsynced = old.unsynced.then(old.data, w)
	}
	t.put(n)
}

func (t *transaction) sync(op *Op) (any, error) {
	f, err := t.descriptor(t.process, op.fd)
	if err != nil {
		return nil, err
	}
	if n := *t.node(f.ino); n.kind == folder {
		t.syncFolder(n.ino)
	} else if n.unsynced != nil {
		n.unsynced = nil
		t.put(n)
	}
	return nil, nil
}

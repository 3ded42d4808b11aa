package disk

// subject returns the node of an op that takes a path or a descriptor.
func (t *transaction) subject(op *Op) (*node, error) {
	if op.path != "" {
		p, err := t.find(op.path, op.follow)
		return p.node, err
	}
	f, err := t.descriptor(t.process, op.fd)
	return t.node(f.ino), err
}

type stats struct {
	Kind      string  `json:"kind"`
	Mode      uint32  `json:"mode"`
	Ino       uint64  `json:"ino"`
	Nlink     int     `json:"nlink"`
	Size      int64   `json:"size"`
	Mtime     float64 `json:"mtimeMs"`
	Ctime     float64 `json:"ctimeMs"`
	Birthtime float64 `json:"birthtimeMs"`
}

func (t *transaction) stat(op *Op) (any, error) {
	n, err := t.subject(op)
	if err != nil {
		return nil, err
	}
	s := stats{n.kind.String(), n.mode, n.ino, n.links, n.data.size + int64(len(n.target)), n.mtime, n.ctime, n.birthtime}
	if n.kind == folder {
		s.Size = 4096
		s.Nlink *= 2 // its name and its "."
		for _, e := range n.entries {
			if t.node(e.ino).kind == folder {
				s.Nlink++
			}
		}
	}
	return s, nil
}

type dirent struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
}

func (t *transaction) readdir(op *Op) (any, error) {
	n, err := t.subject(op)
	if err != nil {
		return nil, err
	}
	if err := mayOpen(n, flagRead|flagDirectory); err != nil {
		return nil, err
	}
	list := make([]dirent, len(n.entries))
	for i, e := range n.entries {
		list[i] = dirent{e.name, t.node(e.ino).kind.String()}
	}
	return list, nil
}

func (t *transaction) readlink(op *Op) (any, error) {
	p, err := t.find(op.path, false)
	if err != nil {
		return nil, err
	}
	if p.node.kind != symlink {
		return nil, einval
	}
	return p.node.target, nil
}

func (t *transaction) realpath(op *Op) (any, error) {
	p, err := t.find(op.path, true)
	return p.path(), err
}

func (t *transaction) chmod(op *Op) (any, error) {
	return nil, t.changeMetadata(op, func(n *node) { n.mode = op.mode & 0o7777 })
}

func (t *transaction) utimes(op *Op) (any, error) {
	return nil, t.changeMetadata(op, func(n *node) { n.mtime = op.mtime })
}

func (t *transaction) changeMetadata(op *Op, change func(*node)) error {
	old, err := t.subject(op)
	if err != nil {
		return err
	}
	n := *old
	change(&n)
	n.ctime = t.now
	t.put(n)
	return nil
}

package disk

import "path"

// mayAdd checks that a new name is allowed in its folder, and fits.
func (t *transaction) mayAdd(p place) error {
	if !p.dir().allows(mayWrite) {
		return eacces
	}
	return t.makeRoom(1, 0)
}

// vacancy resolves the path of something that is about to be made.
func (t *transaction) vacancy(name string, forFolder bool) (place, error) {
	p, err := t.resolve(name, false)
	switch {
	case err != nil:
		return p, err
	case p.node != nil:
		return p, eexist
	case p.slash && !forFolder:
		return p, enoent
	}
	return p, t.mayAdd(p)
}

func (t *transaction) mkdir(op *Op) (any, error) {
	p, err := t.vacancy(op.path, true)
	if err == nil {
		t.create(p.dir().ino, p.name, node{kind: folder, mode: op.mode & 0o1777 &^ umask})
	}
	return nil, err
}

func (t *transaction) symlink(op *Op) (any, error) {
	if op.source == "" {
		return nil, enoent
	}
	if len(op.source) > maxPath {
		return nil, enametoolong
	}
	p, err := t.vacancy(op.path, false)
	if err != nil {
		return nil, err
	}
	leadsTo := op.source
	if !path.IsAbs(leadsTo) {
		leadsTo = path.Dir(p.path()) + "/" + leadsTo
	}
	if !isInside(path.Clean(leadsTo)) {
		return nil, errLeadsOut(p.path())
	}
	t.create(p.dir().ino, p.name, node{kind: symlink, mode: 0o777, target: op.source})
	return nil, nil
}

func (t *transaction) link(op *Op) (any, error) {
	from, err := t.find(op.source, false)
	if err != nil {
		return nil, err
	}
	to, err := t.vacancy(op.path, false)
	if err != nil {
		return nil, err
	}
	if from.node.kind == folder {
		return nil, eperm
	}
	t.changeNames(edit{slot: to.slot(), after: from.node.ino})
	return nil, nil
}

func (t *transaction) unlink(op *Op) (any, error) {
	p, err := t.resolve(op.path, false)
	switch {
	case err != nil:
		return nil, err
	case p.node == nil:
		return nil, enoent
	case !p.isEntry(), p.slash && p.node.kind == folder:
		return nil, eisdir
	case p.slash:
		return nil, enotdir
	}
	return nil, t.remove(p, false)
}

func (t *transaction) rmdir(op *Op) (any, error) {
	p, err := t.resolve(op.path, false)
	switch {
	case err != nil:
		return nil, err
	case p.node == nil:
		return nil, enoent
	case p.dots == ".":
		return nil, einval
	case p.dots == "..":
		return nil, enotempty
	case !p.isEntry():
		return nil, ebusy
	}
	return nil, t.remove(p, true)
}

func (t *transaction) remove(p place, asFolder bool) error {
	if err := mayRemove(p, asFolder); err != nil {
		return err
	}
	if len(p.node.entries) > 0 {
		return enotempty
	}
	t.changeNames(edit{slot: p.slot(), before: p.node.ino})
	t.collect()
	return nil
}

func mayRemove(p place, asFolder bool) error {
	switch {
	case !p.dir().allows(mayWrite):
		return eacces
	case asFolder && p.node.kind != folder:
		return enotdir
	case !asFolder && p.node.kind == folder:
		return eisdir
	}
	return nil
}

func (t *transaction) rename(op *Op) (any, error) {
	from, err := t.resolve(op.source, false)
	if err != nil {
		return nil, err
	}
	to, err := t.resolve(op.path, false)
	switch {
	case err != nil:
		return nil, err
	case !from.isEntry() || !to.isEntry():
		return nil, ebusy
	case from.node == nil:
		return nil, enoent
	case from.node.kind != folder && (from.slash || to.slash):
		return nil, enotdir
	case to.isBelow(from.node):
		return nil, einval
	case to.node != nil && from.isBelow(to.node):
		return nil, enotempty
	case to.node == from.node:
		return nil, nil // Even two links to one file are both left.
	}
	if err := mayMove(from, to); err != nil {
		return nil, err
	}
	arrival := edit{slot: to.slot(), after: from.node.ino}
	if to.node != nil {
		arrival.before = to.node.ino
	}
	t.changeNames(edit{slot: from.slot(), before: from.node.ino}, arrival)
	t.collect()
	return nil, nil
}

func mayMove(from, to place) error {
	isFolder := from.node.kind == folder
	if !from.dir().allows(mayWrite) || !to.dir().allows(mayWrite) {
		return eacces
	}
	if to.node != nil {
		if err := mayRemove(to, isFolder); err != nil {
			return err
		}
	}
	switch {
	case isFolder && from.dir() != to.dir() && !from.node.allows(mayWrite):
		return eacces // Its ".." has to change.
	case to.node != nil && len(to.node.entries) > 0:
		return enotempty
	}
	return nil
}

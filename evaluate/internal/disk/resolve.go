package disk

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Linux's limits.
const (
	maxName     = 255
	maxPath     = 4095
	maxSymlinks = 40
)

// A place is where a path leads.
type place struct {
	node *node // nil if nothing has that name
	// above runs from Root down to the folder that holds the name. It is empty for Root itself.
	above []step
	name  string
	dots  string // "." or "..", if the path ends in one
	slash bool   // whether it ends in a slash
}

type step struct {
	dir  *node
	name string
}

func (p place) dir() *node { return p.above[len(p.above)-1].dir }

func (p place) slot() slot { return slot{p.dir().ino, p.name} }

// isEntry is whether the path ends in a name that could be added or removed.
func (p place) isEntry() bool { return p.dots == "" && len(p.above) > 0 }

func (p place) isBelow(n *node) bool {
	return slices.ContainsFunc(p.above, func(s step) bool { return s.dir.ino == n.ino })
}

// path is absolute, and has no symlinks before its last name.
func (p place) path() string {
	var b strings.Builder
	for _, s := range p.above {
		b.WriteString("/" + s.name)
	}
	return b.String() + "/" + p.name
}

func components(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
}

func isInside(clean string) bool { return clean == Root || strings.HasPrefix(clean, Root+"/") }

func relative(name string) string {
	if name = path.Clean(name); name == Root {
		return "."
	}
	return strings.TrimPrefix(name, Root+"/")
}

func errLeadsOut(link string) error {
	return fmt.Errorf("left a symlink that leads out of its data folder: %s", relative(link))
}

// resolve walks an absolute path. Only its last name may be missing, and follow says whether to go
// on if that name is a symlink.
func (d *Disk) resolve(name string, follow bool) (place, error) {
	if len(name) > maxPath {
		return place{}, enametoolong
	}
	var (
		stack    = make([]step, 0, 4) // empty in "/", of which only Root is known
		p        place
		followed int
		lastLink string
	)
	outside := func() (place, error) {
		if followed > 0 {
			return place{}, errLeadsOut(lastLink)
		}
		return place{}, enoent
	}
	for rest := strings.TrimLeft(name, "/"); rest != ""; {
		part, after, slash := strings.Cut(rest, "/")
		rest = strings.TrimLeft(after, "/")
		last := rest == ""
		if len(stack) > 0 && !stack[len(stack)-1].dir.allows(maySearch) {
			return place{}, eacces
		}
		switch {
		case part == "." || part == "..":
			if part == ".." && len(stack) > 0 {
				stack = stack[:len(stack)-1]
			}
			if last {
				p.dots = part
			}
			continue
		case len(stack) == 0 && part != Root[1:]:
			return outside()
		case len(stack) == 0:
			stack = append(stack, step{d.node(rootIno), part})
			continue
		case len(part) > maxName:
			return place{}, enametoolong
		}
		n := d.child(stack[len(stack)-1].dir, part)
		here := place{node: n, above: stack, name: part, slash: p.slash || slash}
		switch {
		case n != nil && n.kind == symlink && (follow || !last):
			if followed++; followed > maxSymlinks {
				return place{}, eloop
			}
			lastLink = here.path()
			if path.IsAbs(n.target) {
				stack = stack[:0]
			}
			if last {
				p.slash, rest = here.slash, n.target
			} else {
				rest = n.target + "/" + rest
			}
			rest = strings.TrimLeft(rest, "/")
		case last:
			return here, nil
		case n == nil:
			return place{}, enoent
		case n.kind != folder:
			return place{}, enotdir
		default:
			stack = append(stack, step{n, part})
		}
	}
	if len(stack) == 0 {
		return outside()
	}
	top := stack[len(stack)-1]
	p.node, p.name, p.above = top.dir, top.name, stack[:len(stack)-1]
	return p, nil
}

// find resolves a path that must exist. One that ends in a slash must lead to a folder.
func (d *Disk) find(name string, follow bool) (place, error) {
	p, err := d.resolve(name, follow || strings.HasSuffix(name, "/"))
	switch {
	case err != nil:
		return p, err
	case p.node == nil:
		return p, enoent
	case p.slash && p.node.kind != folder:
		return p, enotdir
	}
	return p, nil
}

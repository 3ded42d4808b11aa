package disk

import (
	"path"
	"slices"
	"strings"
)

// maxWalkSteps ends a walk through loops of symlinks, which branches at each turn. No file is found beyond it.
const maxWalkSteps = 100_000

// A Survivor is what a reader could find at one path after a power cut.
type Survivor struct {
	// Found is false if the path leads to no regular file.
	Found bool
	// Loss says what was lost, such as "ledger.tsv loses its last write". It is empty for the file as it stands.
	Loss string
	data blob
}

// Bytes returns the file's content.
func (s Survivor) Bytes() []byte { return s.data.read(0, s.data.size) }

// Survivors returns each distinct content that PowerCut could leave at a path relative to Root, the present one first.
// It follows symlinks. As it looks only along that path, other files' unsynced changes do not multiply the work.
func (d *Disk) Survivors(name string) []Survivor {
	w := &survivorWalk{Disk: d, name: name}
	w.walk([]*node{d.node(rootIno)}, components(name), 0, nil)
	return w.found
}

type survivorWalk struct {
	*Disk
	name  string
	found []Survivor
	steps int
}

func (w *survivorWalk) add(found bool, data blob, losses ...string) {
	if !slices.ContainsFunc(w.found, func(s Survivor) bool { return s.Found == found && s.data.hash == data.hash }) {
		w.found = append(w.found, Survivor{found, strings.Join(losses, "; "), data})
	}
}

// walk goes on from the last node of trail, which starts at Root, through each node that the next name could stand for.
func (w *survivorWalk) walk(trail []*node, rest []string, followed int, losses []string) {
	at, above := trail[len(trail)-1], trail[:len(trail)-1]
	losses = slices.Clip(losses)
	switch w.steps++; {
	case at == nil || followed > maxSymlinks || w.steps > maxWalkSteps:
		w.add(false, blob{}, losses...)
	case at.kind == symlink && !path.IsAbs(at.target):
		w.walk(above, append(components(at.target), rest...), followed+1, losses)
	case at.kind == symlink && isInside(path.Clean(at.target)):
		w.walk(trail[:1], append(components(relative(at.target)), rest...), followed+1, losses)
	case at.kind == file && len(rest) == 0:
		if w.add(true, at.data, losses...); at.unsynced != nil {
			for _, each := range damagesOf(at) {
				w.add(true, each.data, append(losses, w.name+" "+each.words)...)
			}
		}
	case at.kind != folder || len(rest) == 0 || (rest[0] == ".." && len(above) == 0):
		w.add(false, blob{}, losses...)
	case rest[0] == "..":
		w.walk(above, rest[1:], followed, losses)
	case rest[0] == ".":
		w.walk(trail, rest[1:], followed, losses)
	default:
		present := w.child(at, rest[0])
		w.walk(append(slices.Clip(trail), present), rest[1:], followed, losses)
		for _, n := range w.earlierNodes(slot{at.ino, rest[0]}, present) {
			w.walk(append(slices.Clip(trail), n), rest[1:], followed, append(losses, nameLoss(rest[0], present, n)))
		}
	}
}

// earlierNodes lists what else a name has stood for since it was last durable, the latest first. nil is for nothing.
func (d *Disk) earlierNodes(s slot, present *node) (nodes []*node) {
	for _, c := range slices.Backward(d.unsynced) {
		for _, e := range c.edits {
			if e.slot == s && d.node(e.before) != present && !slices.Contains(nodes, d.node(e.before)) {
				nodes = append(nodes, d.node(e.before))
			}
		}
	}
	return nodes
}

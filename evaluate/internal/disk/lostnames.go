package disk

import (
	"cmp"
	"maps"
	"slices"
)

// A naming is one outcome of a power cut for the names with unsynced changes: the node that each then stands for.
type naming struct {
	holds map[slot]uint64
	hash  uint64
	lost  int // the fewest changes that must be lost to get it
}

// durableNaming is the naming in which every unsynced change is lost.
func (d *Disk) durableNaming() naming {
	names := naming{holds: map[slot]uint64{}}
	for _, c := range slices.Backward(d.unsynced) {
		for _, e := range c.edits {
			names.holds[e.slot] = e.before
		}
	}
	return names
}

func (n naming) after(c nameChange) naming {
	n.holds = maps.Clone(n.holds)
	for _, e := range c.edits {
		name := hashString(e.name)
		n.hash += mix(e.dir, name, e.after) - mix(e.dir, name, n.holds[e.slot])
		n.holds[e.slot] = e.after
	}
	return n
}

// namings returns up to most distinct namings, those that lose least first, and whether that is all.
// Equal ones are merged after each change, so a lock taken n times costs n+1 and not 4^n.
func (d *Disk) namings(most int) (list []naming, complete bool) {
	list, complete = []naming{d.durableNaming()}, true
	for _, c := range d.unsynced {
		next := make([]naming, 0, 2*len(list))
		for _, names := range list {
			kept := names.after(c)
			names.lost++
			next = append(next, kept, names)
		}
		slices.SortStableFunc(next, func(a, b naming) int { return cmp.Compare(a.lost, b.lost) })
		seen := map[uint64]bool{}
		list = slices.DeleteFunc(next, func(names naming) bool {
			repeated := seen[names.hash]
			seen[names.hash] = true
			return repeated
		})
		if len(list) > most {
			list, complete = list[:most], false
		}
	}
	return list, complete
}

// withNames returns the tree that a naming leaves, with durable names and no descriptors. It returns
// nil if a folder would have two names, which no file system lets happen.
func (d *Disk) withNames(names naming) *Disk {
	t := d.begin(0, 0)
	t.replaceDescriptors(0, len(t.descriptors))
	t.forgetNameChanges()
	for s, ino := range names.holds {
		t.put(t.node(s.dir).withEntry(s.name, ino))
	}

	links := map[uint64]int{rootIno: 1}
	for queue := []*node{t.node(rootIno)}; len(queue) > 0; queue = queue[1:] {
		for _, e := range queue[0].entries {
			links[e.ino]++
			if n := t.node(e.ino); n.kind == folder {
				if links[e.ino] > 1 {
					return nil
				}
				queue = append(queue, n)
			}
		}
	}
	for _, old := range t.nodes {
		if n := *old; n.links != links[n.ino] {
			n.links = links[n.ino]
			t.put(n)
		}
	}
	t.collect()
	return t.commit()
}

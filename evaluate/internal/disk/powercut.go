package disk

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Remains is one state in which a power cut can leave the disk.
type Remains struct {
	Disk *Disk
	// Words says what was lost, such as "ledger.tsv loses its last write; the name lock is gone".
	Words string
}

// PowerCut returns up to most distinct states that the unsynced changes allow, and whether those
// are all. Each is durable and has no descriptors.
//
// Any of the unsynced changes of name may survive, and any start of each file's unsynced writes,
// the last one torn or padded with zeros. Modes and times survive. The states with the fewest losses
// come first, and a list that is cut short still ends with the loss of everything unsynced.
func (d *Disk) PowerCut(most int) (states []Remains, complete bool) {
	if most < 1 {
		return nil, false
	}
	s := &survey{most: most, before: d.paths(), damages: map[uint64][]damage{}, seen: map[uint64]bool{}}
	// Different names can leave equal trees, so more of them are tried than states are wanted.
	namings, complete := d.namings(4 * min(most, 1<<20))
	complete = complete && len(d.unsynced) < maxUnsynced
	for _, n := range d.nodes {
		complete = complete && (n.unsynced == nil || len(n.unsynced.list) < maxUnsynced)
	}
	if s.explore(d, namings) && complete {
		return s.states, true
	}
	if worst := d.withNames(d.durableNaming()); worst != nil && most > 1 {
		var damaged []damage
		for _, n := range worst.unsyncedFiles() {
			damaged = append(damaged, damage{n.ino, n.unsynced.durable, losesLast(len(n.unsynced.list))})
		}
		if remains, isNew := s.remains(worst, damaged); isNew {
			s.states = append(s.states[:min(len(s.states), most-1)], remains)
		}
	}
	return s.states, false
}

// A survey gathers what a power cut can leave.
type survey struct {
	most    int
	before  map[string]*node
	damages map[uint64][]damage // by ino
	seen    map[uint64]bool     // the shapes of states
	states  []Remains
}

// explore adds states in the order of how many name changes and files they lose or damage. It
// reports whether they all fitted.
func (s *survey) explore(d *Disk, namings []naming) bool {
	trees := make([]*Disk, len(namings))
	for losses, more := 0, true; more; losses++ {
		more = false
		for i, names := range namings {
			if names.lost > losses {
				more = true
				break
			}
			if names.lost == losses {
				trees[i] = d.withNames(names)
			}
			if trees[i] == nil {
				continue
			}
			files := trees[i].unsyncedFiles()
			more = more || losses-names.lost < len(files)
			if !s.damage(trees[i], files, losses-names.lost, nil) {
				return false
			}
		}
	}
	return true
}

// damage adds each state of tree in which exactly count more of files are damaged.
func (s *survey) damage(tree *Disk, files []*node, count int, damaged []damage) (fitted bool) {
	if count == 0 {
		remains, isNew := s.remains(tree, damaged)
		if isNew && len(s.states) == s.most {
			return false
		}
		if isNew {
			s.seen[shape(remains.Disk.paths())] = true
			s.states = append(s.states, remains)
		}
		return true
	}
	for i := 0; i+count <= len(files); i++ {
		n := files[i]
		if s.damages[n.ino] == nil {
			s.damages[n.ino] = damagesOf(n)
		}
		for _, each := range s.damages[n.ino] {
			if !s.damage(tree, files[i+1:], count-1, append(damaged, each)) {
				return false
			}
		}
	}
	return true
}

// remains makes a tree durable with its damage, unless such a state has been seen.
func (s *survey) remains(tree *Disk, damaged []damage) (_ Remains, isNew bool) {
	t := tree.begin(0, 0)
	words := map[uint64]string{}
	for _, old := range tree.unsyncedFiles() {
		n := *old
		n.unsynced = nil
		if i := slices.IndexFunc(damaged, func(each damage) bool { return each.ino == n.ino }); i >= 0 {
			n.data, words[n.ino] = damaged[i].data, damaged[i].words
		}
		t.put(n)
	}
	after := t.paths()
	if s.seen[shape(after)] {
		return Remains{}, false
	}
	return Remains{t.commit(), describeLoss(s.before, after, words)}, true
}

func (d *Disk) unsyncedFiles() []*node {
	var files []*node
	for _, n := range d.nodes {
		if n.unsynced != nil {
			files = append(files, n)
		}
	}
	return files
}

// shape hashes a tree without its inode numbers and times. Trees that differ only in those, such as
// by which of two empty lock files is left, count as one state.
func shape(paths map[string]*node) uint64 {
	var sum uint64
	for name, n := range paths {
		sum += mix(hashString(name), uint64(n.kind), uint64(n.mode), uint64(n.links), n.data.hash, hashString(n.target))
	}
	return sum
}

// describeLoss compares two trees. damaged says, by ino, what happened to the bytes of files.
func describeLoss(before, after map[string]*node, damaged map[uint64]string) string {
	var ofBytes, ofNames []string
	all := maps.Clone(before)
	maps.Copy(all, after)
	gone := "/" // the last folder that is gone, whose names need no mention
	for _, name := range slices.Sorted(maps.Keys(all)) {
		was, is := before[name], after[name]
		switch {
		case strings.HasPrefix(name, gone):
		case was == nil || is == nil || was.ino != is.ino:
			ofNames = append(ofNames, nameLoss(name, was, is))
			if is == nil && was.kind == folder {
				gone = name
			}
		}
		if is != nil && damaged[is.ino] != "" {
			ofBytes = append(ofBytes, name+" "+damaged[is.ino])
		}
	}
	return cmp.Or(strings.Join(append(ofBytes, ofNames...), "; "), "nothing is lost")
}

// nameLoss says that a power cut has moved a name from one node to another. Either may be nil.
func nameLoss(name string, was, is *node) string {
	switch {
	case is == nil:
		return "the name " + name + " is gone"
	case was == nil:
		return "the name " + name + " is back"
	}
	return "the name " + name + " is back on an earlier " + is.kind.String()
}

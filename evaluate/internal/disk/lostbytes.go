package disk

import (
	"fmt"
	"slices"
)

// A damage is what a power cut can leave of one file's bytes.
type damage struct {
	ino   uint64
	data  blob
	words string // they follow the file's name
}

// damagesOf returns each distinct way in which a file can differ after a power cut: first the
// losses of whole writes, then the torn ones.
func damagesOf(n *node) []damage {
	list := n.unsynced.list
	starts := []blob{n.unsynced.durable} // starts[i] is what list[i] was written to
	for i, w := range list[:len(list)-1] {
		starts = append(starts, w.applyTo(starts[i]))
	}

	damages := []damage{}
	seen := map[uint64]bool{n.data.hash: true}
	add := func(data blob, words string) {
		if !seen[data.hash] {
			seen[data.hash] = true
			damages = append(damages, damage{n.ino, data, words})
		}
	}
	for i, start := range slices.Backward(starts) {
		add(start, losesLast(len(list)-i))
	}
	for i, w := range slices.Backward(list) {
		if w.bytes == nil {
			continue
		}
		keeps := func(length int) string {
			if later := len(list) - 1 - i; later > 0 {
				return fmt.Sprintf("%s and keeps %d of the %d bytes of the one before", losesLast(later), length, len(w.bytes))
			}
			return fmt.Sprintf("keeps %d of the %d bytes of its last write", length, len(w.bytes))
		}
		for _, length := range tears(len(w.bytes)) {
			add(starts[i].write(w.at, w.bytes[:length]), keeps(length))
		}
		// The new size can reach the disk before the bytes do.
		size := max(starts[i].size, w.at+int64(len(w.bytes)))
		for _, length := range []int{len(w.bytes) / 2, 0} {
			add(starts[i].write(w.at, w.bytes[:length]).resize(size), keeps(length)+", padded with zeros")
		}
	}
	return damages
}

func losesLast(writes int) string {
	if writes == 1 {
		return "loses its last write"
	}
	return fmt.Sprintf("loses its last %d writes", writes)
}

package patch

import (
	"slices"

	"killpoint/evaluate/internal/patch/cue"
)

// withoutDiscarded drops each block that the next one takes back in so many words, as in "Discard that diff".
// The two must have a file in common, or the words may be about something else.
func withoutDiscarded(edits []*edit) []*edit {
	var kept, previous []*edit
	for len(edits) > 0 {
		size := 1
		for size < len(edits) && edits[size].start == edits[0].start {
			size++
		}
		block := edits[:size]
		if cue.SaysDiscard(block[0].intro) && shareAFile(previous, block) {
			kept = kept[:len(kept)-len(previous)]
			block[0].repairs.add(repairSuperseded)
		}
		kept, previous, edits = append(kept, block...), block, edits[size:]
	}
	return kept
}

func shareAFile(some, others []*edit) bool {
	files := map[string]bool{}
	for _, e := range some {
		files[e.statedPath()] = true
	}
	return slices.ContainsFunc(others, func(e *edit) bool { return e.statedPath() != "" && files[e.statedPath()] })
}

func (e *edit) statedPath() string {
	if e.path == "" && len(e.names) > 0 && e.names[0].firm {
		return e.names[0].path
	}
	return e.path
}

package patch

import (
	"slices"
	"strings"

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

// takeWhole makes a whole-looking block the latest version of its file, unless it is a quotation, an alternative
// or an abridged copy of an earlier version.
func (c *chooser) takeWhole(e *edit, file string) {
	f := c.file(file)
	content := e.content
	first, rest, _ := strings.Cut(content, "\n")
	if commentName(first, c.inBase) != "" && (!allowsComment(file, trim(first)) || strings.HasPrefix(rest, "#!")) {
		content = strings.TrimLeft(rest, "\n")
		e.repairs.add(repairComment)
	}
	said := lastSentence(e.intro)
	switch {
	case f.latest != nil && c.repeats(file, content):
		c.sawQuotation, e.inNote = true, false
	case f.edited && cue.SaysOptional(said):
		c.repairs.add(file, repairUnused)
	case f.edited && cue.SaysOld(said) && c.isAnnotatedBase(file, content):
		// The old file, shown again to point at its bug, stays in the note.
	case f.rewritten && c.findElision(file, content, f.reference()) != "" && !cue.SaysCorrection(e.intro):
		c.fragments = append(c.fragments, fragment{edit: e, file: file, late: true})
	case f.latest != nil && c.marksRemovals(file, content):
		e.action, e.path, e.inNote = modify, file, false
		e.form, e.hunks, e.sketch = formUnifiedDiff, markedHunks(splitLines(content)), true
		e.repairs.add(repairHeader)
	default:
		e.action, e.path, e.content, e.inNote = replace, file, content, false
	}
}

// marksRemovals recognises a program that shows its changes as a diff does, with a minus before old lines.
func (c *chooser) marksRemovals(file, content string) bool {
	if !isProgram(familyOf(file)) || !strings.Contains(content, "\n-") {
		return false
	}
	old := c.outline(file, c.file(file).reference())
	return slices.ContainsFunc(splitLines(blankOut(content, old.family)), func(line string) bool { return strings.HasPrefix(line, "-") }) &&
		slices.ContainsFunc(splitLines(content), func(line string) bool {
			removed, ok := strings.CutPrefix(line, "-")
			return ok && hasLetter(removed) && old.lines[looseKey(removed)] && !old.lines[looseKey(line)]
		})
}

// isExcerpt reports whether a short block uses names that only the reply's own version of a file declares.
// It may pass for a rewrite of the original, but is a part of that version.
func (c *chooser) isExcerpt(block *outline, file string) bool {
	if !c.file(file).rewritten {
		return false
	}
	latest := c.outline(file, c.file(file).latest)
	own, imported := block.undeclared(latest)
	return own+imported > 0 && !isWhole(block, latest, firmlyNamed)
}

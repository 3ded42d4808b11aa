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

// isAnnotatedBase reports whether content is the old file with nothing but comments or strings changed.
func (c *chooser) isAnnotatedBase(file, content string) bool {
	base, family := c.file(file).base, familyOf(file)
	return base != nil && isProgram(family) && c.budget.spend(len(base.text)) &&
		c.squeeze(blankOut(content, family)) == c.squeeze(blankOut(base.text, family))
}

// repeats reports whether content is a quotation of the file as it was, or as the reply wrote it.
func (c *chooser) repeats(file, content string) bool {
	f, quote := c.file(file), c.squeeze(content)
	for _, v := range []*version{f.base, f.latest} {
		if v == nil || !c.contains(v, quote) {
			continue
		}
		if v != f.base && quote != v.squeezed {
			// The reply's earlier version less a few lines at one end is a new version, not a quotation.
			mine, earlier := outlineOf(file, content), c.outline(file, v)
			return mine.keptShare(earlier) < nearlyAllLines || len(mine.exports) < len(earlier.exports)
		}
		// All the same lines, indented otherwise, is a change; in some languages it is the fix.
		isReindented := quote == v.squeezed && v == f.latest && v.doc == nil && !sameIndents(content, v.text)
		return !isReindented
	}
	return false
}

func (c *chooser) contains(v *version, quote string) bool {
	if v.squeezed == "" {
		v.squeezed = c.squeeze(v.text)
	}
	return c.budget.spend(len(v.squeezed)/32) && strings.Contains(v.squeezed, quote)
}

// squeeze drops what a quotation may change: indentation, blank lines and a naming comment.
func (c *chooser) squeeze(text string) string {
	var out strings.Builder
	out.WriteByte('\n')
	for i, line := range splitLines(text) {
		if key := looseKey(line); key != "" && (i > 0 || commentName(line, c.inBase) == "") {
			out.WriteString(key + "\n")
		}
	}
	return out.String()
}

func sameIndents(a, b string) bool {
	indents := func(text string) (all []string) {
		for _, line := range splitLines(text) {
			if !isBlank(line) && indentOf(line) != "" {
				all = append(all, plainIndent(line))
			}
		}
		return all
	}
	return slices.Equal(indents(a), indents(b))
}

// quotes reports whether each stretch of a block, between its ellipses, is in one of the versions.
func (c *chooser) quotes(content string, versions ...*version) bool {
	var stretches, lines []string
	for _, line := range append(splitLines(content), "...") {
		if text, _ := commentText(line); isEllipsis(text) {
			stretches, lines = append(stretches, c.squeeze(joinLines(lines))), nil
		} else {
			lines = append(lines, line)
		}
	}
	return slices.ContainsFunc(versions, func(v *version) bool {
		lacks := func(stretch string) bool { return !c.contains(v, stretch) }
		return v != nil && !slices.ContainsFunc(stretches, lacks)
	})
}

// isSaidToBeUnchanged reports whether a block's label, or the block itself, says that its file stays as it is.
func (c *chooser) isSaidToBeUnchanged(e *edit) bool {
	return slices.ContainsFunc(e.names, func(n name) bool {
		return n.path == e.names[0].path && c.inBase(n.path) && (saysNoChange(e.content) || n.firm && cue.SaysUnchanged(n.text))
	})
}

// saysNoChange recognises a block that holds only a remark such as "// unchanged".
func saysNoChange(content string) bool {
	text, isComment := commentText(content)
	if !isComment {
		text = trim(content)
	}
	return len(text) < maxElisionBytes && !strings.Contains(text, "\n") && cue.SaysUnchanged("("+strings.Trim(text, ".…()[] ")+")")
}

package patch

import (
	"slices"
	"strings"

	"killpoint/evaluate/internal/patch/cue"
)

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

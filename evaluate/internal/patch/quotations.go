package patch

import (
	"slices"
	"strings"
)

// isAnnotatedBase reports whether content is the old file with nothing but comments or strings changed.
func (w *workspace) isAnnotatedBase(file, content string) bool {
	base, family := w.file(file).base, familyOf(file)
	return base != nil && isProgram(family) && w.budget.spend(len(base.text)) &&
		w.squeeze(blankOut(content, family)) == w.squeeze(blankOut(base.text, family))
}

// repeats reports whether content is a quotation of the file as it was, or as the reply wrote it.
func (w *workspace) repeats(file, content string) bool {
	f, quote := w.file(file), w.squeeze(content)
	for _, v := range []*version{f.base, f.latest} {
		if v == nil || !w.contains(v, quote) {
			continue
		}
		if v != f.base && quote != v.squeezed {
			// A final version may only drop a few lines from one end of its draft.
			mine, draft := outlineOf(file, content), w.outline(file, v)
			return mine.keptShare(draft) < nearlyAllLines || len(mine.exports) < len(draft.exports)
		}
		// All the same lines, indented otherwise, is a change; in some languages it is the fix.
		isReindented := quote == v.squeezed && v == f.latest && v.doc == nil && !sameIndents(content, v.text)
		return !isReindented
	}
	return false
}

func (w *workspace) contains(v *version, quote string) bool {
	if v.squeezed == "" {
		v.squeezed = w.squeeze(v.text)
	}
	return w.budget.spend(len(v.squeezed)/32) && strings.Contains(v.squeezed, quote)
}

// squeeze drops what a quotation may change: indentation, blank lines and a naming comment.
func (w *workspace) squeeze(text string) string {
	var out strings.Builder
	out.WriteByte('\n')
	for i, line := range splitLines(text) {
		if key := looseKey(line); key != "" && (i > 0 || commentName(line, w.inBase) == "") {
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
func (w *workspace) quotes(content string, versions ...*version) bool {
	var stretches []string
	var lines []string
	for _, line := range append(splitLines(content), "...") {
		if text, _ := commentText(line); isEllipsis(text) || isEllipsis(line) {
			stretches, lines = append(stretches, w.squeeze(joinLines(lines))), nil
		} else {
			lines = append(lines, line)
		}
	}
	for _, v := range versions {
		found := v != nil
		for _, stretch := range stretches {
			found = found && w.contains(v, stretch)
		}
		if found {
			return true
		}
	}
	return false
}

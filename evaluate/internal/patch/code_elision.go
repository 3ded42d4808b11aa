package patch

import (
	"slices"
	"strings"

	"killpoint/evaluate/internal/patch/cue"
)

const maxElisionBytes = 160

var (
	// mayBeEmpty matches the opening of a body that is often left empty on purpose.
	mayBeEmpty = pattern(`\b(?:catch|except|else)\b`)
	// markupComment matches an aside in a document: "<!-- x -->", "[x]" or "_(x)_".
	markupComment = pattern(`^(?:<!--(.*)-->|\[(.*)\]|[_*]*\((.*)\)[_*]*)$`)
)

func isEllipsis(text string) bool {
	text = trim(text)
	return text == "…" || len(text) >= 3 && len(text) <= 5 && strings.Trim(text, ".") == ""
}

// commentText returns the words of a line that is only a comment, or that starts with an ellipsis.
func commentText(line string) (string, bool) {
	line = trim(line)
	switch {
	case len(line) > maxElisionBytes || strings.Contains(line, "\n"):
		return "", false
	case hasAnyPrefix(line, "//", "/*", "<!--", "# ", "#.", "-- "):
		return comment().FindStringSubmatch(line)[1], true
	case hasAnyPrefix(line, "... ", "…") || isEllipsis(line):
		return line, true
	}
	return "", false
}

// findElision returns a new comment that stands in for omitted code, or "". Old is nil for a new file.
func (w *workspace) findElision(file, content string, old *version) string {
	family := familyOf(file)
	isProse := family == "markdown" || family == "text"
	if isProse && old == nil {
		return ""
	}
	check := &elisionCheck{work: w, file: file, content: content, old: old, lines: splitLines(content)}
	if isProgram(family) {
		check.code = splitLines(blankOut(content, family))
	}
	for i, line := range check.lines {
		elides := false
		switch text, isComment := commentText(line); {
		case isProse:
			match := markupComment().FindStringSubmatch(strings.Trim(line, ".… "))
			elides = match != nil && cue.SaysOmitted(strings.Trim(match[1]+match[2]+match[3], ".… "))
		case isComment:
			strength := cue.Omission(text)
			elides = strength != cue.None && !check.wasThere(line) && check.standsIn(i, text, strength)
		case old != nil && check.code != nil && strings.Contains(check.code[i], "{"):
			elides = check.isEmptiedInline(i)
		}
		if elides && !check.wasThere(line) {
			return excerpt(line)
		}
	}
	return ""
}

// elisionCheck weighs the evidence that code is missing where a comment stands.
type elisionCheck struct {
	work          *workspace
	file, content string
	old           *version
	lines         []string
	// code is lines without comments and strings, for a program.
	code         []string
	mine         *outline
	losesNothing bool
	// lost counts how many fewer times the content has each old line.
	lost map[string]int
}

// isEmptiedInline recognises a body that is left out on the line that opens it.
func (c *elisionCheck) isEmptiedInline(at int) bool {
	line := c.lines[at]
	if !strings.Contains(line, "/") && !strings.Contains(line, "...") && !strings.Contains(line, "…") {
		return false
	}
	brace := strings.LastIndexByte(c.code[at], '{') + 1
	opensOldBody := c.wasThere(line[:brace]) && !mayBeEmpty().MatchString(line[:brace])
	if cue.HasOmittedBody(line) {
		return opensOldBody || definitionLine().MatchString(line)
	}
	text, isComment := commentText(line[brace:])
	return opensOldBody && isComment && cue.Omission(text) != cue.None && hasAnyPrefix(c.nearestCode(at, 1), "}")
}

func (c *elisionCheck) wasThere(line string) bool {
	return c.old != nil && c.work.outline(c.file, c.old).lines[looseKey(line)]
}

// standsIn reports whether the comment on a line takes the place of code. The weaker its words, the more
// the code around it must show that something is gone.
func (c *elisionCheck) standsIn(at int, text string, strength cue.Strength) bool {
	isBare := text == trim(c.lines[at])
	if isBare && c.code != nil && isBlank(c.code[at]) {
		return false // in a string or a longer comment
	}
	if strength == cue.Certain || c.old == nil {
		return strength == cue.Certain
	}
	old := c.work.outline(c.file, c.old)
	if c.mine == nil {
		c.mine = outlineOf(c.file, c.content)
		c.losesNothing = c.mine.keptShare(old) == 1 && c.mine.height > old.height
	}
	if c.losesNothing {
		return false
	}
	above, below := c.nearestCode(at, -1), c.nearestCode(at, 1)
	describesNothing := isBlank(lineAt(c.lines, at+1)) || hasAnyPrefix(below, "}")
	for _, word := range identifiers(text) {
		isGone := old.defines[word] && !c.mine.topLevel[word] && !c.mine.binds[word]
		if isGone && (old.exports[word] || c.mine.uses[word]) && (strength > cue.Faint || describesNothing) {
			return true // the comment names something that is still needed
		}
	}
	isBody := endsWithAny(above, "{") && hasAnyPrefix(below, "}") || (isBare || below == "pass") && endsWithAny(above, ":")
	if isBody {
		return old.lines[above] && !mayBeEmpty().MatchString(above) && !c.wereNeighbours(above, below) ||
			strength == cue.Likely && definitionLine().MatchString(above) && old.family != "python"
	}
	if strength < cue.Likely {
		// "Errors propagate unchanged" describes the code; "validation unchanged" points to the old file.
		words := strings.Trim(text, ".()[] ")
		pointsBack := cue.RefersBack(words) || !cue.EndsAsBefore(words)
		return pointsBack && !definitionLine().MatchString(below) && !c.wereNeighbours(above, below) && c.losesBetween(above, below)
	}
	// Above the code that it speaks of, "unchanged" is only a remark.
	skipsLines := old.lines[above] && old.lines[below] && !definitionLine().MatchString(below)
	return (describesNothing || skipsLines || isEllipsis(text)) && !c.wereNeighbours(above, below)
}

// nearestCode finds the closest line in one direction that is neither blank nor a comment.
func (c *elisionCheck) nearestCode(at, step int) string {
	const reach = 8
	for i := at + step; i >= max(0, at-reach) && i < min(len(c.lines), at+reach); i += step {
		if _, isComment := commentText(c.lines[i]); !isComment && !isBlank(c.lines[i]) {
			return looseKey(c.lines[i])
		}
	}
	return ""
}

func codeLines(lines []string) []string {
	var code []string
	for _, line := range lines {
		if _, isComment := commentText(line); !isComment && !isBlank(line) {
			code = append(code, looseKey(line))
		}
	}
	return code
}

// losesBetween reports whether the old file had code between two lines, most of which is now nowhere.
func (c *elisionCheck) losesBetween(above, below string) bool {
	if c.lost == nil {
		c.lost = map[string]int{}
		for _, line := range c.old.code {
			c.lost[line]++
		}
		for _, line := range codeLines(c.lines) {
			c.lost[line]--
		}
	}
	if old := c.work.outline(c.file, c.old); !old.lines[above] || !old.lines[below] || !c.work.budget.spend(len(c.old.code)) {
		return false
	}
	inside, lost, kept := false, 0, 0
	for _, line := range c.old.code {
		switch {
		case inside && line == below && lost >= 2 && lost > kept:
			return true
		case line == above || line == below:
			inside, lost, kept = line == above, 0, 0
		case !hasLetter(line):
		case c.lost[line] > 0:
			lost++
		default:
			kept++
		}
	}
	return false
}

// wereNeighbours reports whether two lines of code followed each other in the old file, so that nothing between is lost.
func (c *elisionCheck) wereNeighbours(above, below string) bool {
	if c.old.neighbours == nil {
		c.old.code, c.old.neighbours = codeLines(splitLines(c.old.text)), map[[2]string]bool{}
		for i, line := range c.old.code {
			c.old.neighbours[[2]string{lineAt(c.old.code, i-1), line}] = true
		}
	}
	// A lone closing brace stands above many lines, so it is evidence only if the file has not shrunk.
	return c.old.neighbours[[2]string{above, below}] && (len(above) > 2 || c.mine.size >= len(c.old.text))
}

// findElisionInHunk catches a comment that replaces the lines it stands for.
func findElisionInHunk(file string, h *hunk) string {
	removed := h.side('-')
	if len(removed) == 0 || !isProgram(familyOf(file)) {
		return ""
	}
	added, least := h.side('+'), cue.Certain
	if len(codeLines(added)) < len(codeLines(removed))-1 {
		least = cue.Likely
	}
	for _, line := range added {
		if text, ok := commentText(line); ok && cue.Omission(text) >= least {
			if slices.ContainsFunc(removed, func(old string) bool { return trim(old) == trim(line) }) {
				return ""
			}
			return excerpt(line)
		}
	}
	return ""
}

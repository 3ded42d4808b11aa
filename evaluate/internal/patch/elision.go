package patch

import (
	"slices"
	"strings"
)

const (
	maxElisionBytes = 160
	codeNoun        = `(?:code|file|implementation|logic|functions?|methods?|class|module|imports?|exports?|tests?|helpers?|handlers?|lines|contents?|body|definitions?|types|constants|sections?|document)`
	sameAsBefore    = `(?:unchanged|omitted|elided|(?:the )?same(?: as (?:before|above))?|as (?:before|above|is)|as-is|untouched|no changes?(?: here| needed)?|not shown)`
)

var (
	// saysOmitted matches a comment that speaks of code which is not there.
	saysOmitted = pattern(`(?i)^(?:(?:keep |the |all |your )*(?:rest of|remainder of|existing|remaining|other|previous|original|more|unchanged)(?: \w+){0,3} ` + codeNoun +
		`(?:(?: \w+){0,3} ` + sameAsBefore + `| (?:goes )?here| below| above| follows?| continues)?` +
		`|(?:(?:the )?rest|everything else)(?: is| stays| remains)?(?: ` + sameAsBefore + `)?|` + sameAsBefore + `|.*\bfor brevity|snip|etc)$`)
	endsAsBefore  = pattern(`(?i)\b` + sameAsBefore + `$`)
	mentionsCode  = pattern(`(?i)^(?:the )?(?:rest|existing|remaining|other|previous|same|unchanged)\b|\b` + codeNoun + `\b`)
	elidedBody    = pattern(`\{\s*(?:\.\.\.|…|/\*\s*(?:\.\.\.|…|unchanged|same as before)[^*]*\*/)\s*\}`)
	mayBeEmpty    = pattern(`\b(?:catch|except|else)\b`)
	markupComment = pattern(`^(?:<!--(.*)-->|\[(.*)\]|[_*]*\((.*)\)[_*]*)$`)
)

func isEllipsis(text string) bool {
	text = trim(text)
	return text == "…" || len(text) >= 3 && len(text) <= 5 && strings.Trim(text, ".") == ""
}

// commentText returns the words of a line that is all comment, or that an ellipsis makes no code.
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

// wording is how strongly a comment's words suggest omitted code.
type wording int

const (
	ordinary wording = iota
	// possible needs the code around it to show that something is missing.
	possible
	likely
	certain
)

func wordingOf(text string) wording {
	opens, closes := hasAnyPrefix(text, "...", "…", "(...", "[..."), strings.HasSuffix(text, "...") || strings.HasSuffix(text, "…")
	core := strings.Trim(text, ".…()[]-–—=:,; ")
	switch {
	case core == "":
		if opens || closes {
			return likely
		}
	case saysOmitted().MatchString(core):
		if opens || closes {
			return certain
		}
		return likely
	case opens && closes, opens && mentionsCode().MatchString(core):
		return likely
	case opens || closes || endsAsBefore().MatchString(core):
		return possible
	}
	return ordinary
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
		text, isComment := commentText(line)
		switch {
		case isProse:
			match := markupComment().FindStringSubmatch(strings.Trim(line, ".… "))
			isComment = match != nil && saysOmitted().MatchString(strings.Trim(match[1]+match[2]+match[3], ".… "))
			if isComment && !check.wasThere(line) {
				return excerpt(line)
			}
		case isComment:
			if strength := wordingOf(text); strength != ordinary && !check.wasThere(line) && check.standsIn(i, text, strength) {
				return excerpt(line)
			}
		case old != nil && check.code != nil && strings.Contains(line, "{") && definitionLine().MatchString(line):
			if elidedBody().MatchString(line) && !check.wasThere(line) {
				return excerpt(line)
			}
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
}

func (c *elisionCheck) wasThere(line string) bool {
	return c.old != nil && c.work.outline(c.file, c.old).lines[looseKey(line)]
}

func (c *elisionCheck) standsIn(at int, text string, strength wording) bool {
	isBare := text == trim(c.lines[at])
	if isBare && c.code != nil && isBlank(c.code[at]) {
		return false // in a string or a longer comment
	}
	if strength == certain || c.old == nil {
		return strength == certain
	}
	old := c.work.outline(c.file, c.old)
	if c.mine == nil {
		c.mine = outlineOf(c.file, c.content)
		c.losesNothing = c.mine.keptShare(old) == 1 && c.mine.height > old.height
	}
	if c.losesNothing {
		return false
	}
	for _, word := range identifiers(text) {
		if old.defines[word] && !c.mine.topLevel[word] && !c.mine.binds[word] && (old.exports[word] || c.mine.uses[word]) {
			return true
		}
	}
	above, below := c.nearestCode(at, -1), c.nearestCode(at, 1)
	isBody := endsWithAny(above, "{") && hasAnyPrefix(below, "}") || (isBare || below == "pass") && endsWithAny(above, ":")
	if isBody {
		return old.lines[above] && !mayBeEmpty().MatchString(above) && !c.wereNeighbours(above, below) ||
			strength == likely && definitionLine().MatchString(above) && old.family != "python"
	}
	if strength == possible {
		return false
	}
	describesNothing := isBlank(lineAt(c.lines, at+1)) || hasAnyPrefix(below, "}")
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

func (c *elisionCheck) wereNeighbours(above, below string) bool {
	if c.old.neighbours == nil {
		c.old.neighbours = map[[2]string]bool{}
		previous := ""
		for _, line := range splitLines(c.old.text) {
			if _, isComment := commentText(line); !isComment && !isBlank(line) {
				c.old.neighbours[[2]string{previous, looseKey(line)}], previous = true, looseKey(line)
			}
		}
	}
	// A closing brace and a new function are neighbours all over a file, which shows nothing.
	return c.old.neighbours[[2]string{above, below}] && (len(above) > 2 || c.mine.size >= len(c.old.text))
}

// findElisionInHunk catches a comment that replaces the lines it stands for.
func findElisionInHunk(file string, h *hunk) string {
	removed := h.side('-')
	if len(removed) == 0 || !isProgram(familyOf(file)) {
		return ""
	}
	for _, line := range h.side('+') {
		if text, ok := commentText(line); ok && wordingOf(text) == certain {
			if slices.ContainsFunc(removed, func(old string) bool { return trim(old) == trim(line) }) {
				return ""
			}
			return excerpt(line)
		}
	}
	return ""
}

// saysNoChange recognises a block that holds only a remark such as "// unchanged".
func saysNoChange(content string) bool {
	text, isComment := commentText(content)
	if !isComment {
		text = trim(content)
	}
	return len(text) < maxElisionBytes && !strings.Contains(text, "\n") && saysUnchanged().MatchString("("+strings.Trim(text, ".…()[] ")+")")
}

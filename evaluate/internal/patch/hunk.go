package patch

import (
	"slices"
	"strings"
)

// hunk replaces one run of lines.
type hunk struct {
	lines []hunkLine
	// start is the stated number of the first old line, if numbered.
	start    int
	numbered bool
	// anchors are lines said to come before the hunk, outermost first.
	anchors []string
	atEnd   bool
	// oldLacksNewline and newLacksNewline say that a side ends without a newline.
	oldLacksNewline, newLacksNewline bool
	// mayBeTruncated marks a last hunk that is shorter than its header says.
	mayBeTruncated bool
}

type hunkLine struct {
	// op is ' ', '-' or '+'.
	op   byte
	text string
	// unmarked is set when the line had no op and was taken for context.
	unmarked bool
}

// side returns the lines that have one of the ops.
func (h *hunk) side(ops ...byte) []string {
	var lines []string
	for _, line := range h.lines {
		if slices.Contains(ops, line.op) {
			lines = append(lines, line.text)
		}
	}
	return lines
}

func (h *hunk) before() []string { return h.side(' ', '-') }

func (h *hunk) after() []string { return h.side(' ', '+') }

func (h *hunk) changesAnything() bool {
	return slices.ContainsFunc(h.lines, func(line hunkLine) bool { return line.op != ' ' })
}

// newText returns the file that hunks create.
func newText(hunks []*hunk) string {
	var lines []string
	for _, h := range hunks {
		lines = append(lines, h.after()...)
	}
	if hunks[len(hunks)-1].newLacksNewline {
		return strings.Join(lines, "\n")
	}
	return joinLines(lines)
}

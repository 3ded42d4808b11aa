package patch

import (
	"slices"
	"strings"
)

// action is what an edit does to its file.
type action int

const (
	// undecided is a block that may be a file, a quotation, a fragment or an example.
	undecided action = iota
	// replace writes a block that was found to be a whole file.
	replace
	// overwrite writes content that its form says is a whole file, as a heredoc does.
	overwrite
	// create writes a file that is not expected to exist.
	create
	// extend adds content at a file's end.
	extend
	// modify applies hunks, after any move.
	modify
	remove
	// leaveOut is a change to a binary file.
	leaveOut
)

// edit is one thing that a reply says about one file, in whatever form.
type edit struct {
	action action
	form   string
	// path is empty when the edit has no header; names then holds what the text around it suggests.
	path  string
	names []name
	// from is the file that path is moved from or, with copied set, copied from.
	from   string
	copied bool
	// headersDiffer marks a move that only the --- and +++ lines imply.
	headersDiffer bool
	// continued marks content that the next edit appends to.
	continued bool
	// link marks a diff whose mode is that of a symbolic link or a submodule.
	link    bool
	content string
	hunks   []*hunk
	// swap is the exact text that a tool call's one hunk was made from.
	swap *stringSwap
	// oldBlob and newBlob are the names on a diff's index line.
	oldBlob, newBlob string
	// ragged marks a diff with a hunk that changes nothing, or stops short at a line with an unknown mark.
	ragged bool
	// continuesDiff marks a file's diff that directly follows another's, and dissimilar one that git calls a rewrite.
	continuesDiff, dissimilar bool
	// sketch marks a diff without file headers, which may only illustrate another edit.
	sketch bool
	// family is the kind of language on the fence, and intro the prose that leads to the block.
	family string
	intro  string
	// start and end bound the reply's lines that hold the edit; inNote leaves them in the note.
	start, end int
	inNote     bool
	// note is prose that the edit carried inside it, as JSON can.
	note    string
	repairs repairs
	// refusal was met while reading the edit, and is reported when the edit's turn comes.
	refusal error
}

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
	crlf     bool
}

func (l hunkLine) ending() string {
	if l.crlf {
		return "\r\n"
	}
	return "\n"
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
	var text strings.Builder
	for _, h := range hunks {
		for _, line := range h.lines {
			if line.op != '-' {
				text.WriteString(line.text + line.ending())
			}
		}
	}
	if hunks[len(hunks)-1].newLacksNewline {
		return strings.TrimSuffix(text.String(), "\n")
	}
	return text.String()
}

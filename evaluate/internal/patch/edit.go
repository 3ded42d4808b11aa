package patch

import (
	"fmt"
	"slices"
)

// The forms that Result.Forms names.
const (
	formWholeFile     = "whole_file"
	formUnifiedDiff   = "unified_diff"
	formSearchReplace = "search_replace"
	formBeginPatch    = "begin_patch"
	formHeredoc       = "heredoc"
	formJSON          = "json"
)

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
	link          bool
	content       string
	hunks         []*hunk
	// sketch marks a diff without file headers, which may only illustrate another edit.
	sketch bool
	// family is the kind of language on the fence, and intro the sentence that leads to the block.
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
func (h *hunk) after() []string  { return h.side(' ', '+') }

func (h *hunk) changesAnything() bool {
	return slices.ContainsFunc(h.lines, func(line hunkLine) bool { return line.op != ' ' })
}

// crossedContext marks the context that a hunk moves lines across: it has only additions on one side and only
// removals on the other. A diff may write a swap around either line, so both count as rewritten.
func (h *hunk) crossedContext() map[int]bool {
	ops := make([]byte, len(h.lines))
	for i, line := range h.lines {
		ops[i] = line.op
	}
	crossed := map[int]bool{}
	for _, span := range movedLines().FindAllIndex(ops, -1) {
		for i := span[0] + 1; i < span[1]-1; i++ {
			crossed[i] = true
		}
	}
	return crossed
}

var movedLines = pattern(`(?:^| )(?:\++ {1,3}-+|-+ {1,3}\++)(?: |$)`)

// repair is one kind of mending. Its id is stored with verdicts and must not change.
type repair struct{ id, words string }

var (
	repairCounts      = repair{"hunk-counts", "a hunk's line counts were wrong"}
	repairLineNumbers = repair{"line-numbers", "a hunk's line number was wrong or missing"}
	repairHeader      = repair{"diff-header", "a diff lacked its file header"}
	repairMarks       = repair{"diff-marks", "lines of a hunk lacked their leading mark"}
	repairWhitespace  = repair{"whitespace", "lines matched only with whitespace ignored"}
	repairIndent      = repair{"indentation", "added lines were indented to fit the file"}
	repairMarkers     = repair{"markers", "a SEARCH/REPLACE block had irregular markers"}
	repairSuperseded  = repair{"draft", "a later version replaced an earlier one"}
	repairPartOfLine  = repair{"part-of-line", "a search matched only part of a line"}
	repairExisting    = repair{"existing-file", "a file was created that already existed"}
	repairUnnamed     = repair{"unnamed", "a block had no path and was recognised by its content"}
	repairPath        = repair{"path", "a path was inexact"}
	repairComment     = repair{"naming-comment", "a naming comment was removed, as the format does not allow it"}
	repairFence       = repair{"fence", "a file's fence was irregular"}
	repairAppended    = repair{"appended", "a block to be added was put at the end of the file"}
	repairUnused      = repair{"unused-block", "a block of code was left out"}
)

// repairs is a set in order of arrival.
type repairs []repair

func (r *repairs) add(one repair) {
	if !slices.Contains(*r, one) {
		*r = append(*r, one)
	}
}

// repairLog records, for each kind of repair, the files that needed it.
type repairLog struct {
	kinds repairs
	first map[repair]string
	files map[repair]map[string]bool
}

func (l *repairLog) add(file string, made ...repair) {
	if l.first == nil {
		l.first, l.files = map[repair]string{}, map[repair]map[string]bool{}
	}
	for _, one := range made {
		if l.files[one] == nil {
			l.kinds.add(one)
			l.first[one], l.files[one] = file, map[string]bool{}
		}
		l.files[one][file] = true
	}
}

func (l *repairLog) list() []string {
	var lines []string
	for _, one := range l.kinds {
		where := l.first[one]
		if others := len(l.files[one]) - 1; others > 0 {
			where += fmt.Sprintf(" and %d more", others)
		}
		lines = append(lines, fmt.Sprintf("%s: %s (%s)", one.id, one.words, where))
	}
	return lines
}

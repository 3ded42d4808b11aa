package patch

import (
	"fmt"
	"slices"
)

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
	repairBinary      = repair{"binary", "a binary file or a link was left out"}
	repairEndings     = repair{"line-endings", "a diff's line endings were not the file's, or were lost in saving it"}
	repairMode        = repair{"file-mode", "a file's mode was not set"}
	repairColour      = repair{"colour", "a terminal's colours were removed"}
	repairInexact     = repair{"index-line", "the result is not the file that the diff's index line names"}
	repairUnused      = repair{"unused-block", "a block of code was left out"}
	repairCall        = repair{"call-syntax", "a tool call had raw line breaks in its JSON, or an argument with no closing tag"}
	repairOtherCall   = repair{"tool-call", "a tool call was no edit, and was not run"}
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
	files map[repair][]string
}

func (l *repairLog) add(file string, made ...repair) {
	for _, one := range made {
		l.kinds.add(one)
		l.files[one] = append(l.files[one], file)
	}
}

func (l *repairLog) list() []string {
	var lines []string
	for _, one := range l.kinds {
		where := l.files[one][0]
		distinct := slices.Compact(slices.Sorted(slices.Values(l.files[one])))
		if others := len(distinct) - 1; others > 0 {
			where += fmt.Sprintf(" and %d more", others)
		}
		lines = append(lines, fmt.Sprintf("%s: %s (%s)", one.id, one.words, where))
	}
	return lines
}

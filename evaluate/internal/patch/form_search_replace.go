package patch

import (
	"slices"
	"strconv"
	"strings"
)

var (
	searchMarker  = pattern(`(?i)^(?:(?:<{5,9}|-{5,9}) ?SEARCH ?>?(?::? (\S+\.\w+))?|<{5,9} ORIGINAL)$`)
	replaceMarker = pattern(`(?i)^(?:[<>+=]{5,9} ?REPLACE ?>?|>{5,9} UPDATED)$`)
	// brokenMarker matches what is left of a marker that is too short, too long or out of place.
	brokenMarker = pattern(`^[<>]{3,} ?(?:SEARCH|REPLACE)\b`)
	lineOption   = pattern(`^:(start|end)_line:\s*(\d{1,9})$`)
)

func isSearchMarker(line string) bool {
	line = trim(line)
	return hasAnyPrefix(line, "<<<<<", "-----") && searchMarker().MatchString(line)
}

func isReplaceMarker(line string) bool {
	line = trim(line)
	return hasAnyPrefix(line, ">>>>>", "+++++", "=====", "<<<<<") && replaceMarker().MatchString(line)
}

func isRunOf(mark, line string) bool {
	line = trim(line)
	return len(line) >= 5 && len(line) <= 9 && strings.Trim(line, mark) == ""
}

func isDivider(line string) bool { return isRunOf("=", line) }

// searchBlock locates the markers of one block. Its end is 0 if it never closes.
type searchBlock struct {
	divider, closer, end int
	// unclear is set when more than one line could be the divider.
	unclear bool
}

func findSearchBlock(lines []string, start int) searchBlock {
	var dividers []int
	for i := start + 1; i < len(lines) && !isSearchMarker(lines[i]); i++ {
		if isDivider(lines[i]) {
			dividers = append(dividers, i)
		}
		if len(dividers) == 0 || !isReplaceMarker(lines[i]) && !isRunOf(">", lines[i]) {
			continue
		}
		block := searchBlock{divider: dividers[0], closer: i, end: i + 1}
		if last := len(dividers) - 1; last > 0 && dividers[last] == i-1 {
			block.closer, dividers = i-1, dividers[:last]
		}
		if len(dividers) > 1 && dividers[0] > start+1 {
			// A heading's underline differs from the divider, which is as long as the opening marker.
			opening := trim(lines[start])
			length := len(opening) - len(strings.TrimLeft(opening, "<-"))
			dividers = slices.DeleteFunc(dividers, func(at int) bool { return len(trim(lines[at])) != length })
			if block.unclear = len(dividers) != 1; !block.unclear {
				block.divider = dividers[0]
			}
		}
		return block
	}
	if len(dividers) >= 2 {
		return searchBlock{divider: dividers[0], closer: dividers[1], end: dividers[1] + 1}
	}
	return searchBlock{}
}

func (s *scanner) readSearchReplace() (bool, error) {
	opening := s.lines[s.at]
	if !isSearchMarker(opening) {
		// Passing over the remains of a block would apply half a patch.
		if hasAnyPrefix(opening, "<<<", ">>>") && brokenMarker().MatchString(opening) && !isReplaceMarker(lineAt(s.lines, s.at-1)) {
			return true, refuse(Ambiguous, "%q belongs to no complete SEARCH/REPLACE block", excerpt(opening))
		}
		return false, nil
	}
	e := s.headerless(formSearchReplace)
	e.path = firstPath(searchMarker().FindStringSubmatch(trim(opening))[1], e.path)
	s.edits = append(s.edits, e)
	block := findSearchBlock(s.lines, s.at)
	if block.end == 0 {
		return true, refuse(Truncated, "a SEARCH/REPLACE block never closes")
	}
	if block.unclear {
		return true, refuse(Ambiguous, "a SEARCH/REPLACE block has more than one ======= line")
	}
	closing := trim(s.lines[block.closer])
	if !strings.HasSuffix(trim(opening), "H") || !strings.HasSuffix(closing, "E") || (trim(opening)[0] == '<') != (closing[0] == '>') {
		e.repairs.add(repairMarkers)
	}
	indent := len(indentOf(opening))
	search, start := withoutLineOptions(outdent(s.lines[s.at+1:block.divider], indent))
	replacement, _ := withoutLineOptions(outdent(s.lines[block.divider+1:block.closer], indent))
	s.at = block.end
	if len(trimBlankLines(search)) == 0 {
		e.action, e.content = create, joinLines(replacement)
		return true, nil
	}
	h := replacementHunk(search, replacement)
	h.start, h.numbered = start, start > 0
	e.hunks = []*hunk{h}
	return true, nil
}

// withoutLineOptions removes ":start_line:18" and the rule under it.
func withoutLineOptions(search []string) (rest []string, start int) {
	rest = search
	for strings.HasPrefix(lineAt(rest, 0), ":") {
		match := lineOption().FindStringSubmatch(trim(rest[0]))
		if match == nil {
			break
		}
		if match[1] == "start" {
			start, _ = strconv.Atoi(match[2])
		}
		rest = rest[1:]
	}
	if len(rest) < len(search) && isRunOf("-", lineAt(rest, 0)) {
		rest = rest[1:]
	}
	return rest, start
}

// replacementHunk makes context of the lines that both sides start and end with, so that they keep the file's bytes.
func replacementHunk(search, replacement []string) *hunk {
	shortest := min(len(search), len(replacement))
	head, tail := 0, 0
	for head < shortest && search[head] == replacement[head] {
		head++
	}
	for head+tail < shortest && search[len(search)-1-tail] == replacement[len(replacement)-1-tail] {
		tail++
	}
	h := &hunk{}
	add := func(op byte, lines []string) {
		for _, text := range lines {
			h.lines = append(h.lines, hunkLine{op: op, text: text})
		}
	}
	add(' ', search[:head])
	add('-', search[head:len(search)-tail])
	add('+', replacement[head:len(replacement)-tail])
	add(' ', search[len(search)-tail:])
	return h
}

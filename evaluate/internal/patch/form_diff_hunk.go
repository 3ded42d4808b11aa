package patch

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// hunkNumbers reads "@@ -1,5 +1,6 @@ heading".
var hunkNumbers = pattern(`^@@+\s*-(\d{1,9})(?:,(\d{1,9}))?\s+\+(\d{1,9})(?:,(\d{1,9}))?\s*(?:@@+(.*))?$`)

// hunkBody reads the lines of one hunk. Models often miscount, so the counts in the header only settle lines
// that could be either part of the hunk or the text after it.
type hunkBody struct {
	hunk
	lines []string
	// fenced says that a fence, a tag or a heredoc ends the diff, so that no prose follows in lines.
	fenced   bool
	creating bool
	// oldLeft and newLeft are what the counts still promise, if numbered.
	oldLeft, newLeft int
	// contextUntil saves looking ahead again for each unmarked line before it.
	contextUntil int
	changed      bool
}

func (b *hunkBody) readHeader(line string) {
	anchor := strings.Trim(line, "@ \t")
	if match := hunkNumbers().FindStringSubmatch(trim(line)); match != nil {
		b.numbered, anchor = true, match[5]
		b.start, _ = strconv.Atoi(match[1])
		b.oldLeft, b.newLeft = lineCount(match[2]), lineCount(match[4])
		if first := strings.TrimPrefix(anchor, " "); hasAnyPrefix(first, "-", "+") && !bullet().MatchString(first) {
			b.add(hunkLine{op: first[0], text: first[1:]}) // the hunk's first line, run into its header
			return
		}
	} else if _, heading, ok := strings.Cut(anchor, "@@"); ok {
		anchor = heading
	}
	if anchor = trim(anchor); strings.Trim(anchor, ".… ") != "" {
		b.anchors = append(b.anchors, anchor)
	}
}

func lineCount(text string) int {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return 1
}

// satisfied reports whether the lines so far are exactly as many as the header says.
func (b *hunkBody) satisfied() bool { return b.numbered && b.oldLeft == 0 && b.newLeft == 0 }

// read returns the index of the first line after the hunk.
func (b *hunkBody) read(at int) int {
	for ; at < len(b.lines) && !b.endsAt(at); at++ {
		line := b.lines[at]
		switch {
		case strings.HasPrefix(line, `\ `):
			b.markNoNewline()
		case hasAnyPrefix(line, " ", "+", "-"):
			b.add(hunkLine{op: line[0], text: line[1:]})
		case strings.HasPrefix(line, noBreakSpace):
			b.add(hunkLine{op: ' ', text: line[len(noBreakSpace):]})
		default:
			b.add(hunkLine{op: ' ', text: line, unmarked: true})
		}
	}
	if b.creating && b.changed {
		b.dropTextAfterFile()
	}
	// Empty lines at the end part the hunk from what follows, unless the counts claim them.
	for n := len(b.hunk.lines); n > 0 && b.hunk.lines[n-1] == (hunkLine{op: ' ', unmarked: true}); n-- {
		if b.numbered && b.oldLeft >= 0 && b.newLeft >= 0 && !b.creating {
			break
		}
		b.hunk.lines = b.hunk.lines[:n-1]
		b.tally(' ', 1)
	}
	return at
}

// dropTextAfterFile drops the lines that follow a new file's last added one, if its count ends exactly there.
func (b *hunkBody) dropTextAfterFile() {
	n := len(b.hunk.lines)
	for b.hunk.lines[n-1].op == ' ' {
		n--
	}
	if b.numbered && b.newLeft == n-len(b.hunk.lines) {
		b.hunk.lines, b.newLeft = b.hunk.lines[:n], 0
	}
}

func (b *hunkBody) add(line hunkLine) {
	line.text, line.crlf = strings.CutSuffix(line.text, "\r")
	b.hunk.lines = append(b.hunk.lines, line)
	b.tally(line.op, -1)
	b.changed = b.changed || line.op != ' '
}

func (b *hunkBody) tally(op byte, step int) {
	if op != '+' && !b.creating {
		b.oldLeft += step
	}
	if op != '-' {
		b.newLeft += step
	}
}

func (b *hunkBody) markNoNewline() {
	if n := len(b.hunk.lines); n > 0 {
		last := &b.hunk.lines[n-1]
		if last.crlf {
			last.text, last.crlf = last.text+"\r", false
		}
		op := last.op
		b.oldLacksNewline, b.newLacksNewline = b.oldLacksNewline || op != '+', b.newLacksNewline || op != '-'
	}
}

var (
	gitVersion = pattern(`^\d+\.\d+`)
	// bullet matches an item of a Markdown list, or a horizontal rule.
	bullet     = pattern(`^(?:[-+] [^\s*]|-{3,}\s*$)`)
	closingTag = pattern(`^(?:</\w+>|\]\]>)+\s*$`)
)

// isSignature recognises the "-- " and the version of git that end a mailed patch.
func isSignature(lines []string, at int) bool {
	return trim(lineAt(lines, at)) == "--" && gitVersion().MatchString(lineAt(lines, at+1))
}

// isGap recognises the ellipsis that some diffs put between hunks.
func isGap(line string) bool { return line == "..." || line == "…" }

// isBoundary reports whether a line starts something other than more of the hunk.
func (b *hunkBody) isBoundary(at int) bool {
	line := b.lines[at]
	if strings.HasPrefix(line, "--- ") && startsFileDiff(b.lines, at) {
		// A removed "-- a" above an added "++ b" looks the same, but has no hunk under it.
		return !b.numbered || b.oldLeft <= 0 || b.newLeft <= 0 || strings.HasPrefix(lineAt(b.lines, at+2), "@@") &&
			(b.oldLeft != 1 || b.newLeft != 1 || strings.ContainsAny(line, "/."))
	}
	if at >= len(b.lines)-2 && hasAnyPrefix(line, "--- a/", "--- /dev/") {
		return true // the start of a truncated header
	}
	if hasAnyPrefix(line, "//", "#") && hasAnyPrefix(lineAt(b.lines, at+1), "@@", "--- ", "diff -") && commentName(line, noFiles) != "" {
		return true // the label of the next diff
	}
	if hasAnyPrefix(line, "rename from ", "new file mode ") {
		return startsFileDiff(b.lines, at)
	}
	return hasAnyPrefix(line, "@@", "diff -", "Index: ", "*** ", "```", "~~~") || isGap(line) || isSignature(b.lines, at) ||
		isSummary(line) || strings.HasPrefix(line, "<") && closingTag().MatchString(line)
}

// endsAt reports whether a line is the first after the hunk.
func (b *hunkBody) endsAt(at int) bool {
	line := b.lines[at]
	switch {
	case b.isBoundary(at):
		return true
	case line == "-- " && (b.satisfied() || !b.fenced && strings.IndexFunc(lineAt(b.lines, at+1), unicode.IsLetter) == 0):
		return true // the signature of a mail
	case !b.fenced && b.numbered && b.oldLeft == -1 && b.newLeft == -1 && b.lines[at-1] == "" &&
		strings.HasPrefix(line, "  ") && looksLikeProse(trim(line)) && endsSentence(line):
		return true // an indented remark, after a blank line where the counts ran out
	case hasAnyPrefix(line, "+", "-"):
		return !b.fenced && b.startsList(at)
	case line == "" || hasAnyPrefix(line, " ", `\ `, noBreakSpace):
		return false
	}
	return !b.isUnmarkedContext(at)
}

// startsList tells a Markdown list or rule, after a diff with no fence, from removed and added lines.
func (b *hunkBody) startsList(at int) bool {
	if at < b.contextUntil || !b.changed || !bullet().MatchString(b.lines[at]) {
		return false
	}
	if b.lines[at-1] != "" && !b.satisfied() || b.lines[at][0] == '+' && endsWithAny(b.lines[at], ";{}") {
		return false
	}
	end := at
	for end < len(b.lines) && (bullet().MatchString(b.lines[end]) || end > at && strings.HasPrefix(b.lines[end], "  ")) {
		if b.lines[end][0] == '+' && b.lines[at][0] == '-' {
			break
		}
		end++
	}
	b.contextUntil = end
	promised := b.numbered && (b.lines[at][0] == '-' && b.oldLeft > 0 && b.oldLeft > b.newLeft || b.lines[at][0] == '+' && b.newLeft > 0)
	return !promised && !hasAnyPrefix(lineAt(b.lines, end), " ", "+", "-", "@@")
}

// isUnmarkedContext tells a context line that lost its space from the prose after the hunk.
// Ending too early would silently drop the changes below it.
func (b *hunkBody) isUnmarkedContext(at int) bool {
	if at < b.contextUntil {
		return true
	}
	prose := looksLikeProse(b.lines[at])
	if !b.fenced && (b.satisfied() || prose && b.lines[at-1] == "") {
		return false
	}
	end := at + 1
	for ; end < len(b.lines) && !b.isBoundary(end); end++ {
		line := b.lines[end]
		if !b.fenced && b.lines[end-1] == "" && looksLikeProse(line) {
			break
		}
		if hasAnyPrefix(line, "+", "-") && (b.fenced && !prose || !bullet().MatchString(line)) {
			b.contextUntil = end
			return true
		}
	}
	if b.fenced && !prose && !b.satisfied() {
		b.contextUntil = end
		return true
	}
	return false
}

// isTruncated judges a hunk with no fence at the very end of a reply. Counts that are a little off are common,
// so it also asks whether the last line is unfinished or a bracket is left open.
func (b *hunkBody) isTruncated(endsMidLine bool) bool {
	const miscount = 3
	if !b.changed {
		return true
	}
	missing := 0
	if b.numbered {
		missing = max(b.oldLeft, b.newLeft)
	}
	unbalanced := openBrackets(joinLines(b.side('+'))) != openBrackets(joinLines(b.side('-')))
	if b.hunk.lines[len(b.hunk.lines)-1].op != ' ' {
		return missing > miscount || missing > 0 && (endsMidLine || unbalanced || b.oldLeft > 0) || endsMidLine && unbalanced && !b.newLacksNewline
	}
	b.mayBeTruncated = endsMidLine && missing > 0
	return missing > 0 && b.oldLeft != b.newLeft && unbalanced || endsMidLine && missing > miscount
}

func (b *hunkBody) addRepairs(made *repairs) {
	switch {
	case !b.numbered:
		made.add(repairLineNumbers)
	case !b.satisfied():
		made.add(repairCounts)
	}
	if slices.ContainsFunc(b.hunk.lines, func(line hunkLine) bool { return line.unmarked && line.text != "" }) {
		made.add(repairMarks)
	}
}

package patch

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

var (
	colouredDiff = pattern(`(?m)^(?:\x1b\[[\d;]*m)+diff --`)
	colour       = pattern(`\x1b\[[\d;]*m`)
	crlfHeader   = pattern(`(?m)^@@ -.*\r\n`)
	// crOnly matches a whole reply, or a diff in one, that has no LF.
	crOnly = pattern(`\A.*\r.+\n?\z|(?m:^(?:diff --|--- ).*\r@@ -.*)`)
	// hunkAfterLF matches a hunk whose header ends in a bare LF, and so was not saved with CRLF.
	hunkAfterLF = pattern(`(?m)^[ \t>]*@@ -[^\r\n]*\n(?:[ \t+>\\-].*\n|\n)*`)
)

// transport is what befell a reply's diffs between git and the reply.
type transport struct{ coloured, savedWithCRLF, savedWithCR bool }

// undoTransport takes the colours out of a diff, and reads lines that end in CR alone. It doubles each CR that belongs to a line of a file,
// so that one is left once the reply's CRLF has been read as LF.
func undoTransport(reply string) (string, transport) {
	var t transport
	if t.savedWithCR = strings.Count(reply, "\r") > strings.Count(reply, "\r\n") && crOnly().MatchString(reply); t.savedWithCR {
		reply = crOnly().ReplaceAllStringFunc(reply, strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace)
	}
	if t.coloured = strings.Contains(reply, "\x1b[") && colouredDiff().MatchString(reply); t.coloured {
		reply = colour().ReplaceAllString(reply, "")
	}
	if strings.Contains(reply, "\r\n") {
		t.savedWithCRLF = crlfHeader().MatchString(reply)
		reply = hunkAfterLF().ReplaceAllStringFunc(reply, strings.NewReplacer("\r\n", "\r\r\n").Replace)
	}
	return reply, t
}

var (
	blobNames = pattern(`^index ([0-9a-f]{4,40})\.\.([0-9a-f]{4,40})\b`)
	// binaryLine matches a line of a GIT binary patch, whose base 85 may look like any markup.
	binaryLine = pattern(`^(?:(?:literal|delta) \d+|[A-Za-z](?:[!-~]{5})+)?$`)
	// summaryLine matches what git and diff write in place of the diff of a submodule or of a binary file.
	summaryLine = pattern(`^(?:Submodule (.+) [0-9a-f]{4,}\.\.\.?[0-9a-f]{4,}\b|Binary files (.+) and (.+) differ$)`)
	changedWord = pattern(`\[-.+-\]|\{\+.+\+\}`)
)

// readSummary reads a change that is only mentioned, on a line of its own.
func (s *scanner) readSummary() bool {
	line := s.lines[s.at]
	if !isSummary(line) {
		return false
	}
	match := summaryLine().FindStringSubmatch(line)
	from, to := s.stripPrefixes(gitPath(match[2]), gitPath(match[3]))
	s.edits = append(s.edits, &edit{action: leaveOut, form: formUnifiedDiff, path: firstPath(match[1], to, from), link: match[1] != ""})
	s.at++
	return true
}

func isSummary(line string) bool {
	return hasAnyPrefix(line, "Submodule ", "Binary files ") && summaryLine().MatchString(line)
}

func (s *scanner) skipBinaryPatch() {
	for hasAnyPrefix(lineAt(s.lines, s.at+1), "literal ", "delta ") {
		for s.at++; lineAt(s.lines, s.at) != "" && binaryLine().MatchString(s.lines[s.at]); {
			s.at++
		}
		if lineAt(s.lines, s.at) != "" {
			s.at--
			return
		}
	}
}

// isWordDiff reports whether the hunk that starts at a line marks words, as --word-diff does, and no whole lines.
func (s *scanner) isWordDiff(at int) bool {
	for ; at < len(s.lines) && !hasAnyPrefix(s.lines[at], "@@", "diff -", "```"); at++ {
		if line := s.lines[at]; line == "~" || !hasAnyPrefix(line, "+", "-") && changedWord().MatchString(line) {
			return true
		}
	}
	return false
}

// gitPaths splits the two paths of a "diff --git" line. They may hold spaces, but end alike unless the file moved.
func gitPaths(text string) (from, to string) {
	text = trim(text)
	at, longest := -1, 0
	for i := range min(len(text), 2*maxPathBytes) {
		if text[i] == ' ' && len(text) < 4*maxPathBytes {
			if n := len(sharedEnd(text[:i], text[i+1:])); n > longest {
				at, longest = i, n
			}
		}
	}
	for _, separator := range []string{` "b/`, " b/", ` "`, " "} {
		if at < 0 {
			at = strings.Index(text, separator)
		}
	}
	if at < 0 {
		return text, text
	}
	return gitPath(text[:at]), gitPath(text[at+1:])
}

// sharedEnd returns the folders and the name that two paths end with.
func sharedEnd(a, b string) string {
	for !strings.HasSuffix("/"+a, "/"+b) && b != "" {
		_, b, _ = strings.Cut(b, "/")
	}
	return b
}

// mnemonics matches the two prefixes of diff.mnemonicPrefix, or the usual ones.
var mnemonics = pattern(`^[abciow12]/[abciow12]/$`)

// withoutGitPrefixes reads the paths of a "diff --git" line, whatever prefixes git was told to write.
func (s *scanner) withoutGitPrefixes(e *edit, rawFrom, rawTo string) (from, to string) {
	from, to = s.stripPrefixes(rawFrom, rawTo)
	if rawFrom == rawTo && !s.exists(from) {
		return rawFrom, rawTo
	}
	shared := sharedEnd(rawFrom, rawTo)
	switch {
	case from == to || from == devNull || to == devNull:
	case mnemonics().MatchString(strings.TrimSuffix(rawFrom, shared) + strings.TrimSuffix(rawTo, shared)):
		return shared, shared
	case !s.exists(from) && !s.exists(to) && path.Base(from) == path.Base(to):
		e.repairs.add(repairPath)
		return shared, shared
	}
	return from, to
}

// inGitOrder puts the copies of each diff first, as git copies a file as it was before any of that diff.
// A file that is both renamed and rewritten, as -B shows it, is copied too.
func inGitOrder(edits []*edit) []*edit {
	for rest := edits; len(rest) > 0; {
		size := 1
		for size < len(rest) && rest[size].continuesDiff {
			size++
		}
		diff, rewritten := rest[:size], map[string]bool{}
		for _, e := range diff {
			rewritten[e.path] = rewritten[e.path] || e.dissimilar
		}
		// A file that the diff makes can be copied only if this is really several diffs, joined.
		rank, made := map[*edit]int{}, map[string]bool{}
		for _, e := range diff {
			if e.copied = e.copied || e.from != "" && rewritten[e.from]; e.copied && !made[e.from] {
				rank[e] = -1
			}
			made[e.path] = e.action == create || e.from != ""
		}
		slices.SortStableFunc(diff, func(a, b *edit) int { return cmp.Compare(rank[a], rank[b]) })
		rest = rest[size:]
	}
	return edits
}

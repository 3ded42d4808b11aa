package patch

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

func startsFileDiff(lines []string, at int) bool {
	line, next := lineAt(lines, at), lineAt(lines, at+1)
	return strings.HasPrefix(line, "diff --git ") ||
		strings.HasPrefix(line, "rename from ") && strings.HasPrefix(next, "rename to ") ||
		strings.HasPrefix(line, "new file mode ") && strings.HasPrefix(next, "--- ") ||
		strings.HasPrefix(line, "--- ") && strings.HasPrefix(next, "+++ ") ||
		hasAnyPrefix(line, "--- a/", "+++ b/") && strings.HasPrefix(next, "@@")
}

func isHunkStart(lines []string, at int) bool {
	line := lineAt(lines, at)
	return hasAnyPrefix(line, "@@ -") ||
		(trim(line) == "@@" || strings.HasPrefix(line, "@@ ")) && hasAnyPrefix(lineAt(lines, at+1), " ", "+", "-")
}

// readDiff reads one file's part of a unified diff.
func (s *scanner) readDiff() (bool, error) {
	var e *edit
	switch line := s.lines[s.at]; {
	case startsFileDiff(s.lines, s.at):
		e = &edit{action: modify, form: formUnifiedDiff, intro: s.introduction(s.at)}
		e.continuesDiff = len(s.edits) > 0 && s.proseStart == s.at
	case strings.HasPrefix(line, "@@@ -") || hasAnyPrefix(line, "diff --cc ", "diff --combined "):
		return true, refuse(DoesNotApply, "the diff is a merge's combined diff; make it against one parent")
	case s.readSummary():
		return true, nil
	case isHunkStart(s.lines, s.at):
		e = s.headerless(formUnifiedDiff)
		e.sketch, e.repairs = true, repairs{repairHeader}
	case s.at >= len(s.lines)-2 && !s.enclosed() && hasAnyPrefix(line, "--- a/", "--- /dev", "diff --g"):
		return true, refuse(Truncated, "the reply stops inside a diff's header")
	case s.isStrayChange():
		return true, refuse(Ambiguous, "the change to %q stands outside any hunk", excerpt(line[1:]))
	default:
		return false, nil
	}
	s.edits = append(s.edits, e)
	needsHunks := false
	if !e.sketch {
		var err error
		if needsHunks, err = s.readFileHeader(e); err != nil {
			return true, err
		}
	}
	if err := s.readHunks(e); err != nil {
		return true, err
	}
	if e.action == leaveOut {
		return true, nil
	}
	if needsHunks && len(e.hunks) == 0 && !s.enclosed() && s.at >= s.textEnd {
		return true, refuse(Truncated, "the reply stops after the header of the diff for %q", excerpt(e.path))
	}
	if needsHunks && len(e.hunks) == 0 && s.enclosed() {
		s.readUnmarkedFile(e)
	}
	if e.action == create && len(e.hunks) > 0 {
		e.content = newText(e.hunks)
		if slices.ContainsFunc(e.hunks, func(h *hunk) bool { return strings.Join(h.side(' '), "") != "" }) {
			e.repairs.add(repairMarks)
		}
	}
	if isSignature(s.lines, s.at) {
		s.at = min(s.at+2, len(s.lines))
	}
	return true, nil
}

// isStrayChange recognises a removed and an added line that prose has cut off from their diff.
func (s *scanner) isStrayChange() bool {
	removed, added := s.lines[s.at], lineAt(s.lines, s.at+1)
	return strings.HasPrefix(removed, "-") && strings.HasPrefix(added, "+") && !bullet().MatchString(removed) &&
		len(s.edits) > 0 && s.edits[len(s.edits)-1].form == formUnifiedDiff
}

// readUnmarkedFile reads code that stands under a diff's header as it is, with no hunk and no marks.
func (s *scanner) readUnmarkedFile(e *edit) {
	start := s.at
	for s.at < len(s.lines) && !startsFileDiff(s.lines, s.at) {
		s.at++
	}
	if body := trimBlankLines(s.lines[start:s.at]); len(body) > 0 && e.action == create {
		e.content = joinLines(body)
		e.repairs.add(repairMarks)
	} else if len(body) > 0 {
		s.addUndecided(e.path, body)
	}
}

// readHunks reads hunks until a line follows that starts none.
func (s *scanner) readHunks(e *edit) error {
	for {
		next := s.at
		for next < len(s.lines) && isBlank(s.lines[next]) {
			next++
		}
		line := lineAt(s.lines, next)
		body := hunkBody{lines: s.lines, fenced: s.enclosed() || s.openTag != "", creating: e.action == create}
		switch {
		case strings.HasPrefix(line, "@@"):
			body.readHeader(line)
			next++
		case isGap(line) && len(e.hunks) > 0:
			next++
		case len(e.hunks) == 0 && next == s.at && hasAnyPrefix(line, " ", "+", "-") && !startsFileDiff(s.lines, next) && line != "-- ":
			// The first hunk has no @@ line.
		default:
			return nil
		}
		s.at = body.read(next)
		isRegular := body.satisfied() && body.changed && lineAt(s.lines, s.at) != "~"
		if !isRegular && e.newBlob != "" && s.isWordDiff(next) {
			return refuse(DoesNotApply, "the diff for %q marks words, not lines; %s", excerpt(e.path), usePlainDiff)
		}
		stopsShort := max(body.oldLeft, body.newLeft) > 0 && lineAt(s.lines, s.at) != "" && !body.isBoundary(s.at) && s.lines[s.at-1] != ""
		e.ragged = e.ragged || !body.changed || stopsShort
		if !s.enclosed() && s.at >= s.textEnd && body.isTruncated(s.endsMidLine) {
			return refuse(Truncated, "the reply stops inside a hunk")
		}
		body.addRepairs(&e.repairs)
		e.hunks = append(e.hunks, &body.hunk)
	}
}

// readMarkedLines reads a diff block that has neither file nor hunk headers.
func (s *scanner) readMarkedLines(e *edit, lines []string) bool {
	if commentName(lineAt(lines, 0), s.exists) != "" {
		lines = lines[1:]
	}
	hunks := markedHunks(lines)
	if hunks != nil {
		s.edits = append(s.edits, &edit{
			action: modify, form: formUnifiedDiff, names: e.names, intro: e.intro, hunks: hunks, sketch: true, repairs: repairs{repairHeader},
		})
	}
	return hunks != nil
}

// markedHunks reads lines as the body of a diff, and returns nil if they change nothing.
func markedHunks(lines []string) []*hunk {
	var e edit
	inner := &scanner{lines: append([]string{"@@"}, lines...), depth: 1}
	if inner.readHunks(&e) != nil || !slices.ContainsFunc(e.hunks, (*hunk).changesAnything) {
		return nil
	}
	return e.hunks
}

const devNull = "/dev/null"

var (
	// timestamp matches what follows the path in a header: a date, or a remark such as "(original)".
	timestamp = pattern(`(?:\t.*|\s+\d{4}-\d\d-\d\d[ T].*|\s+\([\w ]+\))$`)
	// linkMode matches git's modes for a symbolic link and a submodule.
	linkMode = pattern(`^(?:new file mode|new mode|old mode|deleted file mode|index \S+) (?:120000|160000)\b`)
)

// readFileHeader reads the paths and the action. It reports whether hunks must follow, as they need not after a rename.
func (s *scanner) readFileHeader(e *edit) (needsHunks bool, err error) {
	var from, to, rawFrom, rawTo string
	moved, needsHunks := false, true
	if rest, ok := strings.CutPrefix(s.lines[s.at], "diff --git "); ok {
		rawFrom, rawTo = gitPaths(rest)
		from, to = s.withoutGitPrefixes(e, rawFrom, rawTo)
		s.at++
	}
	for ; s.at < len(s.lines); s.at++ {
		line := s.lines[s.at]
		e.link = e.link || linkMode().MatchString(line)
		if hasAnyPrefix(line, "new mode", "new file mode 100755") {
			e.repairs.add(repairMode)
		}
		if blobs := blobNames().FindStringSubmatch(line); blobs != nil {
			e.oldBlob, e.newBlob = blobs[1], blobs[2]
		} else if hasAnyPrefix(line, "dissimilarity ") {
			e.dissimilar = true
		} else if hasAnyPrefix(line, "rename from ", "copy from ") {
			from, moved, e.copied = gitPath(strings.SplitN(line, " ", 3)[2]), true, line[0] == 'c'
		} else if hasAnyPrefix(line, "rename to ", "copy to ") {
			to, moved, needsHunks = gitPath(strings.SplitN(line, " ", 3)[2]), true, false
		} else if hasAnyPrefix(line, "new file") {
			e.action, needsHunks = create, false
		} else if hasAnyPrefix(line, "deleted file") {
			e.action, needsHunks = remove, false
		} else if hasAnyPrefix(line, "new mode") {
			needsHunks = false
		} else if hasAnyPrefix(line, "GIT binary patch", "Binary files ") {
			s.skipBinaryPatch()
			s.at++
			if e.path = to; e.action != remove {
				e.action = leaveOut
			}
			return false, nil
		} else if !hasAnyPrefix(line, "index ", "old mode", "similarity ") {
			break
		}
	}

	// A header that needs no hunks may be followed directly by another file's.
	if next, ok := strings.CutPrefix(lineAt(s.lines, s.at), "--- "); ok && !needsHunks && from != "" && e.action != create {
		if next = headerPath(next); next != devNull && !strings.HasSuffix(next, path.Base(from)) && !strings.HasSuffix(next, path.Base(to)) {
			if e.path = to; moved {
				e.from = from
			}
			return false, nil
		}
	}
	oldName, hasOld := s.headerLine("--- ")
	newName, hasNew := s.headerLine("+++ ")
	known := map[string]string{rawFrom: from, rawTo: to, devNull: devNull}
	if from == to && known[oldName] != "" && known[newName] != "" {
		oldName, newName = known[oldName], known[newName]
	} else {
		oldName, newName = s.stripPrefixes(oldName, newName)
	}
	// Every path in the header must be safe, the ones that end up unused too.
	for _, file := range []string{from, to, oldName, newName} {
		if _, err := cleanPath(file); err != nil && file != "" && file != devNull {
			e.path = file
			return false, err
		}
	}
	switch {
	case oldName == devNull:
		e.action = create
	case newName == devNull:
		e.action = remove
	}
	if !moved {
		from, to = firstPath(oldName, from, newName, to), firstPath(newName, to, oldName, from)
	}
	if e.path = to; e.action != modify && rawTo != "" && sharedEnd(rawFrom, rawTo) == "" && rawFrom != devNull && rawTo != devNull {
		e.repairs.add(repairPath) // the prefixes run into the name
	}
	if e.action == modify && from != to {
		e.from, e.headersDiffer = from, !moved
	}
	if e.path == "" {
		err = refuse(Ambiguous, "a diff's header names no file")
	}
	return (needsHunks || hasOld || hasNew) && e.action != remove, err
}

func (s *scanner) headerLine(prefix string) (string, bool) {
	rest, ok := strings.CutPrefix(lineAt(s.lines, s.at), prefix)
	if !ok {
		return "", false
	}
	s.at++
	return headerPath(rest), true
}

func headerPath(text string) string { return gitPath(timestamp().ReplaceAllString(text, "")) }

func gitPath(text string) string {
	text = trim(text)
	if unquoted, err := strconv.Unquote(text); err == nil {
		return unquoted
	}
	if text == "dev/null" || text == "a/dev/null" || text == "b/dev/null" {
		return devNull
	}
	return text
}

// stripPrefixes removes git's a/ and b/, unless the repository has a folder of that name that the header means.
func (s *scanner) stripPrefixes(from, to string) (string, string) {
	strip := func(file, other string) string {
		paired := file != other && hasAnyPrefix(other, "a/", "b/")
		if hasAnyPrefix(file, "a/", "b/") && (paired || !s.exists(file)) {
			return file[2:]
		}
		return file
	}
	return strip(from, to), strip(to, from)
}

package patch

import (
	"path"
	"strconv"
	"strings"
)

const devNull = "/dev/null"

var (
	// timestamp matches what follows the path in a header: a date, or a remark such as "(original)".
	timestamp = pattern(`(?:\t.*|\s+\d{4}-\d\d-\d\d[ T].*|\s+\([\w ]+\))$`)
	// linkMode matches git's modes for a symbolic link and a submodule.
	linkMode = pattern(`^(?:new file mode|new mode|old mode|deleted file mode|index \S+) (?:120000|160000)\b`)
)

// readFileHeader reads the paths and the action. It reports whether hunks must follow, as they need not after a rename.
func (s *scanner) readFileHeader(e *edit) (needsHunks bool, err error) {
	var from, to string
	moved, needsHunks := false, true
	if rest, ok := strings.CutPrefix(s.lines[s.at], "diff --git "); ok {
		from, to = s.stripPrefixes(gitPaths(rest))
		s.at++
	}
	for ; s.at < len(s.lines); s.at++ {
		line := s.lines[s.at]
		e.link = e.link || linkMode().MatchString(line)
		if hasAnyPrefix(line, "rename from ", "copy from ") {
			from, moved, e.copied = headerPath(strings.SplitN(line, " ", 3)[2]), true, line[0] == 'c'
		} else if hasAnyPrefix(line, "rename to ", "copy to ") {
			to, moved, needsHunks = headerPath(strings.SplitN(line, " ", 3)[2]), true, false
		} else if hasAnyPrefix(line, "new file") {
			e.action, needsHunks = create, false
		} else if hasAnyPrefix(line, "deleted file") {
			e.action, needsHunks = remove, false
		} else if hasAnyPrefix(line, "new mode") {
			needsHunks = false
		} else if hasAnyPrefix(line, "GIT binary patch", "Binary files ") && e.action != remove {
			err = refuse(DoesNotApply, "the diff for %q is binary", excerpt(to))
		} else if !hasAnyPrefix(line, "index ", "old mode", "similarity ", "dissimilarity ", "Binary files ") {
			break
		}
	}

	// A header that needs no hunks may be followed directly by another file's.
	if next, ok := strings.CutPrefix(lineAt(s.lines, s.at), "--- "); ok && !needsHunks && from != "" && e.action != create {
		if next = headerPath(next); next != devNull && !strings.HasSuffix(next, path.Base(from)) && !strings.HasSuffix(next, path.Base(to)) {
			if e.path = to; moved {
				e.from = from
			}
			return false, err
		}
	}
	oldName, hasOld := s.headerLine("--- ")
	newName, hasNew := s.headerLine("+++ ")
	oldName, newName = s.stripPrefixes(oldName, newName)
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
	e.path = to
	if e.action == modify && from != to {
		e.from, e.headersDiffer = from, !moved
	}
	if e.path == "" && err == nil {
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

func headerPath(text string) string {
	text = trim(timestamp().ReplaceAllString(text, ""))
	if unquoted, err := strconv.Unquote(text); err == nil {
		return unquoted
	}
	if text == "dev/null" || text == "a/dev/null" || text == "b/dev/null" {
		return devNull
	}
	return text
}

func gitPaths(text string) (from, to string) {
	text = trim(text)
	for _, separator := range []string{` "b/`, " b/", " "} {
		if at := strings.Index(text, separator); at >= 0 {
			return headerPath(text[:at]), headerPath(text[at+1:])
		}
	}
	return text, text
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

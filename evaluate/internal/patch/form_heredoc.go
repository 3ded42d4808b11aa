package patch

import (
	"path"
	"strings"
)

// heredoc is a shell line that feeds the lines under it to cat, tee or a patch program.
type heredoc struct {
	word      string
	quoted    bool
	stripTabs bool
	indent    int
	// path is empty when the lines are a patch.
	path    string
	appends bool
}

const shellWord = `("[^"]+"|'[^']+'|[^\s<>|;&]+)`

var (
	// heredocWord reads "<<EOF", "<<-EOF" and "<<'EOF'".
	heredocWord    = pattern(`<<(-?)\s*(['"\\]?)([A-Za-z_][\w.-]*)['"]?`)
	heredocCommand = pattern(`(?:^|&&|;|\||["'])\s*(?:\$ )?(?:sudo )?(cat|tee|git apply|git am|patch|apply_?patch)[\s<>]`)
	redirection    = pattern(`(?:^|[^\d>])(>>?)\s*` + shellWord)
	teeTarget      = pattern(`\btee\s+(-a\s+)?` + shellWord)
	moveCommand    = pattern(`^mv (?:-f )?` + shellWord + ` ` + shellWord + `$`)
	// changeFolder captures the folder that a cd goes to.
	changeFolder = pattern(`(?:^\$?|&&|;)\s*cd\s+` + shellWord + `\s*(?:&&|;|$)`)
)

func openingHeredoc(line string) (heredoc, bool) {
	if !strings.Contains(line, "<<") || len(line) > 2*maxPathBytes {
		return heredoc{}, false
	}
	word := heredocWord().FindStringSubmatch(line)
	if word == nil || !heredocCommand().MatchString(line) {
		return heredoc{}, false
	}
	doc := heredoc{word: word[3], quoted: word[2] != "", stripTabs: word[1] != "", indent: len(indentOf(line))}
	command := strings.Replace(line, word[0], " ", 1)
	if target := teeTarget().FindStringSubmatch(command); target != nil {
		doc.path, doc.appends = strings.Trim(target[2], `"'`), target[1] != ""
	} else if target := redirection().FindStringSubmatch(command); target != nil {
		doc.path, doc.appends = strings.Trim(target[2], `"'`), target[1] == ">>"
	}
	if doc.path == devNull || familyOf(doc.path) == "diff" {
		doc.path = ""
	}
	return doc, true
}

func (h heredoc) closedBy(line string) bool {
	indented := len(indentOf(line)) > h.indent && !h.stripTabs
	return !indented && strings.TrimRight(trim(line), `"')]}`) == h.word
}

// end finds the line that closes the heredoc opened at start, or -1.
func (h heredoc) end(lines []string, start int) int {
	for i := start + 1; i < len(lines); i++ {
		if h.closedBy(lines[i]) {
			return i
		}
	}
	return -1
}

// followCd tracks the folder that later heredocs write to. A cd to a folder that the repository lacks, and that
// the script did not make, is taken to enter the repository itself.
func (s *scanner) followCd(writes bool) {
	line := s.lines[s.at]
	if !strings.Contains(line, "cd ") || len(line) > 2*maxPathBytes {
		return
	}
	match := changeFolder().FindStringSubmatch(line)
	if match == nil {
		return
	}
	to := strings.Trim(match[1], `"'`)
	folder := path.Join(s.folder, to)
	switch made := strings.Contains(lineAt(s.lines, s.at-1)+line, "mkdir "); {
	case hasAnyPrefix(to, "/", "~") && writes:
		s.folder = to
	case hasAnyPrefix(to, "/", "~", "$"), len(folder) > maxPathBytes:
		s.folder = ""
	case s.hasFolder(folder), strings.HasPrefix(folder, ".."), made && strings.Count(lineAt(s.lines, s.at-1)+line, to) > 1:
		s.folder = folder
	}
}

func (s *scanner) readHeredoc() (bool, error) {
	doc, ok := openingHeredoc(s.lines[s.at])
	if s.followCd(doc.path != ""); !ok {
		return false, nil
	}
	if s.folder != "" && doc.path != "" && !strings.HasPrefix(doc.path, "/") {
		doc.path = s.folder + "/" + doc.path
	}
	e := &edit{action: overwrite, form: formHeredoc, path: doc.path}
	if doc.appends {
		e.action = extend
	}
	if doc.path != "" {
		s.edits = append(s.edits, e)
	}
	end := doc.end(s.lines, s.at)
	if end < 0 {
		return true, refuse(Truncated, "a heredoc never reaches its %s", excerpt(doc.word))
	}
	body := outdent(s.lines[s.at+1:end], doc.indent)
	var err error
	if doc.path == "" {
		_, err = s.scanInside(body, nil)
	} else {
		e.content = doc.content(body)
		// A file written under a temporary name and moved into place at once.
		if match := moveCommand().FindStringSubmatch(trim(lineAt(s.lines, end+1))); match != nil && match[1] == doc.path && isPath(match[2], s.exists) {
			e.path = match[2]
		}
		if n := len(s.edits); n > 1 && doc.appends && s.edits[n-2].path == e.path {
			s.edits[n-2].continued = true
		}
	}
	s.at = end + 1
	return true, err
}

// content returns the body and expands nothing. If the author escaped every $ and ` for the shell, that is undone.
func (h heredoc) content(body []string) string {
	var text strings.Builder
	for _, line := range body {
		if h.stripTabs {
			line = strings.TrimLeft(line, "\t")
		}
		text.WriteString(line + "\n")
	}
	content := text.String()
	special := strings.Count(content, "$") + strings.Count(content, "`")
	escaped := strings.Count(content, `\$`) + strings.Count(content, "\\`")
	if h.quoted || escaped == 0 || escaped < special {
		return content
	}
	return strings.NewReplacer(`\$`, "$", "\\`", "`", `\\`, `\`).Replace(content)
}

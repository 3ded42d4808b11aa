package patch

import "strings"

// maxNesting allows a diff in a heredoc in a fence in a fence, and bounds how often a line is read.
const maxNesting = 3

// scanner splits a reply into edits and prose. It decides nothing that depends on a file's content.
type scanner struct {
	lines       []string
	endsMidLine bool
	exists      func(name string) bool
	// outer is the scanner of the text around a fence or heredoc, whose body this one reads.
	outer *scanner
	depth int
	// inherited holds the names given to the enclosing block.
	inherited []name

	at int
	// textEnd is where the blank lines at the end begin.
	textEnd int
	// proseStart is where the text since the last block begins.
	proseStart int
	// openTag is a wrapper such as <patch> that has not closed yet; tagPath is the path it gave.
	openTag string
	tagPath string
	// notJSONUntil keeps a long run of brackets from being decoded once for each of its lines.
	notJSONUntil int
	markup       []int
	edits        []*edit
}

// scan reads to the end. After an error, edits holds what was read so far.
func (s *scanner) scan() error {
	readers := []func() (bool, error){
		s.readTag, s.readFence, s.readEnvelope, s.readSearchReplace, s.readDiff, s.readHeredoc, s.readBareJSON,
	}
	for s.textEnd = len(s.lines); s.textEnd > 0 && isBlank(s.lines[s.textEnd-1]); {
		s.textEnd--
	}
	for s.at < len(s.lines) {
		if err := s.readNext(readers); err != nil {
			return err
		}
	}
	if s.openTag != "" && !s.enclosed() {
		return refuse(Truncated, "the reply stops before </%s>", s.openTag)
	}
	return nil
}

func (s *scanner) readNext(readers []func() (bool, error)) error {
	if isBlank(s.lines[s.at]) {
		s.at++
		return nil
	}
	start, known := s.at, len(s.edits)
	for _, read := range readers {
		found, err := read()
		if err != nil {
			return err
		}
		if !found {
			continue
		}
		if len(s.edits) == known {
			return nil
		}
		if s.labelledAbove(start, s.edits[known]) {
			start = s.lastProseLine(start)
		}
		for _, e := range s.edits[known:] {
			e.start, e.end = start, s.at
		}
		s.proseStart = s.at
		return nil
	}
	s.at++
	return nil
}

func (s *scanner) enclosed() bool { return s.outer != nil }

// scanInside reads the body of a block and reports whether it held edits.
func (s *scanner) scanInside(body []string, names []name) (bool, error) {
	if s.depth == maxNesting {
		return false, nil
	}
	inner := &scanner{lines: body, exists: s.exists, outer: s, depth: s.depth + 1, inherited: names, tagPath: s.tagPath}
	err := inner.scan()
	intro := s.introduction(s.at)
	for _, e := range inner.edits {
		if e.intro == "" {
			e.intro = intro
		}
	}
	s.edits = append(s.edits, inner.edits...)
	return len(inner.edits) > 0, err
}

// headerless starts an edit whose file can only be named by the text around it.
func (s *scanner) headerless(form string) *edit {
	e := &edit{action: modify, form: form, path: s.tagPath, intro: s.introduction(s.at)}
	e.names = append(s.namesAbove(s.at), s.inherited...)
	return e
}

var (
	wrapperTag = pattern(`^<(/?)(patch|diff|edits?|changes|files|answer|solution|replace_in_file|apply_diff|write_to_file|args|line_count)(?:\s[^<>]*)?>`)
	pathTag    = pattern(`^<(?:path|file_path|filename)>([^<>]+)</\w+>$`)
	fileTag    = pattern(`^<(file|content)(\s[^<>]*)?>$`)
	pathOption = pattern(`\b(?:path|name|file|filename|filepath|title)\s*[=:]\s*(?:"([^"]+)"|'([^']+)'|([^\s"'{}]+))`)
)

// readTag follows the XML that coding tools wrap around their edits.
func (s *scanner) readTag() (bool, error) {
	line := trim(s.lines[s.at])
	if !strings.HasPrefix(line, "<") {
		return false, nil
	}
	if tag, file := openingFileTag(line); tag != "" && (file != "" || s.tagPath != "") {
		return true, s.readFileTag(tag, file)
	}
	if match := pathTag().FindStringSubmatch(line); match != nil {
		s.tagPath = trim(match[1])
	} else if match := wrapperTag().FindStringSubmatch(line); match != nil {
		rest := line[len(match[0]):]
		if hasAnyPrefix(rest, "diff --git ", "--- ", "*** Begin Patch") {
			s.lines[s.at], s.openTag = rest, match[2]
			return true, nil
		}
		if rest != "" && match[2] != "line_count" {
			return false, nil
		}
		s.followWrapper(match[2], match[1] == "/", match[0])
	} else {
		return false, nil
	}
	s.markup = append(s.markup, s.at)
	s.at++
	return true, nil
}

func (s *scanner) followWrapper(tag string, closing bool, text string) {
	switch {
	case closing && tag == s.openTag:
		s.openTag, s.tagPath = "", ""
	case !closing && s.openTag == "" && tag != "line_count" && tag != "answer" && tag != "solution":
		s.openTag, s.tagPath = tag, optionPath(text)
	}
}

func openingFileTag(line string) (tag, file string) {
	if !hasAnyPrefix(trim(line), "<file", "<content") {
		return "", ""
	}
	match := fileTag().FindStringSubmatch(trim(line))
	if match == nil {
		return "", ""
	}
	return match[1], optionPath(match[2])
}

func optionPath(text string) string {
	match := pathOption().FindStringSubmatch(text)
	if match == nil {
		return ""
	}
	return match[1] + match[2] + match[3]
}

// readFileTag reads <file path="..."> and <content>, which hold a whole file or edits to it.
func (s *scanner) readFileTag(tag, file string) error {
	if file == "" {
		file = s.tagPath
	}
	names := []name{{path: file, firm: true}}
	for end := s.at + 1; end < len(s.lines); end++ {
		if trim(s.lines[end]) != "</"+tag+">" {
			continue
		}
		body := s.lines[s.at+1 : end]
		defer func() { s.at = end + 1 }()
		_, fenced := openingFence(lineAt(trimBlankLines(body), 0))
		if fenced || startsWithEdits(body) {
			if found, err := s.scanInside(body, names); found || err != nil {
				return err
			}
		}
		s.edits = append(s.edits, &edit{action: offer, form: formWholeFile, names: names, content: joinLines(body)})
		return nil
	}
	s.edits = append(s.edits, &edit{path: file})
	return refuse(Truncated, "the reply stops before </%s>", tag)
}

// readBareSource takes a reply that is nothing but code for a block without a fence.
func (s *scanner) readBareSource() error {
	body := trimBlankLines(s.lines)
	if len(body) == 0 {
		return nil
	}
	first, last := body[0], body[len(body)-1]
	opensAsCode := headerLine().MatchString(first) || definitionLine().MatchString(first) || hasAnyPrefix(first, "//", "/*", `"""`)
	if !opensAsCode || looksLikeProse(last) {
		return nil
	}
	content := joinLines(body)
	if openBrackets(blankOut(content, "javascript")) > 0 {
		return refuse(Truncated, "the reply stops partway through its code")
	}
	e := &edit{action: offer, form: formWholeFile, content: content, end: len(s.lines), repairs: repairs{repairFence}}
	if file := commentName(first, s.exists); file != "" {
		e.names = []name{{path: file, firm: true}}
	}
	s.edits = append(s.edits, e)
	return nil
}

// note returns the reply without its edits, their labels and their markup.
func (s *scanner) note() string {
	dropped := make([]bool, len(s.lines))
	for _, i := range s.markup {
		dropped[i] = true
	}
	done := 0
	for _, e := range s.edits {
		for i := max(e.start, done); i < e.end && !e.inNote; i++ {
			dropped[i], done = true, e.end
		}
	}
	var kept []string
	gap := false
	for i, line := range s.lines {
		switch {
		case dropped[i]:
			gap = true
		case gap && isBlank(line):
		case gap:
			kept, gap = append(trimBlankLines(kept), "", line), false
		default:
			kept = append(kept, line)
		}
	}
	for _, e := range s.edits {
		if e.note != "" {
			kept = append(trimBlankLines(kept), "", e.note)
		}
	}
	return strings.Join(trimBlankLines(kept), "\n")
}

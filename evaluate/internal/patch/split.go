package patch

import (
	"slices"
	"strings"
)

// maxNesting allows a diff in a heredoc in a fence in a fence, and bounds how often a line is read.
const maxNesting = 3

// scanner splits a reply into edits and prose. It decides nothing that depends on a file's content.
type scanner struct {
	lines       []string
	endsMidLine bool
	exists      func(name string) bool
	hasFolder   func(name string) bool
	// depth counts the fences, tags and heredocs around the lines.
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
	// closers keeps each tag's closer from being looked for twice.
	closers map[string]closer
	// folder is where the shell commands so far have gone with cd.
	folder string
	// spareNames stood above a block that was not their file, such as a command, and may be meant for the next.
	spareNames []name
	// notJSONUntil keeps a long run of brackets from being decoded once for each of its lines.
	notJSONUntil int
	// marginEnd keeps a margin from being taken off twice.
	marginEnd int
	// unread is the text from the line unreadAt on, once a tool call has needed it.
	unread   string
	unreadAt int
	calls    int
	// inCall is set while the JSON inside a call's markup is read.
	inCall bool
	// otherCalls names the tools that were called for something else than an edit. Inner scanners share it.
	otherCalls *[]string
	markup     []int
	edits      []*edit
}

// reader reads one kind of block at the scanner's line, and reports whether there was one.
type reader func() (found bool, err error)

// split reads a whole answer. After an error, edits holds what was read so far.
func (s *scanner) split() error {
	s.otherCalls = new([]string)
	if err := s.scan(); err != nil || len(s.edits)+len(*s.otherCalls) > 0 {
		return err
	}
	return s.readBareSource()
}

// scan reads the lines to their end.
func (s *scanner) scan() error {
	// What wraps a block comes off first, and then its form can be named.
	readers := append([]reader{s.readTag, s.readCall, s.removeMargin, s.readFence}, s.formReaders()...)
	s.closers = map[string]closer{}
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

// readNext reads one block, or passes one line of prose.
func (s *scanner) readNext(readers []reader) error {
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

// enclosed reports whether the lines are the body of a block. Their end is then known not to be a truncated reply's.
func (s *scanner) enclosed() bool { return s.depth > 0 }

// scanInside reads the body of a block and reports whether it held edits.
func (s *scanner) scanInside(body []string, names []name) (bool, error) {
	if s.depth == maxNesting {
		return false, nil
	}
	inner := &scanner{lines: slices.Clone(body), exists: s.exists, hasFolder: s.hasFolder, depth: s.depth + 1, inherited: names, tagPath: s.tagPath, otherCalls: s.otherCalls}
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

// removeMargin takes the indent or the quotation marks off a patch, for the other readers to find it.
func (s *scanner) removeMargin() (bool, error) {
	line := s.lines[s.at]
	margin := indentOf(line)
	if strings.HasPrefix(line, "> ") {
		margin = "> "
	}
	if margin == "" || s.at < s.marginEnd || s.enclosed() && s.at > 0 {
		return false, nil
	}
	opening := []string{line[len(margin):], strings.TrimPrefix(lineAt(s.lines, s.at+1), margin)}
	if !startsFileDiff(opening, 0) && !isEnvelopeStart(opening[0]) && (margin != "> " || !strings.HasPrefix(opening[0], "```")) {
		return false, nil
	}
	for s.marginEnd = s.at; s.marginEnd < len(s.lines); s.marginEnd++ {
		rest, ok := strings.CutPrefix(s.lines[s.marginEnd], margin)
		if !ok && trim(rest) != trim(margin) {
			break
		}
		if !ok {
			rest = ""
		}
		s.lines[s.marginEnd] = rest
	}
	s.unread = ""
	return true, nil
}

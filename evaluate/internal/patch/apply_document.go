package patch

import "strings"

// line is one line of a document. A removed line stays in the list, so that a
// later edit can still be placed against the original and an earlier edit can be undone.
type line struct {
	text string
	// ending is "\n" or "\r\n".
	ending string
	// number counts the original's lines from 1. It is 0 for an added line.
	number             int
	addedBy, removedBy *section
	prev, next         *line
}

// section is what one diff or SEARCH/REPLACE block did to one document.
type section struct {
	added, removed []*line
	undone         bool
	// lackedNewline is the document's state before the section changed its last newline.
	lackedNewline, changedNewline bool
	// numbering caches the lines as they stood before the section.
	numbering []*line
}

// document is a file under edit, indexed so that placing a hunk does not cost a pass over it.
type document struct {
	head, tail *line
	original   []*line
	// byText finds lines by their looseKey.
	byText map[string][]*line
	// prefix is the file's byte-order mark, if it has one, which only a hunk that shows it may move or drop.
	prefix string
	// ending is the line ending for added lines.
	ending string
	// lacksNewline is set when the last line has no newline.
	lacksNewline bool
	// sections counts the edits that are in force.
	sections int
	budget   *budget
}

func newDocument(text string, b *budget) *document {
	d := &document{head: &line{}, tail: &line{}, byText: map[string][]*line{}, ending: lineEnding(text), budget: b}
	d.head.next, d.tail.prev = d.tail, d.head
	if rest, ok := strings.CutPrefix(text, byteOrderMark); ok && rest != "" {
		d.prefix, text = byteOrderMark, rest
	}
	d.lacksNewline = text != "" && !strings.HasSuffix(text, "\n")
	texts := splitLines(text)
	lines := make([]line, len(texts))
	for i, text := range texts {
		lines[i] = line{text: text, ending: "\n", number: i + 1}
		if d.lacksNewline && i == len(texts)-1 {
			lines[i].ending = d.ending
		} else if rest, ok := strings.CutSuffix(text, "\r"); ok {
			lines[i].text, lines[i].ending = rest, "\r\n"
		}
		d.original = append(d.original, &lines[i])
		d.insertAfter(d.tail.prev, &lines[i])
	}
	return d
}

// showPrefix makes the byte-order mark a part of the first line, as it is for git.
func (d *document) showPrefix() {
	if first := d.now().next(d.head); first != nil {
		first.text, d.prefix = d.prefix+first.text, ""
	}
}

// lineEnding gives the ending that most of a text's lines have.
func lineEnding(text string) string {
	if 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") {
		return "\r\n"
	}
	return "\n"
}

func (d *document) insertAfter(at, added *line) {
	added.prev, added.next = at, at.next
	at.next.prev, at.next = added, added
	key := looseKey(added.text)
	d.byText[key] = append(d.byText[key], added)
}

func (d *document) String() string {
	var text strings.Builder
	text.WriteString(d.prefix)
	ending := ""
	for l := d.head.next; l != d.tail; l = l.next {
		if l.removedBy == nil {
			text.WriteString(ending)
			text.WriteString(l.text)
			ending = l.ending
		}
	}
	if !d.lacksNewline {
		text.WriteString(ending)
	}
	return text.String()
}

// undo takes back a section, and any later one that rewrote its lines.
func (d *document) undo(first *section) {
	for pending := []*section{first}; len(pending) > 0; pending = pending[1:] {
		s := pending[0]
		if s.undone {
			continue
		}
		s.undone = true
		d.sections--
		for _, l := range s.removed {
			l.removedBy = nil
		}
		for _, l := range s.added {
			if l.removedBy != nil {
				pending = append(pending, l.removedBy)
			}
			l.prev.next, l.next.prev = l.next, l.prev
		}
		if s.changedNewline {
			d.lacksNewline = s.lackedNewline
		}
	}
}

// view is a document at one time: originally, before a section, or now.
type view struct {
	*document
	isOriginal bool
	before     *section
}

func (d *document) originally() view { return view{document: d, isOriginal: true} }

func (d *document) asBefore(s *section) view { return view{document: d, before: s} }

func (d *document) now() view { return view{document: d} }

func (v view) shows(l *line) bool {
	switch {
	case l.addedBy != nil && (v.isOriginal || l.addedBy == v.before || l.addedBy.undone):
		return false
	case v.isOriginal:
		return true
	}
	return l.removedBy == nil || l.removedBy == v.before
}

// next returns nil after the view's last line, as previous does before its first.
func (v view) next(l *line) *line {
	if v.isOriginal && l.number > 0 {
		return v.numbered(l.number + 1)
	}
	for l = l.next; l != v.tail && v.budget.spend(1); l = l.next {
		if v.shows(l) {
			return l
		}
	}
	return nil
}

func (v view) previous(l *line) *line {
	if v.isOriginal && l.number > 0 {
		return v.numbered(l.number - 1)
	}
	for l = l.prev; l != v.head && v.budget.spend(1); l = l.prev {
		if v.shows(l) {
			return l
		}
	}
	return nil
}

// numbered returns the line with a number, or nil. In the middle of an edit, no line has a number that its author knew.
func (v view) numbered(number int) *line {
	lines := v.original
	if !v.isOriginal {
		if v.before == nil {
			return nil
		}
		if v.before.numbering == nil {
			for l := v.next(v.head); l != nil; l = v.next(l) {
				v.before.numbering = append(v.before.numbering, l)
			}
		}
		lines = v.before.numbering
	}
	if number < 1 || number > len(lines) {
		return nil
	}
	return lines[number-1]
}

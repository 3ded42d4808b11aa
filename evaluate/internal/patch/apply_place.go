package patch

import (
	"slices"
	"strings"
)

// place finds a hunk. Its author may have written it against the original file, or against the file as
// the earlier edits left it, so it is looked for in both.
func (m *modification) place(h *hunk) place {
	old := h.before()
	original := m.doc.originally().locate(old, h)
	if original.found() && (m.isFirst || original.byNumber && m.edit.form == formSearchReplace && isIntact(original)) {
		return original
	}
	recent := original
	if !m.isFirst {
		recent = m.doc.asBefore(m.section).locate(old, h)
	}
	switch {
	case !original.found() && !recent.found():
		// Of several matches, this edit's earlier hunks may have left only one.
		now := m.doc.now().locate(old, h)
		if !recent.several && original.several || recent.several && !now.found() {
			return place{several: true}
		}
		return now
	case !original.found():
		// A correction speaks of the original, so a match that the earlier edit left over does not place it.
		if original.several && m.corrects() {
			return original
		}
		return recent
	case !recent.found():
		if recent.several && !original.byNumber && !original.byAnchor {
			return recent
		}
		return original
	case slices.Equal(original.lines, recent.lines) && original.after == recent.after:
		return recent
	case recent.loose && !original.loose:
		return original // of two places, the exact match wins
	case original.loose && !recent.loose:
		return recent
	case original.byNumber && recent.byNumber:
		return place{several: true}
	case slices.ContainsFunc(recent.lines, func(l *line) bool { return l.addedBy != nil }) && !m.corrects():
		return recent // the hunk builds on lines that an earlier edit added
	}
	return original
}

func isIntact(p place) bool {
	return !slices.ContainsFunc(p.lines, func(l *line) bool { return l.removedBy != nil })
}

// placeMended tries again with a hunk that matches nowhere: without blank context at its ends, with empty
// lines read as added, and as a search for part of a line. No line that has text is ever dropped.
func (m *modification) placeMended(h *hunk) (*hunk, place) {
	mended := *h
	mended.lines = slices.Clone(h.lines)
	isBlankContext := func(l hunkLine) bool { return l.op == ' ' && isBlank(l.text) }
	for n := len(mended.lines); isBlankContext(mended.lines[n-1]); n-- {
		mended.lines = mended.lines[:n-1]
	}
	for isBlankContext(mended.lines[0]) {
		mended.lines = mended.lines[1:]
		mended.start++
	}
	if len(mended.lines) < len(h.lines) && len(mended.before()) > 0 {
		if p := m.place(&mended); p.found() || p.several {
			p.loose = true
			return &mended, p
		}
	}
	if markEmptyLines(mended.lines) && len(mended.before()) > 0 {
		if p := m.place(&mended); p.found() || p.several {
			m.edit.repairs.add(repairMarks)
			return &mended, p
		}
	}
	if m.edit.form != formUnifiedDiff && m.edit.form != formBeginPatch {
		return m.placeWithinLine(h)
	}
	return h, place{}
}

// markEmptyLines reads an empty line between two added lines as added, and reports whether there was one.
func markEmptyLines(lines []hunkLine) bool {
	marked := false
	for i := 1; i < len(lines)-1; i++ {
		if lines[i] == (hunkLine{op: ' ', unmarked: true}) && lines[i-1].op == '+' && lines[i+1].op == '+' {
			lines[i].op, marked = '+', true
		}
	}
	return marked
}

// placeWithinLine widens a search for part of one line to all of that line.
func (m *modification) placeWithinLine(h *hunk) (*hunk, place) {
	old, replacement := h.before(), h.after()
	if len(old) != 1 || isBlank(old[0]) || len(replacement) != 1 {
		return h, place{}
	}
	part := trim(old[0])
	var found *line
	now := m.doc.now()
	for l := now.next(now.head); l != nil && now.budget.spend(1+len(l.text)/16); l = now.next(l) {
		if containsWords(l.text, part) {
			if found != nil || strings.Count(l.text, part) > 1 {
				return h, place{several: true}
			}
			found = l
		}
	}
	if found == nil {
		return h, place{}
	}
	text := strings.Replace(found.text, part, trim(replacement[0]), 1)
	m.edit.repairs.add(repairPartOfLine)
	return &hunk{lines: []hunkLine{{op: '-', text: found.text}, {op: '+', text: text}}}, place{lines: []*line{found}}
}

// place is where a hunk's old lines stand in a document.
type place struct {
	lines []*line
	// after is the line that a hunk with no old lines follows.
	after *line
	// loose is set when whitespace had to be ignored.
	loose bool
	// byNumber and byAnchor say that the hunk's line number, or its @@ anchor, agrees with the place.
	byNumber, byAnchor bool
	// several is set when the text matches more than once and nothing decides.
	several bool
}

func (p place) found() bool { return len(p.lines) > 0 || p.after != nil }

// locate finds old by its text, exactly and then loosely. The hunk's hints only break ties.
func (v view) locate(old []string, h *hunk) place {
	if len(old) == 0 {
		return v.locateInsertion(h)
	}
	for _, loose := range []bool{false, true} {
		m := matcher{view: v, old: old, loose: loose}
		if loose {
			m.old = make([]string, len(old))
			for i, text := range old {
				m.old[i] = looseKey(text)
			}
		}
		if p := m.locate(h); p.found() || p.several {
			p.loose = loose
			return p
		}
	}
	return place{}
}

func (v view) has(old []string) bool {
	p := v.locate(old, &hunk{})
	return p.found() || p.several
}

// locateInsertion places added lines that come with no context.
func (v view) locateInsertion(h *hunk) place {
	last := v.previous(v.tail)
	switch {
	case last == nil || h.numbered && h.start == 0:
		return place{after: v.head, byNumber: true}
	case h.numbered:
		return place{after: v.numbered(h.start), byNumber: true}
	case h.atEnd:
		return place{after: last, byAnchor: true}
	}
	anchor := v.findAnchors(h.anchors)
	return place{after: anchor, byAnchor: true, several: anchor == nil}
}

// matcher looks for a hunk's old lines in one view, either exactly or with whitespace ignored.
type matcher struct {
	view
	old   []string
	loose bool
}

func (m matcher) locate(h *hunk) place {
	// The original's numbers cost nothing to look up, and a match there needs no search.
	if h.numbered && m.isOriginal {
		if lines := m.matchFrom(m.numbered(h.start)); lines != nil {
			return place{lines: lines, byNumber: true}
		}
	}
	first, several := m.search()
	if !several {
		return place{lines: first}
	}
	if h.numbered && !m.isOriginal {
		if lines := m.matchFrom(m.numbered(h.start)); lines != nil {
			return place{lines: lines, byNumber: true}
		}
	}
	if h.atEnd {
		if lines := m.matchFrom(m.back(m.tail, len(m.old))); lines != nil {
			return place{lines: lines, byAnchor: true}
		}
	}
	for l := m.findAnchors(h.anchors); l != nil && m.budget.spend(1); l = m.next(l) {
		if lines := m.matchFrom(l); lines != nil {
			return place{lines: lines, byAnchor: true}
		}
	}
	return place{several: true}
}

// search tries only the places that hold the hunk's rarest line, and stops at a second match.
func (m matcher) search() (first []*line, several bool) {
	var candidates []*line
	offset := -1
	for i, text := range m.old {
		if same := m.byText[looseKey(text)]; offset < 0 || len(same) < len(candidates) {
			candidates, offset = same, i
		}
	}
	for _, l := range candidates {
		if !m.budget.spend(1) {
			break
		}
		if !m.shows(l) {
			continue
		}
		if lines := m.matchFrom(m.back(l, offset)); lines != nil {
			if first != nil {
				return nil, true
			}
			first = lines
		}
	}
	return first, false
}

func (v view) back(l *line, count int) *line {
	for ; count > 0 && l != nil && v.budget.spend(1); count-- {
		l = v.previous(l)
	}
	return l
}

// matchFrom returns the lines that match from start on, or nil.
func (m matcher) matchFrom(start *line) []*line {
	l := start
	for i, want := range m.old {
		if i > 0 {
			l = m.next(l)
		}
		if l == nil || !m.budget.spend(1+len(l.text)/16) || l.text != want && (!m.loose || looseKey(l.text) != want) {
			return nil
		}
	}
	// Most tries fail, so the lines are gathered only now.
	lines := []*line{start}
	for len(lines) < len(m.old) {
		if start = m.next(start); start == nil {
			return nil
		}
		lines = append(lines, start)
	}
	return lines
}

// findAnchors returns the line of the innermost anchor. The outermost must be unique.
func (v view) findAnchors(anchors []string) *line {
	if len(anchors) == 0 {
		return nil
	}
	at := v.findAnchor(looseKey(anchors[0]))
	for _, anchor := range anchors[1:] {
		for at != nil && v.budget.spend(1+len(at.text)/16) && !containsWords(at.text, anchor) {
			at = v.next(at)
		}
	}
	return at
}

// findAnchor returns the one line that an anchor names, or nil. It prefers a whole line, then the start of one,
// since git shortens its headings, then any part of one.
func (v view) findAnchor(anchor string) *line {
	var whole []*line
	for _, l := range v.byText[anchor] {
		if v.budget.spend(1) && v.shows(l) {
			whole = append(whole, l)
		}
	}
	var opening, within []*line
	for l := v.next(v.head); len(whole) == 0 && l != nil && v.budget.spend(1+len(l.text)/16); l = v.next(l) {
		if strings.HasPrefix(trim(l.text), anchor) && (len(anchor) >= 40 || containsWords(l.text, anchor)) {
			opening = append(opening, l)
		} else if containsWords(l.text, anchor) {
			within = append(within, l)
		}
	}
	if len(within) > 1 {
		within = slices.DeleteFunc(within, func(l *line) bool {
			match := definitionLine().FindStringSubmatch(trim(l.text))
			return !v.budget.spend(10*len(l.text)) || match == nil || !containsWords(anchor, match[1])
		})
	}
	for _, lines := range [][]*line{whole, opening, within} {
		if len(lines) == 1 {
			return lines[0]
		}
		if len(lines) > 1 {
			break
		}
	}
	return nil
}

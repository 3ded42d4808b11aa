package patch

import (
	"slices"
	"strings"
)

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

// matchFrom returns the lines that match from l on, or nil.
func (m matcher) matchFrom(l *line) []*line {
	var lines []*line
	for i, want := range m.old {
		if i > 0 {
			l = m.next(l)
		}
		if l == nil || !m.budget.spend(1+len(l.text)/16) || l.text != want && (!m.loose || looseKey(l.text) != want) {
			return nil
		}
		lines = append(lines, l)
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

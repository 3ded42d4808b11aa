package patch

import (
	"slices"
	"strings"
)

// shift is how a hunk's line is indented compared with the file's.
type shift struct{ lost, gained string }

func shiftBetween(inHunk, inFile string) shift {
	written, actual := plainIndent(inHunk), plainIndent(inFile)
	if lost, ok := strings.CutSuffix(actual, written); ok {
		return shift{lost: lost}
	}
	if gained, ok := strings.CutSuffix(written, actual); ok {
		return shift{gained: gained}
	}
	return shift{}
}

func plainIndent(text string) string { return strings.ReplaceAll(indentOf(text), noBreakSpace, " ") }

// fitAddedLines returns a hunk's added lines. If its old lines matched only because indentation was ignored,
// the added lines are shifted by the same amount.
func (m *modification) fitAddedLines(h *hunk, p place) ([]string, error) {
	added := h.side('+')
	if !p.loose {
		return added, nil
	}
	var ofRemoved, ofContext []shift
	noBreaks, i := false, 0
	for _, hl := range h.lines {
		if hl.op == '+' {
			continue
		}
		actual := p.lines[i].text
		i++
		noBreaks = noBreaks || strings.Contains(hl.text, noBreakSpace) && !strings.Contains(actual, noBreakSpace)
		switch {
		case isBlank(hl.text) || hl.unmarked:
		case hl.op == '-':
			ofRemoved = append(ofRemoved, shiftBetween(hl.text, actual))
		default:
			ofContext = append(ofContext, shiftBetween(hl.text, actual))
		}
	}
	if m.startsAfterIndent(h, p) && len(added) > 0 && indentOf(added[0]) == "" {
		added[0] = indentOf(p.lines[0].text) + added[0]
		m.edit.repairs.add(repairIndent)
		return added, nil
	}
	common, even := commonShift(ofRemoved, ofContext)
	if !even && (familyOf(m.file) == "python" || familyOf(m.file) == "config") {
		return nil, refuse(Ambiguous, "the indentation of the lines around %q in %q is lost, and it matters there", landmark(h), m.file)
	}
	if noBreaks {
		for i, text := range added {
			added[i] = plainIndent(text) + text[len(indentOf(text)):]
		}
	}
	if slices.ContainsFunc(added, func(text string) bool { return !isBlank(text) && !strings.HasPrefix(text, common.gained) }) {
		return added, nil
	}
	for i, text := range added {
		if !isBlank(text) && common != (shift{}) {
			added[i] = common.lost + strings.TrimPrefix(text, common.gained)
			m.edit.repairs.add(repairIndent)
		}
	}
	return added, nil
}

// startsAfterIndent recognises a search that is exact, except that it leaves out the indent of its first line.
func (m *modification) startsAfterIndent(h *hunk, p place) bool {
	if m.edit.form != formSearchReplace && m.edit.form != formJSON || h.lines[0].op != '-' {
		return false
	}
	old := h.before()
	return indentOf(old[0]) == "" && slices.ContainsFunc(old[1:], func(text string) bool { return indentOf(text) != "" }) &&
		slices.EqualFunc(old[1:], p.lines[1:], func(text string, l *line) bool { return text == l.text })
}

// commonShift returns how far a hunk is shifted, and whether all its removed lines agree. Context is weaker
// evidence, since it also seems shifted when only its leading space was lost or doubled.
func commonShift(ofRemoved, ofContext []shift) (common shift, even bool) {
	allAre := func(shifts []shift, one shift) bool {
		return !slices.ContainsFunc(shifts, func(s shift) bool { return s != one })
	}
	if len(ofRemoved) > 0 {
		common = ofRemoved[0]
		// One space too many comes from writing "- old" and "+ new". Any more must show in the context too.
		if common.gained != "" && common.gained != " " && !allAre(ofContext, common) {
			return shift{}, true
		}
		return common, allAre(ofRemoved, common)
	}
	if len(ofContext) == 0 || !allAre(ofContext, ofContext[0]) || ofContext[0].lost == " " {
		return shift{}, true
	}
	return ofContext[0], true
}

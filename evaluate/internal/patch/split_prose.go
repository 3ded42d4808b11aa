package patch

import "strings"

// maxIntroBytes is how much of the prose above a block is read.
const maxIntroBytes = 600

var (
	sentenceBreak = pattern(`[.!?][*_)]*\s+`)
	// sentence matches a line that is shaped like prose or a heading, and statement one that is code even so.
	sentence  = pattern(`^(?:#+ |\d+\. |> |\*+)?[\pL*` + "`" + `][^;{}=]*(?:[.:!?]\**|\pL \pL+)$|^#+ \pL|^\*\*|^\p{Lu}\p{Ll}+$`)
	statement = pattern(`^(?:def|class|if|elif|else|for|while|try|except|finally|with|import|from|return|async|package|export)\b`)
)

// lastProseLine is the last line before at that is not blank.
func (s *scanner) lastProseLine(at int) int {
	for at--; at > 0 && isBlank(s.lines[at]); {
		at--
	}
	return max(at, 0)
}

// introduction returns the end of the prose between the last block and a line.
func (s *scanner) introduction(at int) string {
	start, size := at, 0
	for start > s.proseStart && size < maxIntroBytes {
		start--
		size += len(s.lines[start]) + 1
	}
	text := strings.Join(s.lines[start:at], "\n")
	return trim(text[max(0, len(text)-maxIntroBytes):])
}

func lastSentence(text string) string {
	text = trim(text[max(0, len(text)-maxIntroBytes):])
	if breaks := sentenceBreak().FindAllStringIndex(text, -1); len(breaks) > 0 {
		return text[breaks[len(breaks)-1][1]:]
	}
	return text
}

func endsSentence(text string) bool { return endsWithAny(trim(text), ".!?") }

func looksLikeProse(line string) bool {
	return sentence().MatchString(line) && !statement().MatchString(line)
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

// labelledAbove reports whether the line above an edit is only its label, which the note can do without.
func (s *scanner) labelledAbove(start int, e *edit) bool {
	above := s.lastProseLine(start)
	if above < s.proseStart || above == start || len(e.names) == 0 {
		return false
	}
	label := labelName(s.lines[above], s.exists)
	return label.firm && len(words(label.text)) <= 6
}

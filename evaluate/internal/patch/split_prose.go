package patch

import "strings"

// lastProseLine is the last line before at that is not blank.
func (s *scanner) lastProseLine(at int) int {
	for at--; at > 0 && isBlank(s.lines[at]); {
		at--
	}
	return max(at, 0)
}

// introduction returns the end of the paragraph that leads to a line, or of the one above its label.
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

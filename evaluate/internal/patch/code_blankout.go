package patch

import "strings"

// blankOut turns comments and the insides of strings into spaces, keeping every line where it is.
func blankOut(text, family string) string {
	out := []byte(text)
	usesHash := family == "python" || family == "ruby"
	// A long string that never closes was no string, but perhaps part of a regular expression.
	unclosed := map[string]bool{}
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
			continue
		}
		quote, closer := delimiters(text[i:], usesHash)
		if closer == "" || unclosed[closer] {
			continue
		}
		end := closingIndex(text, i+len(quote), closer, quote != "")
		if end == len(text) && closer != "\n" {
			unclosed[closer] = true
			continue
		}
		end = min(end+len(closer), len(text))
		// The opening quote stays, to show that the line has code.
		for i += min(len(quote), 1); i < end; i++ {
			if out[i] != '\n' {
				out[i] = ' '
			}
		}
		i--
	}
	return string(out)
}

// delimiters gives the closer of the string or comment that text starts with. A comment has no quote.
func delimiters(text string, usesHash bool) (quote, closer string) {
	switch {
	case usesHash && text[0] == '#', !usesHash && strings.HasPrefix(text, "//"):
		return "", "\n"
	case !usesHash && strings.HasPrefix(text, "/*"):
		return "", "*/"
	case usesHash && hasAnyPrefix(text, `"""`, "'''"):
		return text[:3], text[:3]
	case text[0] == '"' || text[0] == '\'' || text[0] == '`':
		return text[:1], text[:1]
	}
	return "", ""
}

func closingIndex(text string, from int, closer string, hasEscapes bool) int {
	singleLine := closer == `"` || closer == "'"
	for i := from; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], closer), singleLine && text[i] == '\n':
			return i
		case hasEscapes && text[i] == '\\':
			i++
		}
	}
	return len(text)
}

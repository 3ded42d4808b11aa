package patch

import "strings"

// answerOf returns a reply without its reasoning or its byte-order mark, and with CRLF read as LF.
func answerOf(reply string) (string, error) {
	answer, err := dropReasoning(strings.ReplaceAll(decode(reply), "\r\n", "\n"))
	if err != nil {
		return "", err
	}
	if answer = strings.TrimLeft(answer, "\n"); len(answer) > MaxBytes {
		return "", refuse(TooLarge, "the answer has %d bytes; the limit is 2 MiB", len(answer))
	}
	return answer, nil
}

const thinkEnd = "</think>"

var reasoningTags = [][2]string{
	{"<think>", thinkEnd},
	{"<thinking>", "</thinking>"},
	{"<reasoning>", "</reasoning>"},
	{"<thought>", "</thought>"},
	{"[THINK]", "[/THINK]"},
	{"<|channel|>analysis<|message|>", "<|channel|>final<|message|>"},
}

// endTokens are what a server with the wrong chat template leaves on the answer's last line.
var endTokens = []string{"<|im_end|>", "<|endoftext|>", "<|eot_id|>", "<|return|>", "<end_of_turn>"}

// dropReasoning returns the answer. A tag inside a file, an edit or a quotation is content.
func dropReasoning(reply string) (string, error) {
	var answer strings.Builder
	var code codeTracker
	// Once some reasoning has been dropped, a further closing tag counts only if a block is still to come.
	hasReasoned, lastBlock := false, max(strings.LastIndex(reply, "```"), strings.LastIndex(reply, "\n@@"))
	for rest := reply; rest != ""; {
		line, _, _ := strings.Cut(rest[:min(len(rest), maxIntroBytes)], "\n")
		if opening, closing := reasoningOpener(line); opening != "" && !code.holds(line) {
			end := unquotedIndex(rest, closing)
			if end < 0 {
				return "", refuse(Truncated, "the reply stops inside its reasoning: %s never closes", opening)
			}
			rest, hasReasoned = strings.TrimLeft(rest[end+len(closing):], " "), true
			continue
		}
		line, _, _ = strings.Cut(rest, "\n")
		if at := loneThinkEnd(line); at >= 0 && (!hasReasoned || trim(line) == thinkEnd && len(reply)-len(rest) < lastBlock) {
			// In a fence the tag still counts if the reasoning broke off there, or closed the fence on this line.
			if !code.holds(line) || at == 0 && code.fenceIsAbandoned(rest) || code.fence != nil && code.fence.closedBy(line[:at]) {
				answer.Reset()
				rest, code, hasReasoned = strings.TrimLeft(rest[at+len(thinkEnd):], " "), codeTracker{}, true
				continue
			}
		}
		code.read(line)
		end := min(len(line)+1, len(rest))
		answer.WriteString(rest[:end])
		rest = rest[end:]
	}
	return withoutEndToken(answer.String()), nil
}

func withoutEndToken(answer string) string {
	tokens := endTokens
	if strings.HasPrefix(trim(answer), "<answer>") {
		tokens = []string{"</answer>"}
	}
	for _, token := range tokens {
		if rest, ok := strings.CutSuffix(strings.TrimRight(answer, "\n"), token); ok {
			return strings.TrimSuffix(rest, "\n") + "\n"
		}
	}
	return answer
}

// reasoningOpener finds a tag that starts a line, or ends it after a finished sentence.
func reasoningOpener(line string) (opening, closing string) {
	line = trim(line)
	for _, tags := range reasoningTags {
		lead, last := strings.CutSuffix(line, tags[0])
		if strings.HasPrefix(line, tags[0]) || last && endsSentence(lead) {
			return tags[0], tags[1]
		}
	}
	return "", ""
}

// unquotedIndex finds the first tag that does not stand between quotes or backticks.
func unquotedIndex(text, tag string) int {
	for from := 0; ; {
		at := strings.Index(text[from:], tag)
		if at < 0 {
			return -1
		}
		at += from
		from = at + len(tag)
		quoted := endsWithAny(text[:at], "`'\"") && from < len(text) && text[from] == text[at-1]
		if !quoted {
			return at
		}
	}
}

// loneThinkEnd finds a closing tag that a line of prose uses and does not merely mention.
func loneThinkEnd(line string) int {
	at := unquotedIndex(line, thinkEnd)
	if at < 0 {
		return -1
	}
	before, after := line[:at], line[at+len(thinkEnd):]
	inJSON := strings.Contains(before, `":`) && strings.Contains(after, `"`)
	inBackticks := strings.Count(before, "`")%2 == 1 && strings.Contains(after, "`")
	inSentence := !isBlank(before) && !isBlank(after) && endsWithAny(before, " (") && !endsSentence(before)
	if inJSON || inBackticks || inSentence || strings.Contains(before, "<think>") && !isBlank(after) {
		return -1
	}
	return at
}

// codeTracker follows roughly whether a line lies in a block. The scanner is too strict for this job,
// since reasoning may be of any size and may leave its blocks unfinished.
type codeTracker struct {
	fence *fence
	depth int
	// closes recognises the end of a block that is not fenced.
	closes func(line string) bool
	inDiff bool
	// fenceCloses is set once the open fence is known to have its closer.
	fenceCloses bool
}

func (c *codeTracker) holds(text string) bool {
	return c.fence != nil || c.closes != nil || c.inDiff && hasAnyPrefix(text, " ", "+", "-")
}

func (c *codeTracker) read(line string) {
	switch {
	case c.closes != nil:
		if c.closes(line) {
			c.closes = nil
		}
	case hasAnyPrefix(trim(line), "@@", "*** Add File", "*** Update File"):
		c.inDiff = true
	case c.fence != nil:
		c.readFenced(line)
	case c.inDiff && (line == "" || c.holds(line)):
	default:
		*c = codeTracker{}
		if opened, ok := openingFence(line); ok {
			c.fence = &opened
		} else {
			c.closes = closerOf(line)
		}
	}
}

func (c *codeTracker) readFenced(line string) {
	switch {
	case c.inDiff && len(indentOf(line)) > c.fence.indent:
	case c.fence.nests(line):
		c.depth++
	case c.fence.closedBy(line) && c.depth > 0:
		c.depth--
	case c.fence.closedBy(line):
		*c = codeTracker{}
	default:
		c.closes = closerOf(line)
	}
}

// closerOf returns a test for the end of the SEARCH block, heredoc or file tag that a line opens, or nil.
func closerOf(opening string) func(line string) bool {
	if isSearchMarker(opening) {
		dividers := 0
		return func(line string) bool {
			if isDivider(line) {
				dividers++
			}
			return dividers == 2 || isReplaceMarker(line)
		}
	}
	if doc, ok := openingHeredoc(opening); ok {
		return doc.closedBy
	}
	if tag, _, rest := leadingTag(opening); (tag == "file" || tag == "content") && rest == "" {
		return func(line string) bool { return strings.Contains(line, "</"+tag+">") }
	}
	return nil
}

// fenceIsAbandoned reports whether the open fence never closes before another opens,
// as when reasoning breaks off in the middle of its code.
func (c *codeTracker) fenceIsAbandoned(rest string) bool {
	if c.fence == nil || c.closes != nil || c.fenceCloses {
		return false
	}
	above := ""
	for line := range strings.SplitSeq(rest, "\n") {
		if opens := c.fence.nests(line); opens || c.fence.closedBy(line) {
			isLabelled := labelName(above, noFiles).firm
			c.fenceCloses = !isLabelled && (!opens || c.fence.family() == "markdown")
			return !c.fenceCloses
		}
		if !isBlank(line) {
			above = line
		}
	}
	return true
}

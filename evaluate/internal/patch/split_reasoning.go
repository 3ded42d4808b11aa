package patch

import (
	"strings"

	"killpoint/internal/reasoning"
)

// answerOf returns a reply without its reasoning or its byte-order mark, and with CRLF read as LF.
func answerOf(reply string) (string, error) {
	split := reasoning.Drop(strings.ReplaceAll(decode(reply), "\r\n", "\n"), &codeTracker{})
	answer := strings.TrimLeft(split.Answer, "\n")
	switch {
	case split.Unclosed != "":
		return "", refuse(Truncated, "the reply stops inside its reasoning: %s never closes", split.Unclosed)
	case split.Reasoned && isBlank(answer):
		return "", refuse(NoPatch, "the reply is only reasoning")
	case len(answer) > MaxBytes:
		return "", refuse(TooLarge, "the answer has %d bytes; the limit is 2 MiB", len(answer))
	}
	return answer, nil
}

// codeTracker follows roughly whether a line lies in a block. The scanner is too strict for this job,
// since reasoning may be of any size and may leave its blocks unfinished.
type codeTracker struct {
	fence *fence
	depth int
	// closes recognises the end of a block that is not fenced.
	closes func(line string) bool
	inDiff bool
	// inValue is set inside an argument of a tool call.
	inValue bool
	// fenceCloses is set once the open fence or argument is known to have its closer.
	fenceCloses bool
}

func (c *codeTracker) Reset() { *c = codeTracker{} }

func (c *codeTracker) Holds(before string) bool {
	if c.fence != nil {
		return !c.fence.closedBy(before)
	}
	return c.closes != nil || inValue(before, c.inValue) || c.inDiff && hasAnyPrefix(before, " ", "+", "-")
}

func (c *codeTracker) Read(line string) {
	switch {
	case c.inValue:
		if !inValue(line, true) {
			c.Reset()
		}
	case c.closes != nil:
		if c.closes(line) {
			c.closes = nil
		}
	case hasAnyPrefix(trim(line), "@@", "*** Add File", "*** Update File"):
		c.inDiff = true
	case c.fence != nil:
		c.readFenced(line)
	case c.inDiff && (line == "" || line[0] == '\\' || c.Holds(line)):
	default:
		*c = codeTracker{}
		if opened, ok := openingFence(line); ok {
			c.fence = &opened
		} else {
			c.closes = closerOf(line)
			c.inValue = c.closes == nil && inValue(line, false)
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

// BreaksOff reports whether the open fence or argument never closes before another opens,
// as when reasoning breaks off in the middle of its code.
func (c *codeTracker) BreaksOff(rest string) bool {
	if c.inValue && !c.fenceCloses {
		next := valueMark().FindStringSubmatch(rest)
		c.fenceCloses = next != nil && next[len(next)-1] != ""
		return !c.fenceCloses
	}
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

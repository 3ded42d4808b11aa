// Package reasoning parts a model's answer from the reasoning that a server left in the same text.
// A marker that is quoted, mentioned in a sentence or part of some code is content.
package reasoning

import "strings"

// maxBlocks bounds how often the rest of a reply is searched. A model that opens more is stuck in a loop.
const maxBlocks = 200

// Code follows which parts of a reply are code.
type Code interface {
	// Read is given each line of the answer in turn, and Reset forgets them.
	Read(line string)
	Reset()
	// Holds reports whether the next line is in code after its first part, before.
	Holds(before string) bool
	// BreaksOff reports whether the open block is left unfinished where rest begins.
	BreaksOff(rest string) bool
}

// NoCode is for a reader that does not look for code.
type NoCode struct{}

func (NoCode) Read(string)           {}
func (NoCode) Reset()                {}
func (NoCode) Holds(string) bool     { return false }
func (NoCode) BreaksOff(string) bool { return false }

// Split is a reply without its reasoning.
type Split struct {
	Answer string
	// Reasoned is set if the reply had reasoning.
	Reasoned bool
	// Unclosed is the opener of reasoning that never ends. There is then no answer.
	Unclosed string
}

// IsAllOf reports whether a reply is reasoning and nothing else.
func IsAllOf(reply string) bool {
	split := Drop(reply, NoCode{})
	return split.Reasoned && strings.TrimSpace(split.Answer) == ""
}

// Drop takes the reasoning out of a reply, and the tokens that wrap or end its answer.
func Drop(reply string, code Code) Split {
	r := &reader{families: familiesIn(reply), code: code, rest: reply}
	r.afterLastBlock = len(reply) - max(strings.LastIndex(reply, "```"), strings.LastIndex(reply, "\n@@"))
	if len(r.families) == 0 {
		return Split{Answer: unwrap(reply)}
	}
	r.dropLead()
	for r.rest != "" && r.unclosed == "" {
		line, _, _ := strings.Cut(r.rest, "\n")
		if r.dropBlock(line) || r.dropToLoneCloser(line) {
			continue
		}
		code.Read(line)
		r.keep(min(len(line)+1, len(r.rest)))
	}
	if r.unclosed != "" {
		return Split{Reasoned: true, Unclosed: strings.TrimSpace(r.unclosed)}
	}
	return Split{Answer: unwrap(string(r.answer)), Reasoned: r.blocks > 0}
}

type reader struct {
	families []family
	code     Code
	answer   []byte
	rest     string
	// afterLastBlock is the length of the reply from its last fence or hunk on.
	afterLastBlock int
	// blocks counts the stretches of reasoning that were dropped.
	blocks   int
	unclosed string
}

func (r *reader) keep(length int) {
	r.answer, r.rest = append(r.answer, r.rest[:length]...), r.rest[length:]
}

// drop passes over reasoning, up to the end of its closer.
func (r *reader) drop(at int, closer string) {
	r.rest = strings.TrimLeft(r.rest[at+len(strings.TrimSuffix(closer, recipient)):], " ")
	if r.blocks++; r.blocks > maxBlocks {
		r.unclosed = closer
	}
}

func (r *reader) dropLead() {
	for _, f := range r.families {
		lead := f.lead(r.rest)
		if lead == "" {
			continue
		}
		_, after, _ := strings.Cut(r.rest, lead)
		if at, closer := firstUnquoted(r.rest, f.closes); at >= 0 {
			r.unclosed = ""
			r.drop(at, closer)
			return
		}
		if f.answers == nil || !f.answers(after) {
			r.unclosed = lead // unless a later family with this lead closes it
		}
	}
}

// dropBlock drops reasoning that opens at the start of a line, or right after a sentence or a token.
func (r *reader) dropBlock(line string) bool {
	for _, f := range r.families {
		start, opener := firstUnquoted(line, f.opens)
		if start < 0 {
			continue
		}
		before, after := line[:start], line[start+len(opener):]
		isGlued := endsWithAny(before, ".!?}") || strings.HasSuffix(before, "|>")
		opens := isBlank(before) || isGlued || endsSentence(before) && isBlank(after)
		if !opens || InQuotation(before) || r.code.Holds(before) {
			continue
		}
		mayBeMention := goesOnAsSentence(after)
		if mayBeMention && len(r.answer) > 0 {
			continue
		}
		at, closer := firstUnquoted(r.rest[start:], f.closes)
		if at < 0 && mayBeMention {
			continue
		}
		if at < 0 {
			r.unclosed = opener
			return true
		}
		if !isBlank(before) {
			r.keep(start)
			r.answer, start = append(r.answer, '\n'), 0
		}
		r.drop(start+at, closer)
		return true
	}
	return false
}

// dropToLoneCloser drops all that came before a closer which had no opener.
func (r *reader) dropToLoneCloser(line string) bool {
	for _, f := range r.families {
		at, closer := firstUnquoted(line, f.closes)
		if at < 0 || f.needsOpener {
			continue
		}
		before, after := line[:at], line[at+len(closer):]
		blockFollows := len(r.rest)-at > r.afterLastBlock
		// Once some reasoning has been dropped, a further closer is most likely a stray one.
		isStray := r.blocks > 0 && (strings.TrimSpace(line) != closer || !blockFollows)
		opened, _ := firstUnquoted(before, f.opens)
		if isStray || opened >= 0 || isMentioned(before, after, blockFollows) {
			continue
		}
		if r.code.Holds(before) && (at > 0 || !r.code.BreaksOff(r.rest)) {
			continue
		}
		// With no edit to come, an opener in the middle of an earlier line is where the reasoning began.
		if opened, _ = firstUnquoted(string(r.answer), f.opens); opened < 0 || blockFollows {
			opened = 0
		}
		r.answer = r.answer[:opened]
		r.code.Reset()
		r.drop(at, closer)
		return true
	}
	return false
}

// isMentioned reports whether the closer between two parts of a line is a word of that line.
func isMentioned(before, after string, blockFollows bool) bool {
	inSentence := !isBlank(before) && endsWithAny(before, " (") && !endsSentence(before)
	goesOn := !isBlank(after) && strings.ContainsAny(after[:1], " .,;:)")
	return inSentence && (goesOn || isBlank(after) && !blockFollows) || isBlank(before) && goesOnAsSentence(after) ||
		InQuotation(before) && strings.ContainsAny(after, "`\"")
}

var restOfSentence = pattern(`^ \p{Ll}+,? .*[.!]\s*$`)

func goesOnAsSentence(after string) bool { return restOfSentence().MatchString(after) }

// InQuotation reports whether the first part of a line ends between backticks or in a string of JSON.
func InQuotation(before string) bool {
	before = strings.ReplaceAll(strings.ReplaceAll(before, `\\`, ""), "```", "")
	if strings.Contains(before, `":`) {
		return (strings.Count(before, `"`)-strings.Count(before, `\"`))%2 == 1
	}
	return strings.Count(before, "`")%2 == 1
}

// firstUnquoted finds the first marker that does not stand between quotes or backticks. At is -1 if there is none.
func firstUnquoted(text string, markers []string) (at int, marker string) {
	at = -1
	for _, m := range markers {
		for from := 0; ; {
			i := strings.Index(text[from:], m)
			if i < 0 || at >= 0 && from+i >= at {
				break
			}
			i += from
			from = i + len(m)
			if !endsWithAny(text[:i], "`'\"*") || from == len(text) || text[from] != text[i-1] || strings.HasSuffix(text[:i], "```") {
				at, marker = i, m
				break
			}
		}
	}
	return at, marker
}

func unwrap(answer string) string {
	cutEnd := func(token string) {
		if rest, ok := strings.CutSuffix(strings.TrimRight(answer, "\n"), token); ok && !strings.HasSuffix(rest, "\n+") {
			answer = strings.TrimSuffix(rest, "\n") + "\n"
		}
	}
	for _, token := range endTokens {
		cutEnd(token)
	}
	for _, wrapper := range wrappers {
		if inside, ok := strings.CutPrefix(strings.TrimLeft(answer, " \n"), wrapper[0]); ok {
			answer = inside
			cutEnd(wrapper[1])
		}
	}
	return answer
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func endsSentence(text string) bool { return endsWithAny(strings.TrimSpace(text), ".!?") }

func endsWithAny(text, characters string) bool {
	return text != "" && strings.IndexByte(characters, text[len(text)-1]) >= 0
}

package patch

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"killpoint/internal/reasoning"
)

// This file turns each model's text for a tool call into a name and JSON arguments, for collectCall.

const (
	// maxCalls bounds how often one long line is read.
	maxCalls = 5 * MaxFiles

	toolName = `([\w.-]+)`
	// callWrapper stands around calls, and names no tool.
	callWrapper = `<(?:\w+:|｜DSML｜)?(?:tool_calls?|function_calls)>|<TOOLCALL>|\[TOOL_CALLS\]|<｜tool▁calls▁begin｜>|` +
		`<\|(?:tool_call|tool_calls_section_begin|python_tag|START_ACTION|tools_prefix)\|>`
	namedCall = `<function=` + toolName + `>` + // Qwen3-Coder, Seed, Llama
		`|<(?:\w+:|｜DSML｜)?(?:invoke|function) name=["']?` + toolName + `["']?>` + // Anthropic, MiniMax, DeepSeek V3.2
		`|<tool_calls?>(?:` + toolName + `|\n` + toolName + `\n)(?:<tool_sep>)?` + // GLM, Hunyuan
		`|<\|tool_call>call:` + toolName + // Gemma
		`|\[TOOL_CALLS\]` + toolName + `(?:\[CALL_ID\]\w+)?(?:\[ARGS\])?` + // Mistral
		`|<｜tool▁call▁begin｜>(?:function<｜tool▁sep｜>)?` + toolName + `(?:<｜tool▁sep｜>)?` + // DeepSeek
		`|<\|tool_call_begin\|>\s*` + toolName + `(?::\d+)?\s*<\|tool_call_argument_begin\|>` + // Kimi
		`|(?:^|commentary |assistant )to=(\w+\.[\w.-]+|apply_patch)(?:<\|\w+\|>|commentary|analysis|json|code| )*` + // gpt-oss
		`|^\[(\w+_file|str_replace|apply_patch)` + // Llama 4, whose Python is refused and not passed over
		// Cline and Roo. readTag has those of their tools that hold a file or a diff.
		`|<(search_(?:and_)?replace|str_replace(?:_editor)?|insert_content|(?:edit|delete|read)_file|(?:list|search)_files|execute_command)>`
	// callEnd closes a call or a run of them.
	callEnd = `</(?:\w+:|｜DSML｜)?(?:function|invoke|tool_calls?|function_calls|TOOLCALL)>|<｜tool▁calls?▁end｜>|<tool_call\|>|` +
		`<\|(?:call|tool_call_end|tool_calls_section_end|END_ACTION|tools_suffix|eom_id)\|>`
	// namedKey starts an argument in a call that is written as XML.
	namedKey = `<parameter=` + toolName + `>|<(?:\w+:|｜DSML｜)?param(?:eter)? name=["']?` + toolName + `[^<>]*>` +
		`|<arg_key>` + toolName + `</arg_key>\s*<arg_value>`
	valueCloser    = `</(?:\w+:|｜DSML｜)?(?:param|parameter|arg_value)>`
	closedValueEnd = `(` + valueCloser + `)\s*(?:` + namedKey + `|` + callEnd + `|$)`
	gemmaQuote     = `<|"|>`
)

var (
	anyCall = pattern(namedCall + `|` + callWrapper)
	// leadingCall matches nothing but wrappers if no name follows them.
	leadingCall = pattern(`^(?:(?:` + callWrapper + `)\s*)*?(?:` + namedCall + `)|^(?:\s*(?:` + callWrapper + `))+`)
	leadingEnd  = pattern(`^(?:\s*(?:` + callEnd + `))+`)
	leadingKey  = pattern(`^\s*(?:` + namedKey + `)`)
	valueEnd    = pattern(closedValueEnd)
	// qwenValueEnd also takes the line of the next argument, or of the call's end, since Qwen drops closers.
	qwenValueEnd     = pattern(closedValueEnd + `|\n(?:<parameter=` + toolName + `>|</function>\s*(?:` + callEnd + `|<function=|$))`)
	valueMark        = pattern(namedKey + `|<arg_value>|<\|tool_call>call:|(` + valueCloser + `|<tool_call\|>|^</function>$)`)
	leadingArguments = pattern(`^\[?\{"name": ?"|^<function=|^(?:` + namedKey + `)`)
	// leadingFileTags are for readTag.
	leadingFileTags = pattern(`^(?:<\w+>\s*)*<path>[^<]*</path>\s*<(?:content|diff)>`)
	leadingField    = pattern(`^\s*<(\w+)>`)
	leadingJSON     = pattern("^\\s*(```(?:json)?\\s*)?[{[]")
	jsonToken       = pattern(`^(?s:"(?:[^"\\]|\\.)*"|[][{}]|[^][{}"]+)`)
	gemmaStart      = pattern(`^\{\w+:`)
	gemmaKey        = pattern(`([{,]\s*)(\w+):`)
)

// readCall reads a tool call that starts a line or follows a sentence. In a block, it must be what the block holds.
func (s *scanner) readCall() (bool, error) {
	line := s.lines[s.at]
	if !strings.ContainsAny(line, "<[=") || s.enclosed() && s.unread == "" && s.at > 0 {
		return false, nil
	}
	found := anyCall().FindStringIndex(line)
	if found == nil || isMention(line[:found[0]], line[found[1]:], lineAt(s.lines, s.at+1)) {
		return false, nil
	}
	if s.calls++; s.calls > maxCalls {
		return true, refuse(TooLarge, "the reply has more than %d tool calls", maxCalls)
	}
	text := s.unreadText()[found[0]:]
	match := leadingCall().FindStringSubmatch(text)
	tool, rest := strings.Join(match[1:], ""), text[len(match[0]):]
	known := len(s.edits)
	if tool == "insert_content" || !startsWithOwnForm(rest) {
		arguments, after, err := readArguments(tool, rest)
		if err != nil {
			return true, err
		}
		s.inCall = true
		s.collectCall(tool, arguments, 0)
		s.inCall = false
		rest = after[len(leadingEnd().FindString(after)):]
	}
	if lead := trim(line[:found[0]]); len(s.edits) > known && !strings.HasPrefix(lead, "<|") {
		s.edits[known].note = lead
	}
	s.at += strings.Count(text[:len(text)-len(rest)], "\n")
	if after, _, _ := strings.Cut(rest, "\n"); !isBlank(after) {
		s.lines[s.at] = after
	} else {
		s.at = min(s.at+1, len(s.lines))
	}
	return true, nil
}

// isMention reports whether the start of a call, between two parts of a line, is only spoken of.
func isMention(before, after, nextLine string) bool {
	inSentence := !isBlank(before) && endsWithAny(before, " ('\"") && !endsWithAny(trim(before), ".!?:>")
	goesOn := after != "" && !hasAnyPrefix(trim(after)+"<", "<", "{", "[", "(", "*", "`")
	hasArguments := endsWithAny(before, " ") && leadingArguments().MatchString(cmp.Or(after, nextLine))
	return inSentence && !hasArguments || goesOn || reasoning.InQuotation(before)
}

func startsWithCall(body []string) bool { return leadingCall().MatchString(trim(lineAt(body, 0))) }

// startsWithOwnForm reports whether a call holds what other readers know, in place of arguments.
func startsWithOwnForm(text string) bool {
	text = trim(text)
	return startsDiffOrEnvelope(text) || leadingFileTags().MatchString(text)
}

// inValue reports whether the text of an argument is open after a line, given whether it was before it.
// A mark that is quoted, or an opener in a sentence, does not count.
func inValue(line string, open bool) bool {
	if !strings.Contains(line, "<") {
		return open
	}
	for _, mark := range valueMark().FindAllStringSubmatchIndex(line, -1) {
		isCloser, before := mark[len(mark)-1] >= 0, line[:mark[0]]
		switch {
		case endsWithAny(before, "`'\"") && strings.HasPrefix(line[mark[1]:], before[len(before)-1:]):
		case isCloser:
			open = false
		case !endsWithAny(before, " ") || isBlank(before) || endsWithAny(trim(before), ">"):
			open = true
		}
	}
	return open
}

// unreadText returns the text from the scanner's line on. It joins the lines only once.
func (s *scanner) unreadText() string {
	if s.unread == "" {
		s.unread, s.unreadAt = joinLines(s.lines[s.at:]), s.at
	}
	for ; s.unreadAt < s.at; s.unreadAt++ {
		_, s.unread, _ = strings.Cut(s.unread, "\n")
	}
	// A reader may have taken the start off this line.
	return s.unread[strings.IndexByte(s.unread, '\n')-len(s.lines[s.at]):]
}

// mended holds arguments that could be read only by mending their syntax.
type mended struct{ arguments any }

var errCallCut = refuse(Truncated, "the reply stops inside a tool call")

// readArguments reads the arguments at the start of text. They are nil if they are in no known syntax.
func readArguments(tool, text string) (arguments any, rest string, err error) {
	switch start := leadingJSON().FindStringSubmatch(text); {
	case isBlank(text):
		return nil, "", errCallCut
	case gemmaStart().MatchString(text):
		body, rest, closed := strings.Cut(text, "<tool_call|>")
		if !closed {
			return nil, "", errCallCut
		}
		return gemmaToJSON(body), rest, nil
	case start != nil:
		text = text[len(start[0])-1:]
		decoder := json.NewDecoder(strings.NewReader(strings.TrimSuffix(text, "\n")))
		switch err := decoder.Decode(&arguments); {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, "", errCallCut
		case isRawBreak(text, err):
			if arguments, rest, err = decodeWithBreaks(text); err != nil {
				return nil, "", unreadableJSON(err)
			}
		case err != nil && tool != "":
			return nil, text, nil
		case err != nil:
			return nil, "", unreadableJSON(err)
		default:
			rest = text[decoder.InputOffset():]
		}
		if start[1] != "" {
			rest = strings.TrimPrefix(strings.TrimLeft(rest, " \n"), "```")
		}
		return arguments, rest, nil
	case leadingKey().MatchString(text):
		return readParameters(text)
	case leadingField().MatchString(text):
		return readFields(tool, text)
	}
	return nil, text, nil
}

func unreadableJSON(err error) error {
	return refuse(Ambiguous, "the JSON of a tool call cannot be read: %v", err)
}

// isRawBreak reports whether the JSON in text failed at a line break or a tab.
func isRawBreak(text string, err error) bool {
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	return ok && endsWithAny(text[:min(int(syntax.Offset), len(text))], "\n\t")
}

var rawBreaks = strings.NewReplacer("\n", `\n`, "\t", `\t`)

// decodeWithBreaks reads the object or array at the start of text, whose strings may hold raw line breaks and tabs.
func decodeWithBreaks(text string) (arguments mended, rest string, err error) {
	var escaped strings.Builder
	for depth := 0; depth > 0 || escaped.Len() == 0; {
		token := jsonToken().FindString(text)
		if token == "" {
			break
		}
		switch text = text[len(token):]; token[0] {
		case '"':
			token = rawBreaks.Replace(token)
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		escaped.WriteString(token)
	}
	err = json.Unmarshal([]byte(escaped.String()), &arguments.arguments)
	return arguments, text, err
}

// readParameters reads <parameter> and <arg_value> elements. Models do not escape their text, so a closer
// counts only if the call goes on or ends after it.
func readParameters(text string) (any, string, error) {
	arguments, lacksCloser := map[string]any{}, false
	for key := leadingKey().FindStringSubmatch(text); key != nil; key = leadingKey().FindStringSubmatch(text) {
		text = text[len(key[0]):]
		ending := valueEnd
		if key[1] != "" {
			ending = qwenValueEnd
		}
		end := ending().FindStringSubmatchIndex(text)
		if end == nil {
			return nil, "", errCallCut
		}
		if end[3] < 0 {
			end[0], end[3], lacksCloser = end[0]+1, end[0]+1, true
		}
		name := cmp.Or(key[1:]...)
		arguments[name], text = elementText(name, text[:end[0]]), text[end[3]:]
	}
	if lacksCloser {
		return mended{arguments}, text, nil
	}
	return arguments, text, nil
}

// readFields reads arguments that are each in a tag of their own name.
func readFields(tool, text string) (any, string, error) {
	arguments := map[string]any{}
	for key := leadingField().FindStringSubmatch(text); key != nil; key = leadingField().FindStringSubmatch(text) {
		value, rest, closed := strings.Cut(text[len(key[0]):], "</"+key[1]+">")
		if !closed {
			return nil, "", errCallCut
		}
		arguments[key[1]], text = elementText(key[1], value), rest
	}
	rest, _ := strings.CutPrefix(strings.TrimLeft(text, " \n"), "</"+tool+">")
	return arguments, rest, nil
}

// elementText takes off the line breaks that only set a value apart from its tags. A file keeps its last one.
func elementText(key, text string) string {
	if inside, ok := strings.CutPrefix(trim(text), "<![CDATA["); ok {
		text = strings.TrimSuffix(inside, "]]>")
	}
	if inside, ok := strings.CutPrefix(text, "\n"); ok {
		text = strings.TrimSuffix(inside, "\n")
		if slices.Contains(contentKeys, key) && text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
	}
	return text
}

// gemmaToJSON quotes the keys and the strings of Gemma's arguments.
func gemmaToJSON(text string) string {
	parts := strings.Split(text, gemmaQuote)
	for i, part := range parts {
		if i%2 == 0 {
			parts[i] = gemmaKey().ReplaceAllString(part, `$1"$2":`)
		} else {
			quoted, _ := json.Marshal(part)
			parts[i] = string(quoted)
		}
	}
	return strings.Join(parts, "")
}

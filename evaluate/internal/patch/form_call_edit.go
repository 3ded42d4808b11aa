package patch

import (
	"cmp"
	"slices"
	"strings"
)

// What a tool does shows only in its name, or in the command that an editor tool is given.
var (
	editingTool = pattern(`(?i)write|edit|replace|patch|apply|insert|^create$|(?:create|save|update|modify|append|delete|remove|move|rename|new)\w*file`)
	otherTool   = pattern(`(?i)todo|plan|memory|stdin|(?:^|[._])(?:read|view|list|grep|glob|search_?files)`)
	// verbTool matches the tools whose arguments would otherwise be read as a whole file, or as nothing.
	verbTool = pattern(`(?i)(?:^|[._])(append|delete|insert)(?:$|_?(?:to_?)?file|_content)`)
	// lineKeys place content by line numbers alone.
	lineKeys = []string{"line", "line_number", "insert_line", "start_line", "end_line"}
)

// asCall reads an object such as {"name": "write_file", "arguments": {...}}.
func asCall(object map[string]any) (tool string, arguments any, ok bool) {
	tool, _ = stringField(object, []string{"name", "tool_name", "tool"})
	for _, key := range []string{"arguments", "parameters", "input", "args"} {
		if arguments, ok = object[key]; ok {
			fields, _ := arguments.(map[string]any)
			isSchema := fields["properties"] != nil
			return tool, arguments, tool != "" && !isSchema
		}
	}
	return "", nil, false
}

// touchesFiles tells the arguments of a call with no markup around it from an example of some data, such as a job.
func touchesFiles(arguments any) bool {
	if text, ok := arguments.(string); ok {
		return strings.ContainsAny(text, "{\n")
	}
	fields, _ := arguments.(map[string]any)
	keys := slices.Concat(pathKeys, patchKeys, encodedKeys, []string{"input", "command", "cmd"})
	return slices.ContainsFunc(keys, func(key string) bool { return fields[key] != nil })
}

// collectCall adds a call's edits. A call that should have some is refused without them, and any other is noted.
// With no tool, the arguments are calls that name their own.
func (s *scanner) collectCall(tool string, arguments any, depth int) {
	if text, ok := arguments.(string); ok {
		if values := decodeAll(text); len(values) == 1 {
			arguments = values[0]
		} else if value, rest, err := decodeWithBreaks(trim(text)); err == nil && rest == "" {
			arguments = value
		}
	}
	if inner, ok := arguments.(mended); ok {
		arguments = inner.arguments
		defer func(known int) {
			for _, e := range s.edits[known:] {
				e.repairs.add(repairCall)
			}
		}(len(s.edits))
	}
	fields, _ := arguments.(map[string]any)
	purpose := tool
	if command, _ := fields["command"].(string); !strings.ContainsAny(command, " \n") && editingTool().MatchString(tool) {
		purpose = cmp.Or(command, tool)
	}
	known := len(s.edits) + len(*s.otherCalls)
	isOther := otherTool().MatchString(purpose) && !strings.Contains(purpose, "replace")
	if !isOther {
		s.collectArguments(purpose, arguments, depth)
	}
	switch {
	case len(s.edits)+len(*s.otherCalls) > known:
	case tool == "":
		s.keepRefusal(true, refuse(Ambiguous, "a tool call is in a form that cannot be read"))
	case !isOther && editingTool().MatchString(tool):
		s.keepRefusal(true, refuse(Ambiguous, "the call to the tool %q cannot be read as a file, a replacement or a patch", excerpt(tool)))
	default:
		*s.otherCalls = append(*s.otherCalls, excerpt(tool))
	}
}

func (s *scanner) collectArguments(purpose string, arguments any, depth int) {
	fields, _ := arguments.(map[string]any)
	if verb := verbTool().FindStringSubmatch(purpose); verb != nil && fields != nil {
		fields["action"] = strings.ToLower(verb[1])
	}
	_, hasContent := stringField(fields, contentKeys)
	isPlaced := fields["action"] == "insert" || slices.ContainsFunc(lineKeys, func(key string) bool { return fields[key] != nil })
	if hasContent && isPlaced {
		return
	}
	known := len(s.edits)
	if s.collectJSON(arguments, "", depth+1); len(s.edits) > known {
		return
	}
	// A patch or a shell script may be all of the arguments, one of them, or the last word of a command.
	for _, script := range []any{arguments, fields["input"], fields["command"], fields["cmd"]} {
		if words, ok := script.([]any); ok && len(words) > 0 {
			script = words[len(words)-1]
		}
		if text, ok := script.(string); ok && strings.Contains(text, "\n") && s.collectPatch(text, "") {
			return
		}
	}
}

// explainOtherCalls says why a reply changes nothing, if that is because it waits for a tool.
func (s *scanner) explainOtherCalls() error {
	if len(*s.otherCalls) == 0 {
		return nil
	}
	return refuse(NoPatch, "the reply calls the tool %q, which is no edit; no tool is run", (*s.otherCalls)[0])
}

// stringSwap is a replacement of exact text, which need not start or end with a line.
type stringSwap struct {
	old, replacement string
	everywhere       bool
}

// widenSwap makes an edit's hunk from the whole lines that its text lies in. If the text is not in the file as
// often as it should be, the hunk is left to be placed like any other.
func (w *workspace) widenSwap(e *edit, f *file) {
	if e.swap == nil || f.latest == nil || isBlank(e.swap.old) {
		return
	}
	text := strings.ReplaceAll(f.latest.current(), "\r\n", "\n")
	count := strings.Count(text, e.swap.old)
	if !w.budget.spend(len(text)/16) || count == 0 || count > 1 && !e.swap.everywhere || count*len(e.swap.replacement) > MaxBytes {
		return
	}
	start := strings.LastIndexByte(text[:strings.Index(text, e.swap.old)], '\n') + 1
	end := strings.LastIndex(text, e.swap.old) + len(e.swap.old)
	after, _, _ := strings.Cut(text[end:], "\n")
	if count == 1 && start+len(e.swap.old) == end && (after == "" || text[end-1] == '\n') {
		return // whole lines already
	}
	old := text[start:min(len(text), end+len(after)+1)]
	e.hunks = []*hunk{replacementHunk(splitLines(old), splitLines(strings.ReplaceAll(old, e.swap.old, e.swap.replacement)))}
}

package patch

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"killpoint/evaluate/internal/patch/cue"
)

const maxJSONDepth = 10

var (
	pathKeys    = []string{"path", "file_path", "filePath", "filepath", "filename", "file_name", "fileName", "file", "target_file"}
	contentKeys = []string{"content", "contents", "file_text", "file_content", "new_content", "code"}
	patchKeys   = []string{"diff", "patch"}
	searchKeys  = []string{"search", "old_string", "old_str", "old_text", "oldText", "oldString", "old", "find"}
	replaceKeys = []string{"replace", "new_string", "new_str", "new_text", "newText", "newString", "new", "replacement"}
	verbKeys    = []string{"action", "operation", "op", "mode"}
	moveKeys    = []string{"new_path", "newPath", "move_to"}
	noteKeys    = []string{"note", "explanation", "summary"}
	// encodedKeys may hold their JSON as a string.
	encodedKeys = []string{"arguments", "edits", "files"}
)

// readBareJSON reads a JSON value that starts a line and is not fenced.
func (s *scanner) readBareJSON() (bool, error) {
	line := s.lines[s.at]
	opens := trim(line) == "{" || trim(line) == "[" || hasAnyPrefix(line, `{"`, `{ "`, `[{`, `[ {`)
	if !opens || s.at < s.notJSONUntil {
		return false, nil
	}
	source := &lineReader{lines: s.lines[s.at:]}
	var value json.RawMessage
	err := json.NewDecoder(source).Decode(&value)
	end := s.at + source.started
	s.notJSONUntil = end - 1
	if errors.Is(err, io.ErrUnexpectedEOF) && !s.enclosed() && strings.Contains(joinLines(s.lines[s.at:]), `"path"`) {
		return true, refuse(Truncated, "the reply stops inside its JSON")
	}
	if err != nil || !s.readJSON(string(value)) {
		return false, nil //nolint:nilerr // text that is not JSON is prose
	}
	s.at = end
	return true, nil
}

// lineReader hands a decoder one line at a time, to learn on which line a value ends.
type lineReader struct {
	lines   []string
	started int
	pending string
}

func (r *lineReader) Read(buffer []byte) (int, error) {
	if r.pending == "" {
		if r.started == len(r.lines) {
			return 0, io.EOF
		}
		r.pending = r.lines[r.started]
		if r.started++; r.started > 1 {
			r.pending = "\n" + r.pending
		}
	}
	n := copy(buffer, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}

// readJSON reports whether the text is JSON, or JSON Lines, that holds edits.
func (s *scanner) readJSON(text string) bool {
	values := decodeAll(text)
	known := len(s.edits)
	s.collectJSON(values, "", 0)
	found := s.edits[known:]
	if len(found) == 0 {
		return false
	}
	if len(found) == 1 && found[0].action == overwrite && !strings.Contains(found[0].content, "\n") &&
		cue.SaysSampleData(lastSentence(s.introduction(s.at))) {
		s.edits = s.edits[:known]
		return false
	}
	if object, ok := values[0].(map[string]any); ok {
		found[0].note, _ = stringField(object, noteKeys)
	}
	return true
}

// decodeAll returns nil unless all of the text is JSON objects or arrays.
func decodeAll(text string) []any {
	if !hasAnyPrefix(trim(text), "{", "[") {
		return nil
	}
	var values []any
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var value any
		switch err := decoder.Decode(&value); {
		case errors.Is(err, io.EOF):
			return values
		case err != nil:
			return nil
		}
		values = append(values, value)
	}
}

// collectJSON looks for edits at any depth. File is the path that an enclosing object gave.
func (s *scanner) collectJSON(value any, file string, depth int) {
	if depth > maxJSONDepth {
		return
	}
	switch value := value.(type) {
	case string:
		if strings.HasPrefix(value, "*** Begin Patch") {
			s.collectPatch(value, "")
		}
	case []any:
		for _, item := range value {
			s.collectJSON(item, file, depth+1)
		}
	case map[string]any:
		own, _ := stringField(value, pathKeys)
		if file = firstPath(own, file); s.collectObject(value, file, own != "") {
			return
		}
		if tool, arguments, ok := asCall(value); ok && file == "" && (s.inCall || touchesFiles(arguments)) {
			s.collectCall(tool, arguments, depth)
			return
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			text, isText := value[key].(string)
			switch {
			case isText && slices.Contains(encodedKeys, key):
				s.collectJSON(decodeAll(text), file, depth+1)
			case isText && strings.Contains(text, "\n") && isPath(key, s.exists):
				s.collectFile(key, text)
			default:
				s.collectJSON(value[key], file, depth+1)
			}
		}
	}
}

// collectObject reports whether an object is one edit. Only a replacement may rely on an enclosing object's path.
func (s *scanner) collectObject(object map[string]any, file string, isOwnPath bool) bool {
	if text, ok := stringField(object, patchKeys); ok && s.collectPatch(text, file) {
		return true
	}
	content, hasContent := stringField(object, contentKeys)
	search, hasSearch := stringField(object, searchKeys)
	replacement, hasReplacement := stringField(object, replaceKeys)
	verb, _ := stringField(object, verbKeys)
	newPath, moves := stringField(object, moveKeys)
	_, mentionsContent := object["content"]
	e := &edit{form: formJSON, path: file, action: modify}
	switch {
	case file != "" && hasSearch && hasReplacement:
		e.hunks = []*hunk{replacementHunk(splitLines(search), splitLines(replacement))}
		all := saysTrue(object["replace_all"]) || saysTrue(object["replaceAll"])
		e.swap = &stringSwap{old: search, replacement: replacement, everywhere: all}
	case !isOwnPath:
		return false
	case verb == "delete" || object["deleted"] == true || object["delete"] == true:
		e.action = remove
	case moves:
		e.from, e.path = file, newPath
		if hasContent {
			defer s.collectFile(newPath, content)
		}
	case hasContent && verb == "append":
		e.action, e.content = extend, content
	case hasContent && (object["code"] == nil || strings.Contains(content, "\n")):
		s.collectFile(file, content)
		return true
	case mentionsContent && (s.exists(file) || isProgram(familyOf(file))):
		e.refusal = refuse(Ambiguous, "the JSON's content for %q is not text", excerpt(file))
	default:
		return false
	}
	s.edits = append(s.edits, e)
	return true
}

func (s *scanner) collectPatch(text, file string) bool {
	var names []name
	if file != "" {
		names = []name{{path: file, firm: true}}
	}
	return s.keepRefusal(s.scanInside(splitLines(text), names))
}

func (s *scanner) collectFile(file, content string) {
	if !s.keepRefusal(s.readWrapped(file, splitLines(content))) {
		s.edits = append(s.edits, &edit{action: overwrite, form: formJSON, path: file, content: content})
	}
}

// keepRefusal records a refusal as an edit, so that the rest of the JSON is still read and its paths checked.
func (s *scanner) keepRefusal(found bool, err error) bool {
	if err != nil {
		s.edits = append(s.edits, &edit{refusal: err})
	}
	return found || err != nil
}

// saysTrue also takes the word, since an argument in XML has no type.
func saysTrue(value any) bool { return value == true || value == "true" || value == "True" }

func stringField(object map[string]any, keys []string) (string, bool) {
	for _, key := range keys {
		if text, ok := object[key].(string); ok {
			return text, true
		}
	}
	return "", false
}

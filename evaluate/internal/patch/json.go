package patch

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
)

const maxJSONDepth = 6

var (
	pathKeys    = []string{"path", "file_path", "filePath", "filepath", "filename", "file"}
	contentKeys = []string{"content", "contents", "file_text", "new_content", "code"}
	patchKeys   = []string{"diff", "patch"}
	searchKeys  = []string{"search", "old_string", "old_str"}
	replaceKeys = []string{"replace", "new_string", "new_str"}
	noteKeys    = []string{"note", "explanation", "summary"}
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

// readJSON reports whether the text is JSON that holds edits.
func (s *scanner) readJSON(text string) bool {
	var value any
	if !hasAnyPrefix(trim(text), "{", "[") || json.Unmarshal([]byte(text), &value) != nil {
		return false
	}
	known := len(s.edits)
	s.collectJSON(value, 0)
	if object, ok := value.(map[string]any); ok && len(s.edits) > known {
		s.edits[known].note, _ = stringField(object, noteKeys)
	}
	return len(s.edits) > known
}

func (s *scanner) collectJSON(value any, depth int) {
	if depth > maxJSONDepth {
		return
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			s.collectJSON(item, depth+1)
		}
	case map[string]any:
		if s.collectObject(value) {
			return
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if files, ok := value[key].(map[string]any); ok && key == "files" {
				s.collectByPath(files)
			}
			s.collectJSON(value[key], depth+1)
		}
	}
}

func (s *scanner) collectObject(object map[string]any) bool {
	file, _ := stringField(object, pathKeys)
	if text, ok := stringField(object, patchKeys); ok {
		var names []name
		if file != "" {
			names = []name{{path: file, firm: true}}
		}
		found, err := s.scanInside(splitLines(text), names)
		if err != nil {
			s.edits = append(s.edits, &edit{fault: err})
		}
		return found || err != nil
	}
	content, hasContent := stringField(object, contentKeys)
	search, hasSearch := stringField(object, searchKeys)
	replacement, hasReplacement := stringField(object, replaceKeys)
	verb, _ := stringField(object, []string{"action", "operation", "op"})
	e := &edit{form: formJSON, path: file}
	switch {
	case file == "":
		return false
	case verb == "delete" || object["deleted"] == true || object["delete"] == true:
		e.action = remove
	case hasContent && (object["code"] == nil || strings.Contains(content, "\n")):
		e.action, e.content = write, content
	case hasSearch && hasReplacement:
		e.action, e.hunks = modify, []*hunk{replacementHunk(splitLines(search), splitLines(replacement))}
	default:
		return false
	}
	s.edits = append(s.edits, e)
	return true
}

// collectByPath reads {"files": {"src/a.js": "..."}}.
func (s *scanner) collectByPath(files map[string]any) {
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if content, ok := files[file].(string); ok && isPath(file, s.exists) && strings.Contains(content, "\n") {
			s.edits = append(s.edits, &edit{action: write, form: formJSON, path: file, content: content})
		}
	}
}

func stringField(object map[string]any, keys []string) (string, bool) {
	for _, key := range keys {
		if text, ok := object[key].(string); ok {
			return text, true
		}
	}
	return "", false
}

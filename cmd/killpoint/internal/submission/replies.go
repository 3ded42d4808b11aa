package submission

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"killpoint/packets"
)

// The names that a record may give its fields, the most telling first: a record with both
// "completion" and "text" is likely to hold the prompt in the second.
var (
	replyFields     = []string{"reply", "response", "completion", "answer", "model_patch", "git_patch", "patch", "diff", "output", "content", "text"}
	candidateFields = []string{"candidate", "model", "model_name_or_path", "name"}
	// patchFields are null when an agent changed nothing.
	patchFields = []string{"model_patch", "git_patch", "patch", "diff"}
)

// between matches what may stand between records: space, an array's punctuation, comments, a code fence that
// was pasted along, and the byte-order marks and Ctrl-Z that joining files leaves in the middle.
var between = regexp.MustCompile(`\A(?:[\s,\[\]\x{feff}\x1a]+|(?:#|//|\x60{3})[^\r\n]*)*`)

// predictionKey matches a key that only SWE-bench's predictions have, at any depth, even in a damaged file.
var predictionKey = regexp.MustCompile(`(?i)"(?:model_patch|git_patch|instance_id)"\s*:`)

// record is one JSON object, with its keys in lower case.
type record map[string]json.RawMessage

// holdsReplies tells JSON Lines of replies from a single reply that gives its files as JSON objects, each with a path.
// A file that is named as JSON, but is empty or damaged, is no reply to be scored.
func holdsReplies(data []byte, isNamedJSON bool) bool {
	if data = bytes.TrimLeft(data, " \t\r\n["); isNamedJSON {
		data = data[len(between.Find(data)):]
	}
	if !bytes.HasPrefix(data, []byte("{")) {
		return isNamedJSON && len(data) == 0 // a reply in prose may well start with a quotation
	}
	first, _, err := nextRecord(data)
	if isNamedJSON && len(first) == 0 {
		return true
	}
	_, isFile := first.find("path", "file", "filename", "file_path", "filepath")
	reply, hasReply := first.find(replyFields...)
	return err == nil && hasReply && (reply == "reply" || !isFile) || !isFile && predictionKey.Match(data)
}

// readReplies reads one object, or one bare string, a line. It also takes objects that span lines, an array,
// and predictions keyed by instance.
func readReplies(p *packets.Packet, name string, data []byte) ([]Submission, error) {
	var submissions []Submission
	line := 1
	for {
		rest := data[len(between.Find(data)):]
		line += bytes.Count(data[:len(data)-len(rest)], []byte("\n"))
		if len(rest) == 0 {
			break
		}
		if blankKeys(rest) {
			data = rest
			continue
		}
		fields, size, err := nextRecord(rest)
		var submission Submission
		if err == nil {
			submission, err = fields.submission(p)
		}
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w; nothing was graded", name, line, err)
		}
		submission.Line = line
		submissions = append(submissions, submission)
		line += bytes.Count(rest[:size], []byte("\n"))
		data = rest[size:]
	}
	if len(submissions) == 0 {
		return nil, fmt.Errorf(`%s holds no replies; each line should be like {"reply": "..."}`, name)
	}
	return submissions, nil
}

// blankKeys blanks all but the values of a leading object that maps instances to predictions, as preds.json does,
// so that each stays on its line. It reports whether there was such an object.
func blankKeys(data []byte) bool {
	var whole json.RawMessage
	if !opensKeyed.Match(data) || json.NewDecoder(bytes.NewReader(data)).Decode(&whole) != nil {
		return false
	}
	var values []gjson.Result
	for _, value := range gjson.ParseBytes(whole).ForEach {
		if !value.Get("model_patch").Exists() && !value.Get("instance_id").Exists() {
			return false
		}
		values = append(values, value)
	}
	for i, b := range whole {
		if b != '\n' {
			data[i] = ' '
		}
	}
	for _, value := range values {
		copy(data[value.Index:], value.Raw)
	}
	return true
}

var opensKeyed = regexp.MustCompile(`\A\{\s*"[^"]*"\s*:\s*\{`)

func nextRecord(data []byte) (fields record, size int, err error) {
	isString := bytes.HasPrefix(data, []byte(`"`))
	if !isString && !bytes.HasPrefix(data, []byte("{")) {
		return nil, 0, errors.New(`expected an object such as {"reply": "..."}`)
	}
	var whole json.RawMessage
	decoder := json.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&whole); err != nil {
		return nil, 0, fmt.Errorf("not valid JSON (%w)", err)
	}
	size = int(decoder.InputOffset())
	if !utf8.Valid(data[:size]) {
		return nil, 0, errors.New("not UTF-8; save the file as UTF-8")
	}
	if isString {
		return record{"reply": whole}, size, nil
	}
	var written record
	if err := json.Unmarshal(whole, &written); err != nil {
		return nil, 0, err
	}
	fields = record{}
	for key, value := range written {
		key = strings.ToLower(strings.TrimSpace(key))
		if fields[key] != nil {
			return nil, 0, fmt.Errorf("two fields are called %q", key)
		}
		fields[key] = value
	}
	return fields, size, nil
}

// find returns the first of names that the record has.
func (r record) find(names ...string) (string, bool) {
	for _, name := range names {
		if r[name] != nil {
			return name, true
		}
	}
	return "", false
}

// label returns the first of the named fields that holds a text or a number.
func (r record) label(names ...string) string {
	for _, name := range names {
		var label string
		var number json.Number
		if json.Unmarshal(r[name], &label) != nil && json.Unmarshal(r[name], &number) == nil {
			label = number.String()
		}
		if label = strings.TrimSpace(label); label != "" {
			return label
		}
	}
	return ""
}

func (r record) submission(p *packets.Packet) (Submission, error) {
	// OpenHands nests its patch and its model, and has no patch at all after an error.
	field, found := r.find(replyFields...)
	if !found && r["test_result"] != nil {
		field, found = "git_patch", true
		r[field] = json.RawMessage(cmp.Or(gjson.GetBytes(r["test_result"], field).Raw, "null"))
	}
	if !found {
		return Submission{}, fmt.Errorf("no field holds the reply; call it one of %s", strings.Join(replyFields, ", "))
	}
	// Any other null than a patch is a reply that never came, which must not be scored as an empty one.
	var reply string
	if json.Unmarshal(r[field], &reply) != nil || string(r[field]) == "null" && !slices.Contains(patchFields, field) {
		return Submission{}, fmt.Errorf("%q must be the reply's text, as a string", field)
	}
	if packet := r.label("packet"); packet != "" && packet != p.ID {
		return Submission{}, fmt.Errorf("this reply is for the packet %q, not %s", packet, p.ID)
	}
	candidate := cmp.Or(r.label(candidateFields...), gjson.GetBytes(r["metadata"], "llm_config.model").Str)
	return Submission{Reply: reply, Candidate: candidate}, nil
}

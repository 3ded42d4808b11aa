package submission

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"killpoint/packets"
)

// The names that a record may give its fields, the most telling first: a record with both
// "completion" and "text" is likely to hold the prompt in the second.
var (
	replyFields     = []string{"reply", "response", "completion", "answer", "model_patch", "patch", "diff", "output", "content", "text"}
	candidateFields = []string{"candidate", "model", "model_name_or_path", "name"}
)

// between matches what may stand between records: space, an array's punctuation, comments, a code fence that
// was pasted along, and the byte-order marks and Ctrl-Z that joining files leaves in the middle.
var between = regexp.MustCompile(`\A(?:[\s,\[\]\x{feff}\x1a]+|(?:#|//|\x60{3})[^\r\n]*)*`)

// record is one JSON object, with its keys in lower case.
type record map[string]json.RawMessage

// holdsReplies tells JSON Lines of replies from a single reply that gives its files as JSON objects, each with a path.
func holdsReplies(data []byte) bool {
	data = bytes.TrimLeft(data, " \t\r\n[")
	if !bytes.HasPrefix(data, []byte("{")) {
		return false // a reply in prose may well start with a quotation
	}
	first, _, err := nextRecord(data)
	_, isFile := first.find("path", "file", "filename", "file_path", "filepath")
	reply, hasReply := first.find(replyFields...)
	return err == nil && hasReply && (reply == "reply" || !isFile)
}

// readReplies reads one object, or one bare string, a line. It also takes objects that span lines, and an array.
func readReplies(p *packets.Packet, name string, data []byte) ([]Submission, error) {
	var submissions []Submission
	line := 1
	for {
		rest := data[len(between.Find(data)):]
		line += bytes.Count(data[:len(data)-len(rest)], []byte("\n"))
		if len(rest) == 0 {
			break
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
	field, found := r.find(replyFields...)
	if !found {
		return Submission{}, fmt.Errorf("no field holds the reply; call it one of %s", strings.Join(replyFields, ", "))
	}
	// A null is a reply that never came, which must not be scored as an empty one.
	var reply *string
	if json.Unmarshal(r[field], &reply) != nil || reply == nil {
		return Submission{}, fmt.Errorf("%q must be the reply's text, as a string", field)
	}
	if packet := r.label("packet"); packet != "" && packet != p.ID {
		return Submission{}, fmt.Errorf("this reply is for the packet %q, not %s", packet, p.ID)
	}
	return Submission{Reply: *reply, Candidate: r.label(candidateFields...)}, nil
}

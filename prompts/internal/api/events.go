package api

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
)

// event is one server-sent event.
type event struct {
	name string
	data []byte
}

type eventReader struct {
	lines *bufio.Scanner
	count int
	// stray is the first line that belongs to no event, to show what came instead of a stream.
	stray string
}

func newEventReader(body io.Reader) *eventReader {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxBytes)
	return &eventReader{lines: lines}
}

// next skips any number of comments. It ends an event as soon as its data is whole, since not all
// servers send the blank line.
func (r *eventReader) next() (event, error) {
	var current event
	for r.lines.Scan() {
		line := r.lines.Bytes()
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimSpace(value)
		switch string(field) {
		case "event":
			current.name = string(value)
		case "error": // older llama.cpp
			return event{name: "error", data: value}, nil
		case "data":
			first := len(current.data) == 0
			current.data = append(current.data, value...)
			if len(current.data) > maxBytes {
				return event{}, bufio.ErrTooLong
			}
			if first && (json.Valid(current.data) || string(current.data) == "[DONE]") {
				r.count++
				return current, nil
			}
		case "", "id", "retry":
		default:
			r.stray = cmp.Or(r.stray, string(line))
		}
		if len(line) == 0 && len(current.data) > 0 {
			r.count++
			return current, nil
		}
		if len(line) == 0 {
			current = event{}
		}
	}
	if r.lines.Err() == nil && len(current.data) > 0 {
		return current, nil
	}
	return event{}, cmp.Or(r.lines.Err(), io.EOF)
}

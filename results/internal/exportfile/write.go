package exportfile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
)

// Writer writes one export. The same records always give the same bytes.
type Writer struct {
	buffered *bufio.Writer
	records  int
}

// NewWriter starts an export with its header.
func NewWriter(w io.Writer) (*Writer, error) {
	out := &Writer{buffered: bufio.NewWriter(w)}
	return out, encode(out.buffered, Line{Type: headerLine, Format: formatName, Version: formatVersion})
}

// Add writes a record whose type is Packet, Run or Attempt.
func (w *Writer) Add(recordType string, record any) error {
	var buffer bytes.Buffer
	if err := encode(&buffer, record); err != nil {
		return err
	}
	data := bytes.TrimSpace(buffer.Bytes())
	w.records++
	return encode(w.buffered, Line{Type: recordType, Data: data, CRC32: checksum(data)})
}

// Close writes the end line.
func (w *Writer) Close() error {
	if err := encode(w.buffered, Line{Type: endLine, Records: w.records}); err != nil {
		return err
	}
	return w.buffered.Flush()
}

func encode(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// Package exportfile writes and reads the JSON Lines files in which runs move between stores.
//
// An export is a header, then records that each carry a checksum, then an end line that counts them.
// So a changed byte, a lost line and a file cut short are all found. Exports may be concatenated.
package exportfile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
)

const (
	formatName = "killpoint-export"
	// formatVersion is raised when an older killpoint would misread a file.
	formatVersion = 1
)

// The types of line.
const (
	headerLine = "header"
	Packet     = "packet"
	Run        = "run"
	Attempt    = "attempt"
	endLine    = "end"
)

// Line is one line of an export. For a Packet, a Run or an Attempt, Data is the record.
type Line struct {
	Type    string          `json:"type"`
	Format  string          `json:"format,omitempty"`
	Version int             `json:"version,omitempty"`
	Records int             `json:"records,omitempty"`
	Data    json.RawMessage `json:"data,omitempty"`
	CRC32   string          `json:"crc32,omitempty"`
}

func checksum(data []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(data)) }

// Writer writes one export. The same records always give the same bytes.
type Writer struct {
	buffered *bufio.Writer
	records  int
}

// NewWriter starts an export with its header.
func NewWriter(w io.Writer) *Writer {
	buffered := bufio.NewWriter(w)
	_ = encode(buffered, Line{Type: headerLine, Format: formatName, Version: formatVersion}) // buffered keeps an error for the next write
	return &Writer{buffered: buffered}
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

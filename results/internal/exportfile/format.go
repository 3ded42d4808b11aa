// Package exportfile writes and reads the JSON Lines files in which runs move between stores.
//
// An export is a header, then records that each carry a checksum, then an end line that counts them.
// So a changed byte, a lost line and a file cut short are all found. Exports may be concatenated.
package exportfile

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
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

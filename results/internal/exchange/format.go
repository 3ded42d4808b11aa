// Package exchange moves whole runs between stores as JSON Lines.
//
// An export is a header, then records that each carry a checksum, then an end line that counts them.
// So a changed byte, a lost line and a file cut short are all found. Exports may be concatenated.
package exchange

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"unicode/utf8"

	"killpoint/results/internal/record"
)

const (
	formatName = "killpoint-export"
	// formatVersion is raised when an older killpoint would misread a file.
	formatVersion = 1
)

// The types of line.
const (
	headerLine  = "header"
	packetLine  = "packet"
	runLine     = "run"
	attemptLine = "attempt"
	endLine     = "end"
)

type line struct {
	Type    string          `json:"type"`
	Format  string          `json:"format,omitempty"`
	Version int             `json:"version,omitempty"`
	Records int             `json:"records,omitempty"`
	Data    json.RawMessage `json:"data,omitempty"`
	CRC32   string          `json:"crc32,omitempty"`
}

func checksum(data []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(data)) }

type runData struct {
	ID    string        `json:"id"`
	Name  string        `json:"name"`
	Kind  string        `json:"kind"`
	Parts []record.Part `json:"parts"`
}

// attemptData carries the reply as text where JSON can hold it exactly, and else as base64.
type attemptData struct {
	record.Dossier
	Reply       string `json:"reply,omitempty"`
	ReplyBase64 []byte `json:"reply_base64,omitempty"`
}

func pack(d record.Dossier) attemptData {
	switch {
	case d.Answer == nil:
		return attemptData{Dossier: d}
	case utf8.ValidString(d.Answer.Reply):
		return attemptData{Dossier: d, Reply: d.Answer.Reply}
	}
	return attemptData{Dossier: d, ReplyBase64: []byte(d.Answer.Reply)}
}

func (a attemptData) unpack() record.Dossier {
	if a.Answer != nil {
		a.Answer.Reply = a.Reply + string(a.ReplyBase64)
	}
	return a.Dossier
}

package table

import (
	"bytes"
	"errors"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"killpoint/internal/text"
)

// decode returns the file as UTF-8 with Unix line ends.
func decode(data []byte) (decoded string, notes []string, err error) {
	data, isUnicode := text.Decode(data, text.Windows1252)
	if !isUnicode {
		notes = append(notes, "the file is not UTF-8, so it was read as Windows-1252; check accents in names and comments")
	}
	if bytes.Count(data, []byte{0}) > len(data)/4 {
		return "", nil, errors.New("this is not text in UTF-8 or UTF-16; save it as CSV, TSV, JSON Lines or xlsx")
	}
	// A byte-order mark turns up in mid-file where two files were joined.
	tidy := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\x00", "")
	return tidy.Replace(string(data)), notes, nil
}

// trim drops what cannot be seen around a cell, and composes accents as most keyboards type them.
func trim(cell string) string {
	invisible := func(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }
	return norm.NFC.String(strings.TrimFunc(strings.ReplaceAll(cell, "\r\n", "\n"), invisible))
}

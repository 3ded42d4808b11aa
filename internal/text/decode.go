package text

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The ways to read a file that is not Unicode.
var (
	// AsIs keeps its bytes, as code needs.
	AsIs = encoding.Nop
	// Windows1252 is what Excel means by "CSV".
	Windows1252 encoding.Encoding = charmap.Windows1252
)

var (
	utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
)

// Decode turns a file into UTF-8 with no byte-order mark. The caller says how to read one that is not Unicode.
func Decode(data []byte, otherwise encoding.Encoding) (decoded []byte, isUnicode bool) {
	// These decoders replace what they cannot read, and never fail.
	decoded, _, _ = transform.Bytes(unicode.BOMOverride(unmarked(data).NewDecoder()), data)
	if isUnicode = utf8.Valid(decoded); !isUnicode {
		decoded, _ = otherwise.NewDecoder().Bytes(decoded)
	}
	return decoded, isUnicode
}

// unmarked applies JSON's rule (RFC 4627, section 3) for UTF-16 that has no byte-order mark and starts
// in ASCII. The libraries that detect encodings either need the mark or miss Russian and Chinese text.
func unmarked(data []byte) encoding.Encoding {
	switch {
	case len(data) >= 4 && data[0] != 0 && data[1] == 0 && data[3] == 0:
		return utf16LE
	case len(data) >= 4 && data[0] == 0 && data[1] != 0 && data[2] == 0:
		return utf16BE
	}
	return AsIs
}

// Lossless reports whether what Decode gave is the file's own Unicode, with nothing replaced.
// UTF-16 with an odd length or half a surrogate pair is not.
func Lossless(data, decoded []byte) bool {
	return slices.ContainsFunc([]encoding.Encoding{unicode.UTF8, utf16LE, utf16BE}, func(form encoding.Encoding) bool {
		encoded, err := form.NewEncoder().Bytes(decoded)
		return err == nil && bytes.HasSuffix(data, encoded)
	})
}

// Stream is Decode for data that is too large to hold or still arriving. Its UTF-16 must have a byte-order mark.
func Stream(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// SkipPadding reads past white space and byte-order marks, and returns the next rune, which it leaves unread.
// A server sends spaces to keep a connection alive, and each proxy on the way may add a mark of its own.
func SkipPadding(r io.RuneScanner) (rune, error) {
	for {
		char, _, err := r.ReadRune()
		if err != nil {
			return 0, err
		}
		if !strings.ContainsRune(" \t\r\n\ufeff", char) {
			return char, r.UnreadRune()
		}
	}
}

// Mend makes valid UTF-8 of a fragment, such as output that was cut off, by writing standIn for each run
// of invalid bytes. Unlike Decode, it takes nothing at the start for a sign of another encoding.
func Mend(fragment, standIn string) string {
	return strings.ToValidUTF8(fragment, standIn)
}

// IsBinary reports whether data, as it stands, is not text: it is not UTF-8, or holds a NUL byte.
func IsBinary(data []byte) bool {
	return !utf8.Valid(data) || slices.Contains(data, 0)
}

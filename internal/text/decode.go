package text

import (
	"io"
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

// Decode turns a file into UTF-8 with no byte-order mark. The caller says how to read one that is not Unicode.
func Decode(data []byte, otherwise encoding.Encoding) (decoded []byte, isUnicode bool) {
	// These decoders replace what they cannot read, and never fail.
	decoded, _, _ = transform.Bytes(unicode.BOMOverride(unmarked(data).NewDecoder()), data)
	if isUnicode = utf8.Valid(decoded); !isUnicode {
		decoded, _ = otherwise.NewDecoder().Bytes(decoded)
	}
	return decoded, isUnicode
}

// Stream is Decode for a file too large to hold, whose UTF-16 must have a mark.
func Stream(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// unmarked applies JSON's rule (RFC 4627, section 3) for UTF-16 that has no mark and starts in ASCII.
func unmarked(data []byte) encoding.Encoding {
	switch {
	case len(data) >= 4 && data[0] != 0 && data[1] == 0 && data[3] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case len(data) >= 4 && data[0] == 0 && data[1] != 0 && data[2] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return AsIs
}

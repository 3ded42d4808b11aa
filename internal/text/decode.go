package text

import (
	"bytes"
	"fmt"

	"golang.org/x/text/encoding/unicode"
)

// Decode returns a text file as UTF-8 with no byte-order mark. It reads the UTF-16 that Windows tools
// write, with a mark or, where the file starts in ASCII, without. Other bytes are returned as they are.
func Decode(data []byte) ([]byte, error) {
	var order unicode.Endianness
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), len(data) >= 4 && data[0] != 0 && data[1] == 0 && data[3] == 0:
		order = unicode.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), len(data) >= 4 && data[0] == 0 && data[1] != 0 && data[2] == 0:
		order = unicode.BigEndian
	default:
		return bytes.TrimPrefix(data, []byte("\ufeff")), nil
	}
	decoded, err := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data)
	if err != nil {
		return nil, fmt.Errorf("reading UTF-16: %w", err)
	}
	return decoded, nil
}

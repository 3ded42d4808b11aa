package text

import "strings"

// Inert makes s one safe line that a spreadsheet will not run as a formula, even if it splits cells at semicolons.
func Inert(s string) string {
	pieces := strings.Split(Line(s), ";")
	for i, piece := range pieces {
		if strings.IndexAny(strings.TrimLeft(piece, ` "`), "=+-@＝＋－＠") == 0 {
			pieces[i] = "'" + piece
		}
	}
	return strings.Join(pieces, ";")
}

package text

// Clip bounds a text for storing: it keeps the first runes, and adds "…" if some were left off.
// Cut does the same by the columns of a terminal.
func Clip(s string, runes int) string {
	for i := range s {
		if runes--; runes < 0 {
			return s[:i] + "…"
		}
	}
	return s
}

// Package text turns bytes into text, and prepares text for people to read: it escapes what came from a
// model, a container or a user, fits it to a width, lays out tables and suggests names for misspelt ones.
package text

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// Columns is the width that all terminal output fits.
const Columns = 100

// Block makes untrusted text safe for a terminal, keeping its lines and tabs. Whatever could move the
// cursor or reorder the text is written as an escape, so that a reader still sees that it was there.
func Block(s string) string {
	var safe strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		switch {
		case r == '\n' || r == '\t':
			safe.WriteRune(r)
		case r < utf8.RuneSelf && unicode.IsControl(r):
			fmt.Fprintf(&safe, `\x%02x`, r)
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&safe, `\u%04x`, r)
		default:
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

var lineJoiner = strings.NewReplacer("\n", " ", "\t", " ")

// Line is Block for text that must stay on one line.
func Line(s string) string {
	return lineJoiner.Replace(Block(s))
}

// Width is the number of terminal columns that one safe line takes.
func Width(s string) int {
	return displaywidth.String(s)
}

// Cut shortens text for a terminal: one safe line of at most width columns, ending in "…" if some was left off.
func Cut(s string, width int) string {
	if width <= 0 {
		return ""
	}
	return displaywidth.TruncateString(Line(s), width, "…")
}

// Clip shortens text for storing: its first runes as they are, then "…" if some were left off.
// A width would not bound its size, since many runes take no column.
func Clip(s string, runes int) string {
	for i := range s {
		if runes--; runes < 0 {
			return s[:i] + "…"
		}
	}
	return s
}

// Pad fills one safe line with spaces up to width columns.
func Pad(s string, width int) string {
	return s + strings.Repeat(" ", max(0, width-Width(s)))
}

// Wrap makes s safe and breaks it into lines of at most width columns, at spaces where it can.
// Line breaks in s are kept. It returns at least one line.
func Wrap(s string, width int) []string {
	var lines []string
	for line := range strings.SplitSeq(strings.ReplaceAll(Block(s), "\t", "    "), "\n") {
		for {
			end := breakPoint(line, width)
			lines = append(lines, strings.TrimRight(line[:end], " "))
			line = strings.TrimLeft(line[end:], " ")
			if line == "" {
				break
			}
		}
	}
	return lines
}

// breakPoint returns how many bytes of line go on a row of the given width. It breaks at a space,
// or else after the punctuation in a name or a path, or else inside a word.
func breakPoint(line string, width int) int {
	var used, end, lastSpace, lastPunctuation int
	for glyphs := displaywidth.StringGraphemes(line); glyphs.Next(); {
		glyph := glyphs.Value()
		if glyph == " " {
			lastSpace = end
		}
		used += glyphs.Width()
		if used > width && end > 0 {
			return cmp.Or(lastSpace, lastPunctuation, end)
		}
		end += len(glyph)
		if glyph == "-" || glyph == "/" || glyph == "_" || glyph == ":" {
			lastPunctuation = end
		}
	}
	return end
}

// Hang wraps s to Columns after a prefix, and indents further lines to match. It ends with a newline.
func Hang(prefix, s string) string {
	indent := strings.Repeat(" ", Width(prefix))
	var out strings.Builder
	for _, line := range Wrap(s, max(20, Columns-len(indent))) {
		out.WriteString(strings.TrimRight(prefix+line, " ") + "\n")
		prefix = indent
	}
	return out.String()
}

// Count gives "1 attempt" or "2 attempts", and "2 replies" for "reply".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, found := strings.CutSuffix(noun, "y"); found && !strings.HasSuffix(stem, "a") && !strings.HasSuffix(stem, "e") {
		return fmt.Sprintf("%d %sies", n, stem)
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// ShellQuote makes s one word for a POSIX shell.
func ShellQuote(s string) string {
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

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

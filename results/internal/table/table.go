// Package table reads rows of named cells from CSV, TSV, JSON Lines and xlsx files, as people
// save them. It tells the format from the content, and does not know what the cells mean.
package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"killpoint/internal/text"
)

// File is all the rows of a file, without its titles, headers and empty rows.
type File struct {
	Rows []Row
	// Notes say what was assumed or passed over.
	Notes []string
}

// Row is one line of a table, or one JSON object.
type Row struct {
	Place Place
	// Names are the header's cells or the object's keys. Cells is as long. Both are trimmed.
	Names []string
	Cells []string
	// Short is true if the row ended before the header did.
	Short bool
	// Problem says why the row could not be split into cells.
	Problem string
}

// Place is where a row starts, as its author's editor counts.
type Place struct {
	Sheet string
	Line  int
}

func (p Place) String() string {
	if p.Sheet != "" {
		return fmt.Sprintf("line %d of sheet %q", p.Line, p.Sheet)
	}
	return fmt.Sprintf("line %d", p.Line)
}

// IsHeader tells a header from a title above it and from the rows below it.
type IsHeader func(cells []string) bool

// ErrNoHeader means that IsHeader accepted no row.
var ErrNoHeader = errors.New("no header row")

// Read splits a file into rows. A row that is malformed comes back with its Problem, so that the
// caller can list every bad row at once.
func Read(data []byte, isHeader IsHeader) (*File, error) {
	switch {
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return readWorkbook(data, isHeader)
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("this is an old .xls workbook, or one with a password; save it as plain .xlsx or as CSV")
	}
	decoded, isUnicode := text.Decode(data, text.Windows1252)
	rows, err := readText(tidy.Replace(string(decoded)), isHeader)
	switch {
	// A sheet may hold NUL bytes too, so they count only against a file that cannot be read.
	case text.IsBinary(decoded) && (err != nil || !spellsHeader(decoded, rows)):
		return nil, errors.New("this is not text in UTF-8 or UTF-16; save it as CSV, TSV, JSON Lines or xlsx")
	case err != nil:
		return nil, err
	}
	file := &File{Rows: rows}
	if !isUnicode {
		file.Notes = []string{"the file is not UTF-8, so it was read as Windows-1252; check accents in names and comments"}
	}
	return file, nil
}

// spellsHeader reports whether a column's name stands in the file as it was read. None does in UTF-16
// that was taken for another encoding, where dropping the NULs would garble all but ASCII.
func spellsHeader(decoded []byte, rows []Row) bool {
	for _, row := range rows {
		if row.Names != nil {
			return slices.ContainsFunc(row.Names, func(name string) bool { return len(name) > 1 && bytes.Contains(decoded, []byte(name)) })
		}
	}
	return true
}

// tidy gives Unix line ends, and drops the NUL bytes and byte-order marks that padding a file, or joining two, leaves in it.
var tidy = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\x00", "")

func readText(content string, isHeader IsHeader) ([]Row, error) {
	if strings.TrimSpace(content) == "" {
		return nil, errors.New("the file is empty")
	}
	if start, ok := findJSON(content); ok {
		return readJSON(content, start), nil
	}
	return readDelimited(content, isHeader)
}

// grid names the cells of each row after the latest header. A header may come again further down,
// as when two people's files are joined.
type grid struct {
	isHeader IsHeader
	names    []string
	rows     []Row
}

func (g *grid) add(place Place, cells []string) {
	cells = trimAll(cells)
	switch {
	case isBlank(cells):
	case g.isHeader(slices.DeleteFunc(slices.Clone(cells), isEmpty)):
		g.names = cells
	case g.names == nil:
	case len(cells) > len(g.names) && !isBlank(cells[len(g.names):]):
		g.reject(place, fmt.Sprintf("it has %d cells and the header has %d; put quotes around a cell that holds the separator",
			len(cells), len(g.names)))
	default:
		row := Row{Place: place, Short: len(cells) < len(g.names)}
		for i, cell := range resize(cells, len(g.names)) {
			// One stray cell makes a spreadsheet save thousands of empty columns.
			if cell != "" || g.names[i] != "" {
				row.Names, row.Cells = append(row.Names, g.names[i]), append(row.Cells, cell)
			}
		}
		g.rows = append(g.rows, row)
	}
}

func (g *grid) reject(place Place, problem string) {
	g.rows = append(g.rows, Row{Place: place, Problem: problem})
}

func isEmpty(cell string) bool { return cell == "" }

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}

func resize(cells []string, width int) []string {
	resized := make([]string, width)
	copy(resized, cells)
	return resized
}

// trim drops what cannot be seen around a cell, and composes accents as most keyboards type them.
func trim(cell string) string {
	invisible := func(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }
	return norm.NFC.String(strings.TrimFunc(strings.ReplaceAll(cell, "\r\n", "\n"), invisible))
}

func trimAll(cells []string) []string {
	trimmed := make([]string, len(cells))
	for i, cell := range cells {
		if cell != "" {
			trimmed[i] = unguard(trim(cell))
		}
	}
	return trimmed
}

// isAside reports a comment, or a code fence that came along from a chat.
func isAside(line string) bool {
	line = trim(line)
	return strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "```")
}

// Package table reads rows of named cells from CSV, TSV, JSON Lines and xlsx files, as people
// save them. It tells the format from the content, and does not know what the cells mean.
package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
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
	content, notes, err := decode(data)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(content) == "" {
		return nil, errors.New("the file is empty")
	}
	if start, ok := findJSON(content); ok {
		return &File{Rows: readJSON(content, start), Notes: notes}, nil
	}
	rows, err := readDelimited(content, isHeader)
	if err != nil {
		return nil, err
	}
	return &File{Rows: rows, Notes: notes}, nil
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
	case g.isHeader(cells):
		g.names = cells
	case g.names == nil || isBlank(cells):
	case len(cells) > len(g.names) && !isBlank(cells[len(g.names):]):
		g.reject(place, fmt.Sprintf("it has %d cells and the header has %d; put quotes around a cell that holds the separator",
			len(cells), len(g.names)))
	default:
		g.rows = append(g.rows, Row{Place: place, Names: g.names, Cells: resize(cells, len(g.names)), Short: len(cells) < len(g.names)})
	}
}

func (g *grid) reject(place Place, problem string) {
	g.rows = append(g.rows, Row{Place: place, Problem: problem})
}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}

func resize(cells []string, width int) []string {
	resized := make([]string, width)
	copy(resized, cells)
	return resized
}

func trimAll(cells []string) []string {
	trimmed := make([]string, len(cells))
	for i, cell := range cells {
		trimmed[i] = unguard(trim(cell))
	}
	return trimmed
}

// isAside reports a comment, or a code fence that came along from a chat.
func isAside(line string) bool {
	line = trim(line)
	return strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "```")
}

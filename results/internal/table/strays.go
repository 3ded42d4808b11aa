package table

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"

	"github.com/xuri/excelize/v2"

	"killpoint/internal/text"
)

// maxEmptyColumns is how many empty columns may come before a cell that belongs to a table.
const maxEmptyColumns = 256

// survey is what one pass over the sheets' XML finds. It spares asking excelize about any cell, for
// which that fills in every row and column up to the last one used.
type survey struct {
	// unsolved holds the column and row of each formula that was saved without its result, in any sheet.
	unsolved  map[[2]int]bool
	hasMerged bool
	notes     []string
}

// storedCell is a cell in a sheet's XML.
type storedCell struct {
	name        string
	column, row int
	start, end  int64
	hasText     bool
}

// dropStrays removes the cells that lie far to the right of all others, as after a slip of the keyboard.
func dropStrays(book *excelize.File) *survey {
	sheets := map[string][]byte{}
	book.Pkg.Range(func(path, content any) bool {
		if content, _ := content.([]byte); bytes.Contains(content, []byte("sheetData")) {
			sheets[fmt.Sprint(path)] = content
		}
		return true
	})
	found := &survey{unsolved: map[[2]int]bool{}}
	for _, path := range slices.Sorted(maps.Keys(sheets)) {
		book.Pkg.Store(path, found.withoutStrays(sheets[path]))
	}
	return found
}

func (s *survey) withoutStrays(sheet []byte) []byte {
	cells, used := s.scan(sheet), map[int]bool{}
	for _, cell := range cells {
		if cell.hasText {
			used[cell.column] = true
		}
	}
	var kept []byte
	var lost []string
	var from int64
	for _, cell := range cells {
		if cell.column > len(used)+maxEmptyColumns {
			kept, from = append(kept, sheet[from:cell.start]...), cell.end
			if cell.hasText {
				lost = append(lost, cell.name)
			}
		}
	}
	if len(lost) > 0 {
		s.notes = append(s.notes, fmt.Sprintf("passed over %s far to the right of the table (see %s)", text.Count(len(lost), "cell"), lost[0]))
	}
	return append(kept, sheet[from:]...)
}

// scan lists a sheet's cells. It leaves damage for excelize to report.
func (s *survey) scan(sheet []byte) (cells []storedCell) {
	decoder := xml.NewDecoder(bytes.NewReader(sheet))
	var cell storedCell
	var inside string
	var hasFormula, hasValue bool
	for {
		offset := decoder.InputOffset()
		token, err := decoder.RawToken()
		if err != nil {
			return cells
		}
		switch token := token.(type) {
		case xml.StartElement:
			switch inside = token.Name.Local; inside {
			case "row":
				cell = storedCell{row: cell.row + 1}
				_, _ = fmt.Sscan(reference(token), &cell.row) // a row with no number is the next
			case "c":
				cell, hasFormula, hasValue = storedCell{name: reference(token), column: cell.column + 1, row: cell.row, start: offset}, false, false
				if column, row, err := excelize.CellNameToCoordinates(cell.name); err == nil {
					cell.column, cell.row = column, row
				}
			case "f":
				hasFormula = true
			case "mergeCell":
				s.hasMerged = true
			}
		case xml.CharData:
			hasValue = hasValue || inside == "v" || inside == "t"
		case xml.EndElement:
			if inside = ""; token.Name.Local == "c" {
				cell.end, cell.hasText = decoder.InputOffset(), hasFormula || hasValue
				cells = append(cells, cell)
				if hasFormula && !hasValue {
					s.unsolved[[2]int{cell.column, cell.row}] = true
				}
			}
		}
	}
}

func reference(element xml.StartElement) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == "r" {
			return attribute.Value
		}
	}
	return ""
}

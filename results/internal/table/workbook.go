package table

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	maxUnzipped = 256 << 20
	maxCells    = 5_000_000
)

// readWorkbook reads every visible sheet that has a header, such as one for each reviewer.
func readWorkbook(data []byte, isHeader IsHeader) (file *File, err error) {
	const advice = "save it again as .xlsx or as CSV"
	defer func() {
		// excelize indexes by numbers that it takes from the file.
		if cause := recover(); cause != nil {
			file, err = nil, fmt.Errorf("the workbook is damaged (%v); %s", cause, advice)
		}
	}()
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: maxUnzipped, UnzipXMLSizeLimit: maxUnzipped})
	if err != nil {
		return nil, fmt.Errorf("cannot open it as an xlsx workbook (%w); %s", err, advice)
	}
	defer book.Close()
	if book.SheetCount == 0 {
		return nil, fmt.Errorf("this archive is not an xlsx workbook; %s", advice)
	}

	surveyed := dropStrays(book)
	file = &File{Notes: surveyed.notes}
	found := false
	for _, sheet := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(sheet); !visible {
			file.Notes = append(file.Notes, fmt.Sprintf("sheet %q is hidden and was not read", sheet))
			continue
		}
		rows, err := sheetCells(book, sheet, surveyed)
		if err != nil {
			return nil, fmt.Errorf("cannot read sheet %q (%w); %s", sheet, err, advice)
		}
		table := grid{isHeader: isHeader}
		for i, cells := range rows {
			table.add(Place{Sheet: sheet, Line: i + 1}, cells)
		}
		if table.names == nil && len(rows) > 0 {
			file.Notes = append(file.Notes, fmt.Sprintf("sheet %q has no header row and was not read", sheet))
		}
		found = found || table.names != nil
		file.Rows = append(file.Rows, table.rows...)
	}
	if !found {
		return nil, ErrNoHeader
	}
	return file, nil
}

// sheetCells returns a sheet's values as a rectangle, but for its empty rows. They are the stored values, since a format
// can show 1.5 as 2; but TRUE and 100%, both stored as 1, are returned as shown.
func sheetCells(book *excelize.File, sheet string, surveyed *survey) ([][]string, error) {
	rows, err := book.GetRows(sheet, excelize.Options{RawCellValue: true})
	if err != nil {
		return nil, err
	}
	shown, err := book.GetRows(sheet)
	if err != nil {
		return nil, err
	}
	width, height := 0, 0
	for _, row := range rows {
		width, height = max(width, len(row)), height+min(len(row), 1)
	}
	if width*height > maxCells {
		return nil, fmt.Errorf("it spans more than %d cells", maxCells)
	}
	for r, row := range rows {
		for c, stored := range row {
			if stored == "" && surveyed.unsolved[[2]int{c + 1, r + 1}] {
				row[c] = formulaValue(book, sheet, c+1, r+1)
			} else if r < len(shown) && c < len(shown[r]) && isBooleanOrPercent(shown[r][c]) {
				row[c] = shown[r][c]
			}
		}
		if len(row) > 0 {
			rows[r] = resize(row, width)
		}
	}
	if !surveyed.hasMerged {
		return rows, nil
	}
	return rows, fillMerged(book, sheet, rows)
}

func isBooleanOrPercent(shown string) bool {
	return shown == "TRUE" || shown == "FALSE" || strings.HasSuffix(shown, "%")
}

// formulaValue works out a formula that was saved without its result, as scripts save them. One
// that cannot be worked out comes back as written, so that it is not taken for an empty cell.
func formulaValue(book *excelize.File, sheet string, column, row int) string {
	cell, _ := excelize.CoordinatesToCellName(column, row) // both came from the sheet
	formula, _ := book.GetCellFormula(sheet, cell)
	if formula == "" {
		return ""
	}
	value, err := book.CalcCellValue(sheet, cell, excelize.Options{RawCellValue: true})
	if err != nil {
		return "=" + formula
	}
	return value
}

// fillMerged gives each row of a cell that is merged downwards the value that it shows.
func fillMerged(book *excelize.File, sheet string, rows [][]string) error {
	merged, err := book.GetMergeCells(sheet, true)
	if err != nil {
		return err
	}
	for _, area := range merged {
		column, top, err := excelize.CellNameToCoordinates(area.GetStartAxis())
		if err != nil {
			return err
		}
		_, bottom, err := excelize.CellNameToCoordinates(area.GetEndAxis())
		if err != nil {
			return err
		}
		for r := top; r < min(bottom, len(rows)) && column <= len(rows[top-1]); r++ {
			if len(rows[r]) > 0 {
				rows[r][column-1] = rows[top-1][column-1]
			}
		}
	}
	return nil
}

package table

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/xuri/excelize/v2"

	"killpoint/internal/text"
)

// Write writes rows as "csv" (the default), "tsv" or "xlsx". Every cell stays text in a spreadsheet.
func Write(w io.Writer, format string, rows [][]string) error {
	switch format {
	case "", "csv":
		return writeDelimited(w, ',', rows)
	case "tsv":
		return writeDelimited(w, '\t', rows)
	case "xlsx":
		return writeWorkbook(w, rows)
	}
	return fmt.Errorf("a sheet is written as csv, tsv or xlsx, not %q", format)
}

func writeDelimited(w io.Writer, separator rune, rows [][]string) error {
	var content bytes.Buffer
	writer := csv.NewWriter(&content)
	writer.Comma = separator
	for _, row := range rows {
		guarded := make([]string, len(row))
		for i, cell := range row {
			guarded[i] = text.Inert(cell)
		}
		if err := writer.Write(guarded); err != nil {
			return err
		}
	}
	writer.Flush()
	// Excel needs a byte-order mark to read UTF-8, and scripts trip over one: write it only if needed.
	if bytes.ContainsFunc(content.Bytes(), func(r rune) bool { return r > unicode.MaxASCII }) {
		if _, err := io.WriteString(w, "\ufeff"); err != nil {
			return err
		}
	}
	_, err := content.WriteTo(w)
	return err
}

// unguard takes off the apostrophe that kept a cell from being a formula.
func unguard(cell string) string {
	if rest, quoted := strings.CutPrefix(cell, "'"); quoted && text.Inert(rest) == cell {
		return rest
	}
	return cell
}

func writeWorkbook(w io.Writer, rows [][]string) error {
	const minWidth, maxWidth = 10, 60
	book := excelize.NewFile()
	defer book.Close()
	sheet, err := book.NewStreamWriter(book.GetSheetName(0))
	if err != nil {
		return err
	}
	for column := range rows[0] {
		width := minWidth
		for _, row := range rows {
			width = max(width, len(row[column])+2)
		}
		if err := sheet.SetColWidth(column+1, column+1, float64(min(width, maxWidth))); err != nil {
			return err
		}
	}
	if err := sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	for i, row := range rows {
		values := make([]any, len(row))
		for column, cell := range row {
			if cell != "" {
				values[column] = cell
			}
		}
		if err := sheet.SetRow(fmt.Sprintf("A%d", i+1), values); err != nil {
			return err
		}
	}
	if err := sheet.Flush(); err != nil {
		return err
	}
	return book.Write(w)
}

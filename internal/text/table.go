package text

import (
	"io"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

const columnGap = "  "

// Table is a table for the terminal. Its cells may hold untrusted text and line breaks.
type Table struct {
	Header []string
	Rows   [][]string
	// Right lists the columns, counted from 0, that hold numbers.
	Right []int
}

// Add appends a row.
func (t *Table) Add(cells ...string) {
	t.Rows = append(t.Rows, cells)
}

// Fits reports whether the table fits Columns without any cell being wrapped.
func (t *Table) Fits() bool {
	return tableWidth(t.naturalWidths()) <= Columns
}

// Write prints the table within Columns. The widest columns are wrapped to fit; nothing is cut off.
func (t *Table) Write(w io.Writer) error {
	widths := t.naturalWidths()
	for tableWidth(widths) > Columns && slices.Max(widths) > 2 {
		widths[slices.Index(widths, slices.Max(widths))]--
	}

	var drawn strings.Builder
	table := t.newWriter(&drawn)
	table.Header(wrapCells(t.Header, widths))
	for _, row := range t.Rows {
		if err := table.Append(wrapCells(row, widths)); err != nil {
			return err
		}
	}
	if err := table.Render(); err != nil {
		return err
	}

	var out strings.Builder
	for line := range strings.Lines(drawn.String()) {
		line = strings.TrimRight(line, " \n")
		if strings.Trim(line, "─") == "" && line != "" {
			// The rule under the header also spans the last column's gap.
			line = strings.TrimSuffix(line, strings.Repeat("─", len(columnGap)))
		}
		out.WriteString(line + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (t *Table) newWriter(w io.Writer) *tablewriter.Table {
	alignment := make(tw.Alignment, len(t.Header))
	for column := range alignment {
		alignment[column] = tw.AlignLeft
		if slices.Contains(t.Right, column) {
			alignment[column] = tw.AlignRight
		}
	}
	return tablewriter.NewTable(w,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders: tw.BorderNone,
			Symbols: tw.NewSymbols(tw.StyleLight),
			Settings: tw.Settings{
				Separators: tw.Separators{BetweenColumns: tw.Off, BetweenRows: tw.Off},
				Lines:      tw.Lines{ShowHeaderLine: tw.On},
			},
		})),
		tablewriter.WithEastAsian(tw.Off),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithAlignment(alignment),
		tablewriter.WithPadding(tw.Padding{Right: columnGap, Overwrite: true}),
	)
}

func (t *Table) naturalWidths() []int {
	widths := make([]int, len(t.Header))
	for _, row := range append([][]string{t.Header}, t.Rows...) {
		for column, cell := range row[:min(len(row), len(widths))] {
			for _, line := range Wrap(cell, Columns) {
				widths[column] = max(widths[column], Width(line))
			}
		}
	}
	return widths
}

func tableWidth(widths []int) int {
	total := len(columnGap) * (len(widths) - 1)
	for _, width := range widths {
		total += width
	}
	return total
}

func wrapCells(row []string, widths []int) []string {
	cells := make([]string, len(widths))
	for column, cell := range row[:min(len(row), len(widths))] {
		cells[column] = strings.Join(Wrap(cell, widths[column]), "\n")
	}
	return cells
}

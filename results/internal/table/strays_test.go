package table

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// withStrays makes a workbook of a header and some rows. Each row ends with one piece of XML, in which
// # is its number, and another follows the last row.
func withStrays(t testing.TB, rows int, inRow, below string) []byte {
	var sheet bytes.Buffer
	sheet.WriteString(`<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>` +
		`<row r="1"><c r="A1" t="str"><v>id</v></c><c r="B1" t="str"><v>n</v></c></row>`)
	for i := range rows {
		sheet.WriteString(strings.ReplaceAll(`<row r="#"><c r="A#"><v>#</v></c><c r="B#"><v>1</v></c>`+inRow+`</row>`, "#", fmt.Sprint(i+2)))
	}
	sheet.WriteString(below + `</sheetData></worksheet>`)
	book := excelize.NewFile()
	book.Sheet.Clear()
	book.Pkg.Store("xl/worksheets/sheet1.xml", sheet.Bytes())
	data, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

var strayCases = map[string]struct{ inRow, below, extraRow, note string }{
	"values in the last column":  {inRow: `<c r="XFD#"><v>7</v></c>`, note: "XFD2"},
	"formats in the last column": {inRow: `<c r="XFD#" s="0"/>`},
	"a value in the last cell":   {below: `<row r="1048576"><c r="XFD1048576"><v>7</v></c></row>`, note: "XFD1048576"},
	"a format in the last row":   {below: `<row r="1048576"><c r="A1048576" s="0"/></row>`},
	"a value in the last row":    {below: `<row r="1048576"><c r="H1048576"><v>7</v></c></row>`, extraRow: " | Sheet11048576 =7"},
}

func TestStrayCellsLeaveTheTableAsItIs(t *testing.T) {
	for name, c := range strayCases {
		data := withStrays(t, 2, c.inRow, c.below)
		if got, want := describe(t, data), "Sheet12 id=2 n=1 | Sheet13 id=3 n=1"+c.extraRow; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
		file, _ := Read(data, hasID)
		if notes := strings.Join(file.Notes, "\n"); !strings.Contains(notes, c.note) || (notes == "") != (c.note == "") {
			t.Errorf("%s: the notes are %q", name, notes)
		}
	}
}

func BenchmarkStrayCells(b *testing.B) {
	for name, c := range strayCases {
		b.Run(name, func(b *testing.B) {
			data := withStrays(b, 100, c.inRow, c.below)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Read(data, hasID); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

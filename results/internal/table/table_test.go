package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func hasID(cells []string) bool { return slices.Contains(cells, "id") && slices.Contains(cells, "n") }

// describe writes each row as "LINE name=cell ...", or "LINE!" if it has a problem.
func describe(t *testing.T, data []byte) string {
	t.Helper()
	file, err := Read(data, hasID)
	if err != nil {
		t.Fatal(err)
	}
	var rows []string
	for _, row := range file.Rows {
		described := row.Place.Sheet + fmt.Sprint(row.Place.Line)
		if row.Problem != "" {
			described += "!"
		}
		for i, name := range row.Names {
			if row.Cells[i] != "" {
				described += " " + name + "=" + row.Cells[i]
			}
		}
		rows = append(rows, described)
	}
	return strings.Join(rows, " | ")
}

func utf16(order unicode.Endianness, mark unicode.BOMPolicy, content string) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(content)
	return encoded
}

func TestText(t *testing.T) {
	for name, c := range map[string]struct{ file, want string }{
		"commas":                {"id,n\na,1\nb,\n", "2 id=a n=1 | 3 id=b"},
		"semicolons":            {"id;n;c\r\na;1,0;x, y, z\r\n", "2 id=a n=1,0 c=x, y, z"},
		"tabs keep empty cells": {"id\tn\tc\na\t\tx", "2 id=a c=x"},
		"old Mac line ends":     {"id,n\ra,1\r", "2 id=a n=1"},
		"byte-order mark":       {"\ufeff\"id\",\"n\"\na,1", "2 id=a n=1"},
		"UTF-16":                {utf16(unicode.LittleEndian, unicode.UseBOM, "id\tn\r\nZoë\t1\r\n"), "2 id=Zoë n=1"},
		"UTF-16 with no mark":   {utf16(unicode.BigEndian, unicode.IgnoreBOM, "id,n\nZoë,1"), "2 id=Zoë n=1"},
		"Windows-1252":          {"id,n\nZo\xeb\x92s,1", "2 id=Zoë’s n=1"},
		"decomposed accent":     {"id,n\nZoe\u0308,1", "2 id=Zoë n=1"},
		"sep line":              {"sep=^\nid^n\na^1", "3 id=a n=1"},
		"title":                 {"\"Marks, round 2, final\n\nid;n\na;1", "4 id=a n=1"},
		"empty rows":            {"id,n\n\n,\n  \na,1\n,,,\n", "5 id=a n=1"},
		"spaces":                {"id , n, c\n a\u00a0, 1, \"x, y\"", "2 id=a n=1 c=x, y"},
		"line break in a cell":  {"id,n\n\"a\n# b\",1\nc,2", "2 id=a\n# b n=1 | 4 id=c n=2"},
		"comments and fences":   {"```csv\n# id,n\nid,n\n# later\na,1\n```", "5 id=a n=1"},
		"column named #":        {"# , id, n\n1, a, 1", "2 #=1 id=a n=1"},
		"joined files":          {"id,n\na,1\n\ufeffn,id\n2,b", "2 id=a n=1 | 4 n=2 id=b"},
		"padded":                {"id,n\na,1\nb,2\n\x00\x00\x00", "2 id=a n=1 | 3 id=b n=2"},
		"joined to UTF-16":      {"id,n\na,1\nb,2\n" + utf16(unicode.LittleEndian, unicode.IgnoreBOM, "c,3\n"), "2 id=a n=1 | 3 id=b n=2 | 4 id=c n=3"},
		"bare quote":            {"id,n\nsays \"hi\",1\nb,2", "2 id=says \"hi\" n=1 | 3 id=b n=2"},
		"unquoted TSV":          {"id\tn\n\"hi\" he says\t1\nb\t2", "2 id=\"hi\" he says n=1 | 3 id=b n=2"},
		"unclosed quote":        {"id,n\n\"a,1\nb,2\n", "2! | 3 id=b n=2"},
		"quote after bare one":  {"id,n,c\n5\",\"a,1\nb,2\n", "2! | 3 id=b n=2"},
		"cell too many":         {"id,n\na,1,5\nb,2,", "2! | 3 id=b n=2"},
		"JSON Lines":            {"{\"id\":\"a\",\"n\":1.0}\n\n{\"n\":null,\"ok\":true}", "1 id=a n=1.0 | 3 ok=true"},
		"JSON array":            {"[\n {\n  \"id\": \"a\"\n },\n {\"id\": \"b\"}\n]", "2 id=a | 5 id=b"},
		"JSON under a title":    {"Marks\n// by Ann, May\n{\"id\":\"a\"}", "3 id=a"},
		"JSON key twice":        {`{"n":1,"n":0}`, "1 n=1 n=0"},
		"JSON cut short":        {"{\"id\":\"a\"\n{\"id\":\"b\"}\n7\n{\"id\":", "1! | 2 id=b | 3! | 4!"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := describe(t, []byte(c.file)); got != c.want {
				t.Errorf("got  %q\nwant %q", got, c.want)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for file, want := range map[string]string{
		" \n":                             "empty",
		"a,1\nb,2\n":                      "no header",
		"\xd0\xcf\x11\xe0\xa1\xb1":        "old .xls",
		"PK\x03\x04cut":                   "xlsx",
		"\x7fELF\x00\x00\x00\x00\x00\x00": "not text",
		"\x2f\x04\n\x00i\x00d\x00,\x00n\x00\n\x00a\x00,\x00\x2f\x04": "not text",
		"\x00\x00\x00\x00": "not text",
	} {
		if _, err := Read([]byte(file), hasID); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func workbook(t testing.TB) []byte {
	book := excelize.NewFile()
	for _, name := range []string{"Ann", "Bob", "Old"} {
		if _, err := book.NewSheet(name); err != nil {
			t.Fatal(err)
		}
	}
	rounded, _ := book.NewStyle(&excelize.Style{NumFmt: 1})
	percent, _ := book.NewStyle(&excelize.Style{NumFmt: 9})
	err := errors.Join(
		book.SetCellValue("Sheet1", "A1", "Read me"),
		book.SetCellValue("Ann", "A1", "Title"),
		book.SetSheetRow("Ann", "B3", &[]any{"id", "n"}),
		book.SetSheetRow("Ann", "B4", &[]any{"a", true}),
		book.SetSheetRow("Ann", "B5", &[]any{"b", 1.5}),
		book.SetCellStyle("Ann", "C5", "C5", rounded),
		book.SetSheetRow("Ann", "B6", &[]any{"c", 1}),
		book.SetCellStyle("Ann", "C6", "C6", percent),
		book.SetSheetRow("Bob", "A1", &[]any{"id", "n"}),
		book.SetCellValue("Bob", "A2", "d"),
		book.MergeCell("Bob", "A2", "A3"),
		book.SetCellFormula("Bob", "B2", "1+1"),
		book.SetCellFormula("Bob", "B3", "NOSUCH(1)"),
		book.SetSheetRow("Old", "A1", &[]any{"id", "n"}),
		book.SetSheetRow("Old", "A2", &[]any{"e", 0}),
		book.SetSheetVisible("Old", false),
	)
	var data bytes.Buffer
	if err = errors.Join(err, book.Write(&data)); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestWorkbook(t *testing.T) {
	data := workbook(t)
	want := "Ann4 id=a n=TRUE | Ann5 id=b n=1.5 | Ann6 id=c n=100% | Bob2 id=d n=2 | Bob3 id=d n==NOSUCH(1)"
	if got := describe(t, data); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	file, _ := Read(data, hasID)
	if notes := strings.Join(file.Notes, "\n"); !strings.Contains(notes, `"Sheet1"`) || !strings.Contains(notes, `"Old" is hidden`) {
		t.Errorf("the notes do not name the sheets that were passed over: %q", notes)
	}
}

func TestAnyCellsSurviveAnySeparator(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.StringOf(rapid.RuneFrom([]rune("ab ,;\t|\"\n#é")))
		comments := rapid.SliceOf(cell).Draw(t, "comments")
		var data bytes.Buffer
		writer := csv.NewWriter(&data)
		writer.Comma = rapid.SampledFrom([]rune(",;\t|")).Draw(t, "separator")
		records := [][]string{{"id", "c", "n"}}
		for _, comment := range comments {
			records = append(records, []string{"x", comment, "1"})
		}
		if err := writer.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		file, err := Read(data.Bytes(), hasID)
		if err != nil || len(file.Rows) != len(comments) {
			t.Fatalf("got %+v, %v", file, err)
		}
		for i, row := range file.Rows {
			if !slices.Equal(row.Cells, trimAll(records[i+1])) {
				t.Fatalf("row %d is %q", i, row.Cells)
			}
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("Title\nsep=;\nid;n\n\"a\nb\";1\n\"c;2\n"))
	f.Add([]byte("\xff\xfei\x00d\x00\t\x00n\x00\n\x00a\x00"))
	f.Add([]byte("[{\"id\":\"a\",\"n\":[1]},\n{\"id\""))
	f.Add(workbook(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Read(data, hasID)
		if err != nil {
			return
		}
		for _, row := range file.Rows {
			if len(row.Names) != len(row.Cells) || row.Place.Line < 1 {
				t.Fatalf("malformed row %+v", row)
			}
		}
	})
}

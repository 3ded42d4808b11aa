package display

import (
	"slices"
	"strings"
	"unicode"

	"killpoint/internal/text"
)

func markdownTable(t text.Table) string {
	var table strings.Builder
	table.WriteString(markdownRow(t.Header))
	for column := range t.Header {
		if slices.Contains(t.Right, column) {
			table.WriteString("| ---: ")
		} else {
			table.WriteString("| --- ")
		}
	}
	table.WriteString("|\n")
	for _, row := range t.Rows {
		table.WriteString(markdownRow(row))
	}
	return table.String()
}

func markdownRow(cells []string) string {
	var row strings.Builder
	for _, cell := range cells {
		row.WriteString("| " + escape(cell) + " ")
	}
	return row.String() + "|\n"
}

var entities = map[rune]string{'<': "&lt;", '>': "&gt;", '&': "&amp;"}

// escape keeps s from being read as Markdown or HTML.
func escape(s string) string {
	runes := []rune(text.Line(s))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var out strings.Builder
	for i, r := range runes {
		switch {
		case entities[r] != "":
			out.WriteString(entities[r])
		case strings.ContainsRune("\\`*[]|~#$", r), r == '_' && (!inWord(i-1) || !inWord(i+1)):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

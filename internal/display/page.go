package display

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"unicode"

	"killpoint/internal/text"
)

// Page collects blocks, with an empty line between them. The zero value is for a terminal.
type Page struct {
	Markdown bool
	body     strings.Builder
	err      error
}

// Gap starts a new block.
func (p *Page) Gap() {
	if p.body.Len() > 0 {
		p.body.WriteString("\n")
	}
}

// Add continues the block with lines that are already safe, and need not be wrapped.
func (p *Page) Add(safe string) {
	p.body.WriteString(safe)
}

// Line is Add for one line that lacks its newline.
func (p *Page) Line(safe string) {
	p.Add(safe + "\n")
}

// Hang continues the block with untrusted text after a safe prefix, wrapped to fit a terminal.
func (p *Page) Hang(prefix, untrusted string) {
	if p.Markdown {
		p.Line(prefix + escape(untrusted))
		return
	}
	p.Add(text.Hang(prefix, untrusted))
}

// Paragraph adds a block of untrusted text.
func (p *Page) Paragraph(untrusted string) {
	p.Gap()
	p.Hang("", untrusted)
}

// Heading adds a heading of level 1 or 2.
func (p *Page) Heading(level int, untrusted string) {
	prefix := ""
	if p.Markdown {
		prefix = strings.Repeat("#", level+1) + " "
	}
	p.Gap()
	p.Hang(prefix, text.Line(untrusted))
}

// List adds a list, if there is anything in it.
func (p *Page) List(items ...string) {
	if len(items) > 0 {
		p.Gap()
		p.items("- ", items)
	}
}

// TitledList adds a list under a line that says what it holds, if there is anything in it.
func (p *Page) TitledList(title string, items []string) {
	if len(items) > 0 {
		p.Paragraph(title)
		p.items("  - ", items)
	}
}

func (p *Page) items(bullet string, items []string) {
	for _, item := range items {
		p.Hang(bullet, text.Line(item))
	}
}

// Table adds a table, if it has any rows.
func (p *Page) Table(t text.Table) {
	if len(t.Rows) == 0 {
		return
	}
	p.Gap()
	if p.Markdown {
		p.Add(markdownTable(t))
		return
	}
	p.err = cmp.Or(p.err, t.Write(&p.body))
}

// Text returns the page, and any fault in laying it out.
func (p *Page) Text() (string, error) {
	return p.body.String(), p.err
}

// Write prints the page.
func (p *Page) Write(w io.Writer) error {
	if p.err != nil {
		return p.err
	}
	_, err := io.WriteString(w, p.body.String())
	return err
}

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

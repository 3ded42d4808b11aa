// Package page writes headings, paragraphs, lists and tables for a terminal or as Markdown.
// Whatever it is given stays text.
package page

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"killpoint/internal/text"
)

// Page collects blocks, with an empty line between them. The zero value is for a terminal.
type Page struct {
	Markdown bool
	blocks   []string
	err      error
}

// Heading adds a heading of level 1 or 2.
func (p *Page) Heading(level int, s string) {
	if p.Markdown {
		p.add(strings.Repeat("#", level+1) + " " + escape(s) + "\n")
		return
	}
	p.add(text.Hang("", text.Line(s)))
}

// List adds a list, if there is anything in it.
func (p *Page) List(items ...string) {
	var block strings.Builder
	for _, item := range items {
		if p.Markdown {
			block.WriteString("- " + escape(item) + "\n")
		} else {
			block.WriteString(text.Hang("- ", text.Line(item)))
		}
	}
	p.add(block.String())
}

// Table adds a table, if it has any rows.
func (p *Page) Table(t text.Table) {
	if len(t.Rows) == 0 {
		return
	}
	var block strings.Builder
	if p.Markdown {
		block.WriteString(markdownRow(t.Header))
		for column := range t.Header {
			if slices.Contains(t.Right, column) {
				block.WriteString("| ---: ")
			} else {
				block.WriteString("| --- ")
			}
		}
		block.WriteString("|\n")
		for _, row := range t.Rows {
			block.WriteString(markdownRow(row))
		}
	} else if err := t.Write(&block); err != nil {
		p.err = err
	}
	p.add(block.String())
}

// Write prints the page.
func (p *Page) Write(w io.Writer) error {
	if p.err != nil {
		return p.err
	}
	_, err := io.WriteString(w, strings.Join(p.blocks, "\n"))
	return err
}

func (p *Page) add(block string) {
	if block != "" {
		p.blocks = append(p.blocks, block)
	}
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

// Percent never rounds to 0% or 100% what is neither.
func Percent(rate float64) string {
	switch percent := math.Round(rate * 100); {
	case percent == 0 && rate > 0:
		return "<1%"
	case percent == 100 && rate < 1:
		return ">99%"
	default:
		return fmt.Sprintf("%.0f%%", percent)
	}
}

// Time gives a time to the minute, in the local zone.
func Time(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// PValue gives a p-value as a phrase.
func PValue(p float64) string {
	if p < 0.001 {
		return "p < 0.001"
	}
	return fmt.Sprintf("p = %.2g", p)
}

// Digest cuts a digest to what tells it from another.
func Digest(digest string) string {
	digest = strings.TrimPrefix(digest, "sha256:")
	return digest[:min(8, len(digest))]
}

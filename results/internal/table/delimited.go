package table

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"
	"unicode/utf8"
)

// maxTitleLines bounds the search for the header.
const maxTitleLines = 100

func readDelimited(content string, isHeader IsHeader) ([]Row, error) {
	content, line, separator := findHeader(content, isHeader)
	if separator == 0 {
		return nil, ErrNoHeader
	}
	table := grid{isHeader: isHeader}
	for content != "" {
		first, _, _ := strings.Cut(content, "\n")
		length := len(first) + 1
		// The header is never an aside, even where its first column is named "#".
		if trim(first) != "" && (table.names == nil || !isAside(first)) {
			cells, used, err := readRecord(content, separator)
			if err != nil {
				table.reject(Place{Line: line}, "a quote is not closed, or text follows it; write a quote inside a quoted cell twice")
			} else {
				table.add(Place{Line: line}, cells)
				length = used
			}
		}
		length = min(length, len(content))
		line += strings.Count(content[:length], "\n")
		content = content[length:]
	}
	return table.rows, nil
}

// findHeader returns the text from the header on, its line, and the separator that made it a
// header, or 0. Counting separators instead would be misled by titles, comments and decimal commas.
func findHeader(content string, isHeader IsHeader) (rest string, line int, separator rune) {
	separators := []rune{',', ';', '\t', '|'}
	for line = 1; line <= maxTitleLines && content != ""; line++ {
		first, after, _ := strings.Cut(content, "\n")
		if hint, ok := strings.CutPrefix(strings.ToLower(strings.Trim(first, `"`)), "sep="); ok && hint != "" {
			hinted, _ := utf8.DecodeRuneInString(hint)
			separators = append([]rune{hinted}, separators...)
		}
		if trim(first) != "" {
			for _, separator := range separators {
				if cells, _, err := readRecord(content, separator); err == nil && isHeader(trimAll(cells)) {
					return content, line, separator
				}
			}
		}
		content = after
	}
	return "", 0, 0
}

// readRecord reads the record at the start of content, and says how many bytes it took. Stray quotes
// are forgiven only within one line: across lines they would swallow the rows that follow.
func readRecord(content string, separator rune) (cells []string, length int, err error) {
	strict := newReader(strings.NewReader(content), separator)
	if cells, err = strict.Read(); err == nil {
		return cells, int(strict.InputOffset()), nil
	}
	line, _, _ := strings.Cut(content, "\n")
	var parseError *csv.ParseError
	switch {
	case !errors.As(err, &parseError):
		return nil, 0, err
	case errors.Is(err, csv.ErrBareQuote) && parseError.Line == 1:
		lenient := newReader(strings.NewReader(line+"\n"), separator)
		lenient.LazyQuotes = true
		if cells, err = lenient.Read(); err == nil && strings.HasSuffix(cells[len(cells)-1], "\n") {
			err = csv.ErrQuote
		}
		return cells, len(line) + 1, err
	case separator == '\t':
		// Many programs write TSV with no quoting at all.
		return strings.Split(line, "\t"), len(line) + 1, nil
	}
	return nil, 0, err
}

func newReader(content io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(content)
	reader.Comma = separator
	// With tabs, trimming would eat the empty cells and move marks to other columns.
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

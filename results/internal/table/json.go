package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"killpoint/internal/text"
)

var jsonStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(\[\s*)?\{\s*["'}]`)
})

// findJSON returns the offset of the first line that opens an object, or an array of them. Only
// lines with no separator in them, such as a title, and comments may come before it.
func findJSON(content string) (offset int, found bool) {
	for line := range strings.Lines(content) {
		if jsonStart().MatchString(content[offset:min(len(content), offset+1024)]) {
			return offset, true
		}
		if !isAside(line) && strings.ContainsAny(line, ",;\t|") {
			break
		}
		offset += len(line)
	}
	return 0, false
}

// readJSON reads objects one after another: one a line, indented, or as the items of an array.
func readJSON(content string, start int) []Row {
	var rows []Row
	line := 1 + strings.Count(content[:start], "\n")
	content = content[start:]
	advance := func(length int) {
		line += strings.Count(content[:length], "\n")
		content = content[length:]
	}
	for {
		advance(len(content) - len(strings.TrimLeft(content, "[], \t\n")))
		if content == "" {
			return rows
		}
		first, _, _ := strings.Cut(content, "\n")
		length := len(first)
		if trim(first) != "" && !isAside(first) {
			row := Row{Place: Place{Line: line}}
			decoder := json.NewDecoder(strings.NewReader(content))
			decoder.UseNumber()
			if err := readObject(decoder, &row); err != nil {
				row = Row{Place: row.Place, Problem: fmt.Sprintf("cannot read it as a JSON object: %v", err)}
			} else {
				length = int(decoder.InputOffset())
			}
			rows = append(rows, row)
		}
		advance(length)
	}
}

// readObject goes token by token, as decoding into a map would hide a key that is given twice.
func readObject(decoder *json.Decoder, row *Row) error {
	if token, err := decoder.Token(); err != nil {
		return err
	} else if token != json.Delim('{') {
		return errors.New("it does not start with {")
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		var value any
		if err := decoder.Decode(&value); err != nil {
			return err
		}
		row.Names = append(row.Names, trim(fmt.Sprint(key)))
		row.Cells = append(row.Cells, trim(jsonCell(value)))
	}
	if token, err := decoder.Token(); err != nil || token != json.Delim('}') {
		return errors.New("it does not end with }")
	}
	return nil
}

func jsonCell(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	}
	encoded, _ := json.Marshal(value) // it has just been decoded
	return text.PlainJSON(encoded)
}

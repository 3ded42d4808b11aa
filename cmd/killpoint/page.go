package main

import (
	"cmp"
	"io"
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/internal/display"
)

// page gathers a command's output, and colours it for a terminal.
type page struct{ display.Page }

// outcomeWord finds the capitals that mark a failure or a doubt, in a cell or at the start of a line.
var outcomeWord = regexp.MustCompile(`(?m)(^|  )(PASS|FAIL|UNCONFIRMED)\b`)

var outcomeColours = map[string]colour{"PASS": green, "FAIL": red, "UNCONFIRMED": yellow}

// write prints the page. Colour is added last, so that it cannot upset the widths.
func (p *page) write(c *cli.Context) error {
	plain, layoutErr := p.Text()
	coloured := outcomeWord.ReplaceAllStringFunc(plain, func(word string) string {
		return paint(c.App.Writer, outcomeColours[strings.TrimSpace(word)], word)
	})
	_, err := io.WriteString(c.App.Writer, coloured)
	return cmp.Or(layoutErr, err)
}

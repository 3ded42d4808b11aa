package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"killpoint/internal/display"
	"killpoint/internal/text"
)

// notef writes a line of progress, or a warning, to standard error. Its arguments may be untrusted.
func notef(c *cli.Context, format string, args ...any) {
	fmt.Fprintln(c.App.ErrWriter, text.Block(fmt.Sprintf(format, args...)))
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(interface{ Fd() uintptr })
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// colour is a terminal's code for a style of text.
type colour string

const (
	bold   colour = "1"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
)

// paint colours text that is already safe, if it is bound for a terminal.
func paint(w io.Writer, style colour, s string) string {
	if !isTerminal(w) || os.Getenv("NO_COLOR") != "" {
		return s
	}
	return "\x1b[" + string(style) + "m" + s + "\x1b[0m"
}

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

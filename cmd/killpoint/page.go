package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/evaluate"
	"killpoint/internal/text"
	"killpoint/results"
)

// page gathers a command's output as blocks with a blank line between them.
type page struct {
	body strings.Builder
	err  error
}

// gap starts a new block.
func (p *page) gap() {
	if p.body.Len() > 0 {
		p.body.WriteString("\n")
	}
}

// line adds text that is already safe and need not be wrapped.
func (p *page) line(safe string) {
	p.body.WriteString(safe + "\n")
}

// hang adds untrusted text after a safe prefix, wrapped to fit.
func (p *page) hang(prefix, untrusted string) {
	p.body.WriteString(text.Hang(prefix, untrusted))
}

func (p *page) paragraph(untrusted string) {
	p.gap()
	p.hang("", untrusted)
}

// list adds a block of items under a heading, or nothing if there are none.
func (p *page) list(heading string, items []string) {
	if len(items) == 0 {
		return
	}
	p.paragraph(heading)
	for _, item := range items {
		p.hang("  - ", text.Line(item))
	}
}

func (p *page) table(table text.Table) {
	p.gap()
	p.err = cmp.Or(p.err, table.Write(&p.body))
}

// outcomeWord finds the capitals that mark a failure or a doubt, in a cell or at the start of a line.
var outcomeWord = regexp.MustCompile(`(?m)(^|  )(PASS|FAIL|UNCONFIRMED)\b`)

var outcomeColours = map[string]colour{"PASS": green, "FAIL": red, "UNCONFIRMED": yellow}

// write prints the page. Colour is added last, so that it cannot upset the widths.
func (p *page) write(c *cli.Context) error {
	coloured := outcomeWord.ReplaceAllStringFunc(p.body.String(), func(word string) string {
		return paint(c.App.Writer, outcomeColours[strings.TrimSpace(word)], word)
	})
	_, err := io.WriteString(c.App.Writer, coloured)
	return cmp.Or(p.err, err)
}

// candidateLabel marks a sample as one, whatever it was named.
func candidateLabel(candidate *results.Candidate) string {
	if candidate.Kind == results.KindSample && !strings.HasPrefix(candidate.Name, "sample:") {
		return text.Line(candidate.Name) + " (sample)"
	}
	return text.Line(candidate.Name)
}

func packetLabel(p *results.Packet) string {
	if p.Variation != "" {
		return fmt.Sprintf("%s v%d, varied by %s", p.ID, p.Version, p.Variation)
	}
	return fmt.Sprintf("%s v%d", p.ID, p.Version)
}

// parameterLabels gives "name: value" for each of a candidate's recorded parameters.
func parameterLabels(recorded json.RawMessage) []string {
	var parameters map[string]json.RawMessage
	_ = json.Unmarshal(recorded, &parameters)
	var labels []string
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		var value string
		if json.Unmarshal(parameters[name], &value) != nil {
			value = string(parameters[name])
		}
		labels = append(labels, name+": "+value)
	}
	return labels
}

func criterionLabel(id string, estimate bool) string {
	if estimate {
		return id + " (estimate)"
	}
	return id
}

// outcomeLabel gives "PASS 10/10", "FAIL no_patch" or "UNCONFIRMED endpoint".
func outcomeLabel(outcome evaluate.Outcome, reason string, score, maxScore int) string {
	word := strings.ToUpper(string(outcome))
	switch {
	case outcome == "":
		return "no verdict"
	case reason == "" || reason == "criteria":
		return fmt.Sprintf("%s %d/%d", word, score, maxScore)
	}
	return word + " " + reason
}

func verdictLabel(v evaluate.Verdict) string {
	return outcomeLabel(v.Outcome, v.Reason, v.Score, v.MaxScore)
}

func shortDigest(digest string) string {
	return digest[:min(len(digest), len("sha256:")+12)]
}

var plainWord = regexp.MustCompile(`^[\w./:@+-]+$`)

// commandText writes a command for the user to paste, with the store if that is not the default.
func commandText(c *cli.Context, words ...string) string {
	if path := storePath(c); path != defaultStore {
		words = append(words, "--store", path)
	}
	command := "killpoint"
	for _, word := range words {
		if !plainWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		command += " " + text.Line(word)
	}
	return command
}

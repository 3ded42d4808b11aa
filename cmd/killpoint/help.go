package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/internal/text"
)

const (
	helpIndent     = "   "
	flagNamesWidth = 28
)

// fitHelp makes help fit 100 columns. The library's own help spells out a repeatable flag twice, and never wraps.
func fitHelp() {
	cli.FlagStringer = describeFlag
	cli.CommandHelpTemplate = strings.Replace(cli.CommandHelpTemplate,
		`{{template "visibleFlagTemplate" .}}`, "{{range .VisibleFlags}}\n"+helpIndent+"{{.}}{{end}}", 1)
}

func describeFlag(flag cli.Flag) string {
	documented := flag.(cli.DocGenerationFlag)
	var names []string
	for _, name := range flag.Names() {
		if len(names) == 0 || len(name) == 1 {
			names = append(names, dashed(name))
		}
	}
	synopsis := strings.Join(names, ", ")
	usage := documented.GetUsage()
	if takesValue(flag) {
		placeholder := "VALUE"
		if quoted := strings.Split(usage, "`"); len(quoted) >= 3 {
			placeholder = quoted[1]
		}
		synopsis += " " + placeholder
		if fallback := strings.Trim(documented.GetDefaultText(), `"`); fallback != "" && fallback != "0" {
			usage += " (default: " + fallback + ")"
		}
	}
	if _, repeats := flag.(*cli.StringSliceFlag); repeats {
		synopsis += " ..."
	}
	for _, variable := range documented.GetEnvVars() {
		usage += " [$" + variable + "]"
	}
	lines := text.Hang(helpIndent+text.Pad(synopsis, flagNamesWidth)+" ", strings.ReplaceAll(usage, "`", ""))
	return strings.TrimSpace(lines)
}

package main

import (
	"strings"
	"testing"

	"killpoint/internal/text"
)

func TestHelpFitsAndHasExamples(t *testing.T) {
	for _, command := range leaves(nil, commands()) {
		var help strings.Builder
		app := newApp()
		app.Writer = &help
		if err := execute(t.Context(), app, append([]string{"help"}, command.path...)); err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(help.String(), "Example") {
			t.Errorf("%v: its help has no example", command.path)
		}
		for line := range strings.SplitSeq(help.String(), "\n") {
			if text.Width(line) > text.Columns {
				t.Errorf("%v: this line of its help is too wide: %s", command.path, line)
			}
		}
	}
}

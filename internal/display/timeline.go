package display

import (
	"fmt"
	"strings"

	"killpoint/evaluate"
	"killpoint/internal/text"
)

// widestAction keeps one long action from pushing every detail to the right.
const widestAction = 32

// Timeline writes steps as indented lines that are safe for a terminal.
func Timeline(steps []evaluate.Step) string {
	width := 0
	for _, step := range steps {
		if step.Life > 0 && step.Detail != "" {
			width = max(width, min(widestAction, text.Width(text.Line(step.Action))))
		}
	}
	var out strings.Builder
	life := 0
	for _, step := range steps {
		lead, line := "  ", strings.TrimSpace(step.Action+" "+step.Detail)
		if step.Life > 0 {
			label := ""
			if step.Life != life {
				label = fmt.Sprintf("life %d", step.Life)
			}
			lead += text.Pad(label, len("life 1   "))
			line = text.Pad(text.Line(step.Action), width) + "   " + step.Detail
		}
		life = step.Life
		out.WriteString(text.Hang(lead, line))
	}
	return out.String()
}

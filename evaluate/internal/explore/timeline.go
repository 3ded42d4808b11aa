package explore

import (
	"fmt"
	"slices"
	"strings"

	"killpoint/evaluate/internal/probe"
)

const (
	programLane = "program"
	diskLane    = "disk"
	// A long timeline keeps this many steps at its start, around each marked step, and at its end.
	headSteps, contextSteps, tailSteps = 4, 3, 8
	maxTextRunes                       = 160
)

// Step is one line of a timeline. Package evaluate documents the fields.
type Step struct {
	Life   int
	AtMS   int64
	Lane   string
	Action string
	Detail string
	Killed bool
	Broke  bool
}

// Timeline tells the history up to a breach, and ends with that breach in words.
func (h *History) Timeline(shown Breach) []Step {
	steps := slices.Clone(h.Steps[:shown.Steps])
	marked := shown.Final
	for _, breach := range append(slices.Clip(h.Breaches), shown) {
		if breach.Criterion == shown.Criterion && !breach.Final && breach.Steps > 0 && breach.Steps <= len(steps) {
			steps[breach.Steps-1].Broke, marked = true, true
		}
	}
	conclusion := Step{Lane: programLane, Action: shown.Summary, Broke: shown.Final || !marked}
	if len(steps) > 0 {
		conclusion.AtMS = steps[len(steps)-1].AtMS
	}
	return append(shorten(steps), conclusion)
}

// shorten replaces each dull stretch with one line that counts it.
func shorten(steps []Step) []Step {
	keep := make([]bool, len(steps))
	marks := 0
	for i, step := range steps {
		keep[i] = keep[i] || i < headSteps || i >= len(steps)-tailSteps
		if step.Killed || (step.Broke && marks < contextSteps) {
			marks++
			for near := max(0, i-contextSteps); near <= min(len(steps)-1, i+contextSteps); near++ {
				keep[near] = true
			}
		}
	}
	var short []Step
	for i := 0; i < len(steps); {
		dull := slices.Index(keep[i:], true)
		if dull < contextSteps {
			short = append(short, steps[i])
			i++
			continue
		}
		short = append(short, Step{Life: steps[i].Life, AtMS: steps[i].AtMS, Lane: programLane, Action: "…", Detail: fmt.Sprintf("%d more steps", dull)})
		i += dull
	}
	return short
}

// callStep is a call's line when the referee has no better words for it.
func callStep(call *probe.Call) Step {
	args := make([]string, len(call.Args))
	for i, arg := range call.Args {
		args[i] = strings.Trim(string(arg), `"`)
	}
	return Step{Lane: call.Service, Action: call.Method, Detail: strings.Join(args, " ")}
}

// Clip bounds text that the candidate may have chosen.
func Clip(text string, runes int) string {
	for i := range text {
		if runes--; runes < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

package search

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"killpoint/internal/text"
)

const (
	programLane = "program"
	diskLane    = "disk"
	// A long timeline keeps this many steps at its start, around each marked step, and at its end.
	headSteps, contextSteps, tailSteps = 4, 3, 8
	// It keeps this many departures, the first and the last ones, which leaves out the middle of a streak.
	markedDepartures            = 6
	maxTextRunes, maxPointRunes = 160, 60
)

// Step is one line of a timeline.
type Step struct {
	// ProcessNumber counts a history's processes from 1, and rises with each restart. Process is the name, which stays.
	ProcessNumber int
	Process       string
	AtMS          int64
	Lane          string
	Action        string
	Detail        string
	Departure     string
	Killed        bool
	Broke         bool
}

// log adds a line to the timeline, unless it has no action, and says whether it did.
func (p *player) log(process int, step Step) bool {
	if step.Action == "" {
		return false
	}
	if p.Lines++; p.timeline == nil {
		return true
	}
	step.ProcessNumber, step.AtMS = max(p.Starts, 1), p.Now-Epoch
	if process >= 0 {
		step.ProcessNumber, step.Process = int(p.Processes[process].number), p.Processes[process].Name
	}
	step.Action, step.Detail = text.Clip(step.Action, maxPointRunes), text.Clip(step.Detail, maxTextRunes)
	*p.timeline = append(*p.timeline, step)
	return true
}

// Timeline returns the steps of a played history up to a breach, and then a line with the breach's summary.
func (h *History) Timeline(shown Breach) []Step {
	steps := slices.Clone(h.Steps[:min(shown.Steps, len(h.Steps))])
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
	return append(steps, conclusion)
}

// shortTimeline is the most steps that are shown whole.
const shortTimeline = 30

// Shorten replaces each stretch of a long timeline that is far from any departure or breach
// with one line that counts it.
func Shorten(steps []Step) []Step {
	if len(steps) <= shortTimeline {
		return steps
	}
	var departures []int
	keep := make([]bool, len(steps))
	mark := func(i int) {
		for near := max(0, i-contextSteps); near <= min(len(steps)-1, i+contextSteps); near++ {
			keep[near] = true
		}
	}
	for i, step := range steps {
		keep[i] = keep[i] || i < headSteps || i > len(steps)-tailSteps-2
		if step.Departure != "" {
			departures = append(departures, i)
		} else if step.Broke {
			mark(i)
		}
	}
	for n, i := range departures {
		if n < markedDepartures/2 || n >= len(departures)-markedDepartures/2 {
			mark(i)
		}
	}
	var short []Step
	for i := 0; i < len(steps); {
		skipped := slices.Index(keep[i:], true)
		if skipped < contextSteps {
			short = append(short, steps[i])
			i++
			continue
		}
		detail := fmt.Sprintf("%d more steps", skipped)
		if n := len(slices.DeleteFunc(slices.Clone(departures), func(at int) bool { return at < i || at >= i+skipped })); n > 0 {
			detail += fmt.Sprintf(", %d of them departures", n)
		}
		short = append(short, Step{ProcessNumber: steps[i].ProcessNumber, Process: steps[i].Process, AtMS: steps[i].AtMS, Lane: programLane, Action: "…", Detail: detail})
		i += skipped
	}
	return short
}

func joinWords(words ...string) string { return strings.TrimSpace(strings.Join(words, " ")) }

func duration(ms int64) string {
	const day = 24 * time.Hour
	switch d := time.Duration(ms) * time.Millisecond; {
	case d == day:
		return "a day"
	case d > day:
		return fmt.Sprintf("%d days", d/day)
	case d >= 2*time.Minute:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d >= time.Second:
		return fmt.Sprintf("%d s", d/time.Second)
	}
	return fmt.Sprintf("%d ms", ms)
}

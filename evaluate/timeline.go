package evaluate

import (
	"fmt"
	"slices"
	"strings"

	"killpoint/internal/text"
)

const (
	// widestAction keeps one long action from pushing every detail to the right.
	widestAction = 32
	widestName   = 24
	// widestLanes leaves room for each step's text. If the processes' names need more, their lanes overlap.
	widestLanes   = 40
	departureMark = ">> "
	// omission is the action of a step that counts the steps left out.
	omission = "…"
)

// TimelineText writes a timeline for a terminal. It ends with the summary, unless it has a conclusion of its own.
func TimelineText(steps []Step, summary string) string {
	if summary == "" || slices.ContainsFunc(steps, isConclusion) {
		return stepsText(steps)
	}
	return stepsText(steps) + text.Hang("  ", summary)
}

// stepsText writes steps as indented lines that are safe for a terminal. Where several processes
// take part, each step has the name of its process in that process's lane.
func stepsText(steps []Step) string {
	width, markWidth := 0, 0
	for _, step := range steps {
		if !isConclusion(step) && step.Detail != "" {
			width = max(width, min(widestAction, text.Width(text.Line(step.Action))))
		}
		if step.Departure != "" {
			markWidth = len(departureMark)
		}
	}
	lanes := newLanes(steps)
	var out strings.Builder
	for i, step := range steps {
		if isConclusion(step) {
			out.WriteString(text.Hang("  ", strings.TrimSpace(step.Action+" "+step.Detail)))
			continue
		}
		label, mark := "", ""
		if extent, found := lanes.spans[incarnationOf(step)]; found && extent.first == i {
			label = fmt.Sprintf("life %d", step.Life)
		}
		if step.Departure != "" {
			mark = departureMark
		}
		lead := "  " + text.Pad(label, len("life 1   ")) + lanes.draw(i, step) + text.Pad(mark, markWidth)
		out.WriteString(text.Hang(lead, text.Pad(text.Line(step.Action), width)+"   "+text.Line(step.Detail)))
	}
	return out.String()
}

func isConclusion(step Step) bool {
	return step.Life == 0 && step.Departure == "" && step.Action != omission
}

func isPowerCut(step Step) bool { return step.Process == "" && step.Departure != "" }

// incarnation is one process from its start to its end. A restart keeps the name and has a new number.
type incarnation struct {
	process string
	number  int
}

func incarnationOf(step Step) incarnation { return incarnation{step.Process, step.Life} }

// span holds the indexes of an incarnation's first and last steps.
type span struct {
	first, last int
	killed      bool
}

// lanes lays out the processes of one timeline.
type lanes struct {
	processes []string
	spans     map[incarnation]span
	// pitch is the distance from one lane to the next, and width that of them all.
	pitch, width int
}

func newLanes(steps []Step) lanes {
	l := lanes{spans: map[incarnation]span{}}
	named := slices.ContainsFunc(steps, func(step Step) bool { return step.Process != "" })
	for i, step := range steps {
		if isPowerCut(step) {
			for key, extent := range l.spans {
				extent.killed = true
				l.spans[key] = extent
			}
		}
		if step.Life == 0 || isPowerCut(step) || named && step.Process == "" {
			continue
		}
		if !slices.Contains(l.processes, step.Process) {
			l.processes = append(l.processes, step.Process)
			l.pitch = max(l.pitch, text.Width(text.Cut(step.Process, widestName))+2)
		}
		// A call may land after its sender was killed, which does not bring the sender back.
		if extent, found := l.spans[incarnationOf(step)]; !found {
			l.spans[incarnationOf(step)] = span{i, i, step.Killed}
		} else if !extent.killed {
			l.spans[incarnationOf(step)] = span{extent.first, i, step.Killed}
		}
	}
	if others := len(l.processes) - 1; others > 0 {
		last := l.pitch
		l.pitch = max(1, min(l.pitch, (widestLanes-last)/others))
		l.width = others*l.pitch + last
	}
	return l
}

// draw gives the lanes at one step: the name of its process, and a line for each other that has steps to come.
func (l lanes) draw(index int, step Step) string {
	if l.width == 0 {
		return ""
	}
	if isPowerCut(step) {
		return strings.Repeat("═", l.width-1) + " "
	}
	row := ""
	for lane, process := range l.processes {
		if text.Width(row) > lane*l.pitch {
			continue // a name covers this lane
		}
		row = text.Pad(row, lane*l.pitch)
		if process == step.Process {
			row += text.Cut(process, widestName) + " "
		} else if l.isAlive(process, index) {
			row += "│"
		}
	}
	return text.Pad(row, l.width)
}

func (l lanes) isAlive(process string, index int) bool {
	for key, extent := range l.spans {
		if key.process == process && extent.first < index && index < extent.last {
			return true
		}
	}
	return false
}

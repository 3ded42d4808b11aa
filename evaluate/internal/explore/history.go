package explore

import (
	"fmt"
	"slices"
	"strings"

	"killpoint/evaluate/internal/probe"
	"killpoint/evaluate/internal/referee"
)

// Cut is a kill or a signal at one point of one life.
type Cut struct {
	Life int
	// Stop counts the life's calls and changes to the disk from 1.
	Stop int
	// Before means that the call at Stop never reaches its service.
	Before bool
	// Signal is empty for a kill.
	Signal string
	// Point describes the place in words.
	Point string
}

// Breach is a criterion that broke, and how many steps of its history had been taken by then.
type Breach struct {
	referee.Breach
	Steps int
	// Final marks a breach that shows in the end state, not at a step.
	Final bool
}

// History is one path through a scenario: all that a kill at its end would leave, and how it got there.
type History struct {
	Scenario *referee.Scenario
	Cuts     []Cut
	Steps    []Step
	Breaches []Breach
	Findings []referee.Finding
	// State is the referee's, as JSON.
	State string
	// Counts is what the referee measured at the end.
	Counts map[string]int

	essence    string
	data       probe.Folder
	now        int64
	lives      int
	act        int
	recovering bool
}

// fork returns a copy that can go on by itself.
func (h *History) fork() *History {
	next := *h
	next.Cuts, next.Steps = slices.Clip(h.Cuts), slices.Clip(h.Steps)
	next.Breaches, next.Findings = slices.Clip(h.Breaches), slices.Clip(h.Findings)
	return &next
}

func (h *History) log(step Step) {
	step.Life, step.AtMS = h.lives, h.now-referee.Epoch
	h.Steps = append(h.Steps, step)
}

// interrupt records a cut, after which the same act starts again.
func (h *History) interrupt(cut Cut) {
	h.Cuts, h.recovering = append(h.Cuts, cut), true
	if cut.Signal == "" {
		h.log(Step{Lane: programLane, Action: "killed", Killed: true})
	} else {
		h.log(Step{Lane: programLane, Action: cut.Signal, Killed: true})
	}
}

// Broken lists the criteria that broke, in order.
func (h *History) Broken() []string {
	broken := []string{}
	for _, breach := range h.Breaches {
		if !slices.Contains(broken, breach.Criterion) {
			broken = append(broken, breach.Criterion)
		}
	}
	return broken
}

// Interruptions lists the cuts as the referee is told of them.
func (h *History) Interruptions() []referee.Interruption {
	list := make([]referee.Interruption, len(h.Cuts))
	for i, cut := range h.Cuts {
		list[i] = referee.Interruption{Point: cut.Point, Signal: cut.Signal}
	}
	return list
}

// Point describes the history's cuts in words.
func (h *History) Point() string {
	points := make([]string, len(h.Cuts))
	for i, cut := range h.Cuts {
		points[i] = strings.TrimSpace(cut.Signal + " " + cut.Point)
	}
	return strings.Join(points, ", then ")
}

// outcome is equal for histories that the referee cannot tell apart.
func (h *History) outcome() string {
	var text strings.Builder
	fmt.Fprintln(&text, len(h.Cuts), h.lives, h.State, h.Counts)
	for _, breach := range h.Breaches {
		fmt.Fprintln(&text, breach.Criterion, breach.Score)
	}
	for _, finding := range h.Findings {
		fmt.Fprintln(&text, finding.ID)
	}
	return text.String()
}

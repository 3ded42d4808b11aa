package search

import (
	"errors"
	"maps"
	"slices"
	"strings"
)

// ErrOffSchedule says that a program never came to a choice of its schedule.
var ErrOffSchedule = errors.New("the program does not come to the point at which the history departs")

// History is one path through a scenario.
type History struct {
	Scenario   *Scenario
	Schedule   Schedule
	Departures []Departure
	Breaches   []Breach
	Findings   []Finding
	// State is the referee's at the end, and Counts what it measured then.
	State  string
	Counts map[string]int
	// Lines is the length of the timeline. Steps holds it, for a history that was played with Play.
	Lines int
	Steps []Step
	// Unmodelled names what the program did that ended this history with no judgement.
	Unmodelled string

	// merged is set if this history stopped at a state that an earlier one had reached, and is that earlier one.
	merged *History
	// tally holds the referee's running counts at this history's last step, and mergedTally the earlier one's at the same state.
	tally, mergedTally map[string]int
	// new is false if its last choice led straight to a known state.
	new bool
	// abandoned means that the budget ran out before its end.
	abandoned   bool
	steps, used int
}

func (h *History) conclude(w *World) {
	h.Schedule, h.Departures, h.Breaches, h.Findings = w.schedule, w.Departures, w.Breaches, w.Findings
	h.State, h.Counts, h.Lines, h.Unmodelled, h.steps, h.used = w.State, w.counts, w.lines, w.unmodelled, w.steps, w.used
	h.tally = w.tally
}

// Ended reports whether the history was judged to its end.
func (h *History) Ended() bool { return h.merged == nil && !h.abandoned && h.Unmodelled == "" }

// New reports whether the history came to any state that no other had.
func (h *History) New() bool { return h.new }

// Ending is the history whose end this one shares: itself, or the one that it merged into.
func (h *History) Ending() *History {
	for h.merged != nil {
		h = h.merged
	}
	return h
}

// Totals gives the referee's counts as they would stand had the history been played to its end.
func (h *History) Totals() map[string]int {
	totals := maps.Clone(h.Ending().Counts)
	for ; h != nil; h = h.merged {
		for name := range totals {
			totals[name] += h.tally[name] - h.mergedTally[name]
		}
	}
	return totals
}

// Broken lists the criteria that broke, in order.
func (h *History) Broken() []string { return criteriaOf(h.Breaches) }

// Point describes the history's departures in words.
func (h *History) Point() string {
	points := make([]string, len(h.Departures))
	for i, d := range h.Departures {
		kind := strings.ReplaceAll(string(d.Kind), "-", " ")
		if d.Kind == Kill || d.Kind == Signal {
			kind = d.Signal
		}
		if points[i] = joinWords(kind, d.Point); d.Streak {
			points[i] += ", again and again"
		}
	}
	return strings.Join(points, ", then ")
}

// Agrees reports whether the referee judged a replay of this history's schedule as it judged the history.
// If the history stopped early at a known state, only the start of the replay is compared.
func (h *History) Agrees(played *History) bool {
	if !h.Ended() {
		return startsWith(played.Breaches, h.Breaches) && startsWith(played.Findings, h.Findings)
	}
	return h.Lines == played.Lines && h.State == played.State && maps.Equal(h.Counts, played.Counts) &&
		slices.Equal(h.Breaches, played.Breaches) && slices.Equal(h.Findings, played.Findings)
}

func startsWith[T comparable](whole, start []T) bool {
	return len(whole) >= len(start) && slices.Equal(whole[:len(start)], start)
}

// Play plays one schedule from its start. It launches a new process for every start in the history, and returns how many.
func Play(scenario *Scenario, schedule Schedule, referee Referee, launcher Launcher) (*History, int, error) {
	t := newTree(launcher, true)
	h, err := play(scenario, schedule, referee, t)
	if err == nil || errors.Is(err, ErrOffSchedule) {
		err = errors.Join(t.close(), err)
	}
	return h, t.launches, err
}

func play(scenario *Scenario, schedule Schedule, referee Referee, t *tree) (*History, error) {
	h := &History{Scenario: scenario}
	p := &player{World: newWorld(scenario), tree: t, referee: referee, timeline: &h.Steps}
	for !p.over {
		m := p.next()
		if len(schedule) == 0 || schedule[0].Step != p.steps {
			p.move(m)
			continue
		}
		offered, _ := p.departures(m)
		if !slices.Contains(append(offered, p.freeChoices(m)...), schedule[0]) {
			break
		}
		p.choose(schedule[0], m)
		schedule = schedule[1:]
	}
	h.conclude(p.World)
	if p.err == nil && len(schedule) > 0 {
		return h, ErrOffSchedule
	}
	return h, p.err
}

package search

import (
	"errors"
	"maps"
	"slices"
	"strings"
)

// ErrOffSchedule says that a program never came to a choice of its schedule.
var ErrOffSchedule = errors.New("the program does not come to the point at which the history departs")

// Record is what a world notes down on its way, and its history keeps.
type Record struct {
	Scenario   *Scenario
	Schedule   Schedule
	Departures []Departure
	Breaches   []Breach
	Findings   []Finding
	// State is the referee's own, as JSON.
	State string
	// Counts is what the referee measured at the end, and tally what it counted on the way. Neither map is ever changed.
	Counts, tally map[string]int
	// Lines is the length of the timeline.
	Lines int
	// Unmodelled names what the program did that ended the history with no judgement.
	Unmodelled string

	// steps counts the moves and choices, and used the departures.
	steps, used int
}

// Broken lists the criteria that have broken, in order.
func (r *Record) Broken() []string {
	broken := []string{}
	for _, breach := range r.Breaches {
		if !slices.Contains(broken, breach.Criterion) {
			broken = append(broken, breach.Criterion)
		}
	}
	return broken
}

// History is one path through a scenario.
type History struct {
	Record
	// Steps holds the timeline, for a history that was played with Play.
	Steps []Step
	// New is false if its last choice led straight to a state that another history had reached.
	New bool

	// merged is set if this history stopped at a state that an earlier one had reached, and is that earlier one.
	merged *History
	// mergedTally is the earlier one's tally at that state.
	mergedTally map[string]int
	// abandoned means that the budget ran out before its end.
	abandoned bool
}

// Ended reports whether the history was judged to its end.
func (h *History) Ended() bool { return h.merged == nil && !h.abandoned && h.Unmodelled == "" }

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
	h, t := &History{}, newTree(launcher, true)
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
	h.Record = p.Record
	err := p.err
	if err == nil {
		if err = t.close(); len(schedule) > 0 {
			err = errors.Join(err, ErrOffSchedule)
		}
	}
	return h, t.launches, err
}

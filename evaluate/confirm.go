package evaluate

import (
	"errors"
	"fmt"
	"slices"

	"killpoint/evaluate/internal/probe"
	"killpoint/evaluate/internal/search"
)

// playsOfNamedPoint is how often each row of the crash table is played.
const playsOfNamedPoint = 2

// play plays a schedule in real processes, with real kills and signals.
func (e *examination) play(scenario *search.Scenario, schedule search.Schedule) (*search.History, error) {
	e.probe.ResetLimits()
	h, processes, err := search.Play(scenario, schedule, e.referee, probe.Real{Program: e.program})
	e.processes += processes
	return h, err
}

// playAgain plays a schedule that the search has found. A program that cannot follow it does not repeat itself.
func (e *examination) playAgain(scenario *search.Scenario, schedule search.Schedule) (*search.History, error) {
	h, err := e.play(scenario, schedule)
	if _, unloadable := errors.AsType[*search.Unloadable](err); unloadable || errors.Is(err, search.ErrOffSchedule) {
		return nil, behavesOtherwise(scenario)
	}
	return h, err
}

func behavesOtherwise(scenario *search.Scenario) error {
	return &search.Unrepeatable{Why: fmt.Sprintf("it behaves otherwise in a process of its own, in %q", scenario.Name)}
}

// confirmHistory checks that a history of the search goes the same way in real processes.
func (e *examination) confirmHistory(h *search.History) error {
	if e.card.played[h] != nil {
		return nil
	}
	again, err := e.playAgain(h.Scenario, h.Schedule)
	if err == nil && !h.Agrees(again) {
		return behavesOtherwise(h.Scenario)
	}
	e.card.played[h] = again
	return err
}

// confirm plays, in real processes, every history that costs a point or shows a finding.
func (e *examination) confirm() error {
	evidence := e.card.evidence()
	if len(evidence) > 0 {
		e.program.Reload()
	}
	for _, history := range evidence {
		if err := e.confirmHistory(history); err != nil {
			return err
		}
	}
	return nil
}

// spotCheck picks a history to play in real processes even if nothing broke, so that a pass too rests on a real kill.
// It is the last single kill but one, in the first scenario with kills: most work is done, and some is left to recover.
func (e *examination) spotCheck() *search.History {
	ended := slices.DeleteFunc(slices.Clone(e.result.Histories), func(h *search.History) bool { return !h.Ended() })
	var killed []*search.History
	for _, h := range ended {
		if len(h.Schedule) == 1 && h.Schedule[0].Kind == search.Kill && !h.Schedule[0].Streak && (killed == nil || h.Scenario == killed[0].Scenario) {
			killed = append(killed, h)
		}
	}
	switch {
	case len(killed) > 0:
		return killed[max(0, len(killed)-2)]
	case len(ended) > 0:
		return ended[0]
	}
	return nil
}

// playCrashTable kills the program for real at each point that a scenario names.
func (e *examination) playCrashTable() error {
	for i := range e.referee.Scenarios {
		scenario := &e.referee.Scenarios[i]
		for _, name := range scenario.CrashTable {
			kill, reached := e.result.Named[search.NamedPoint{Scenario: i, Name: name}]
			for number := 1; number <= playsOfNamedPoint; number++ {
				row := Point{Scenario: scenario.Name, Pass: true, Unreached: true}
				if reached {
					h, err := e.playAgain(scenario, search.Schedule{kill})
					if err != nil {
						return err
					}
					e.card.played[h], row = h, pointOf(h)
					e.card.addHistory(h)
				}
				row.Point, row.Replay = name, number
				e.table = append(e.table, row)
			}
		}
	}
	return nil
}

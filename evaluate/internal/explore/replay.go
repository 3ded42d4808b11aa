package explore

import (
	"fmt"
	"slices"

	"killpoint/evaluate/internal/referee"
)

// replaysOfNamedPoint is how often each row of the crash table is played.
const replaysOfNamedPoint = 2

// Replay is one row of the crash table. History is nil if the program never reaches the point.
type Replay struct {
	Scenario, Point string
	Number          int
	History         *History
}

// replay plays a path from its start, with a process for each life and a real signal at each cut.
func (e *Explorer) replay(scenario *referee.Scenario, cuts []Cut) (*History, error) {
	h := newHistory(scenario)
	for !h.finished() {
		next := life{Explorer: e, history: h}
		if i := slices.IndexFunc(cuts, func(cut Cut) bool { return cut.Life == h.lives+1 }); i >= 0 {
			next.cut = &cuts[i]
		}
		if err := next.run(); err != nil {
			return nil, err
		}
	}
	e.replayed[h] = true
	return h, nil
}

// Confirm plays a history again for real. If lives shared a process, the two must agree. If they did
// not, a program that behaves otherwise this time has shown one more history, which counts as well.
func (e *Explorer) Confirm(h *History) error {
	if e.replayed[h] {
		return nil
	}
	e.replayed[h] = true
	again, err := e.replay(h.Scenario, h.Cuts)
	switch {
	case err != nil:
		return err
	case again.outcome() == h.outcome():
		return nil
	case e.program.Shared:
		return &Unshareable{Why: fmt.Sprintf("it behaves otherwise in a process of its own, in %q", h.Scenario.Name)}
	}
	e.Histories = append(e.Histories, again)
	return nil
}

// Specimen picks the history that every verdict replays for real. It is the single kill, in the first
// scenario with kills, that comes last but for the end: most work is done, and some is left to recover.
func (e *Explorer) Specimen() *History {
	var killed []*History
	for _, h := range e.Histories {
		if len(killed) > 0 && h.Scenario != killed[0].Scenario {
			break
		}
		if len(h.Cuts) == 1 && h.Cuts[0].Signal == "" {
			killed = append(killed, h)
		}
	}
	if len(killed) == 0 {
		return e.Histories[0]
	}
	return killed[max(0, len(killed)-2)]
}

// CrashTable kills the program for real at each point that a scenario names.
func (e *Explorer) CrashTable() ([]Replay, error) {
	var table []Replay
	for i := range e.referee.Scenarios {
		scenario := &e.referee.Scenarios[i]
		for _, name := range scenario.CrashTable {
			for number := 1; number <= replaysOfNamedPoint; number++ {
				row := Replay{Scenario: scenario.Name, Point: name, Number: number}
				if cut, reached := e.named[namedPoint{i, name}]; reached {
					var err error
					if row.History, err = e.replay(scenario, []Cut{cut}); err != nil {
						return nil, err
					}
				}
				table = append(table, row)
			}
		}
	}
	return table, nil
}

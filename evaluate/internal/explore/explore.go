// Package explore crashes a program at every point that matters. It runs a scenario once, keeps what
// a kill before and after each call and file operation would leave, and starts a new life on each
// distinct state. What is right or wrong is for the referee to say.
package explore

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"killpoint/evaluate/internal/probe"
	"killpoint/evaluate/internal/referee"
)

const (
	// maxSecondKills bounds the states explored within recoveries, whose number grows as a square.
	maxSecondKills = 150
	// maxSignals bounds the signals of one scenario, each of which costs a whole life.
	maxSignals = 60
	// maxStatesOfRunaway bounds the states taken from a life that had to be stopped.
	maxStatesOfRunaway = 12
	maxOutputBytes     = 1 << 20
)

// Unloadable says that the program's code could not even be loaded.
type Unloadable struct{ Why string }

func (u *Unloadable) Error() string { return "the program did not load; it " + u.Why }

// Unshareable says that lives in a shared process cannot be relied on for this program.
type Unshareable struct{ Why string }

func (u *Unshareable) Error() string { return u.Why }

// Program is what the explorer needs to know of the code that the probe has loaded.
type Program struct {
	Main string
	Seed int64
	// Shared lets lives share a process. What they show must then be confirmed.
	Shared bool
}

// Explorer explores one submission.
type Explorer struct {
	// Histories holds every path taken, each scenario's uninterrupted one first.
	Histories []*History
	// Incomplete names the scenarios that had more states than were explored.
	Incomplete                        []string
	KillPoints, Lives, FreshProcesses int
	// Output is what the lives with a process of their own printed.
	Output strings.Builder

	probe    *probe.Probe
	referee  *referee.Referee
	program  Program
	named    map[namedPoint]Cut
	replayed map[*History]bool
	allCalls int
}

type namedPoint struct {
	scenario int
	name     string
}

// state identifies all that a kill leaves.
type state struct {
	act     int
	referee string
	data    [sha256.Size]byte
}

// signalMoment identifies a call and the state in which it was made.
type signalMoment struct {
	state
	point string
}

// branch is a history still to be played out, with the signal that its next life is to get, if any.
type branch struct {
	history *History
	signal  *Cut
}

// New returns an explorer for the program that the probe has loaded.
func New(p *probe.Probe, r *referee.Referee, program Program) *Explorer {
	return &Explorer{probe: p, referee: r, program: program, named: map[namedPoint]Cut{}, replayed: map[*History]bool{}}
}

// Shared reports whether the exploration's lives share a process.
func (e *Explorer) Shared() bool { return e.program.Shared }

// Explore plays every scenario with every kill.
func (e *Explorer) Explore() error {
	for i := range e.referee.Scenarios {
		search := search{Explorer: e, seen: map[state]bool{}, signalled: map[signalMoment]bool{}}
		search.queue = []branch{{history: newHistory(&e.referee.Scenarios[i])}}
		// Breadth first, so that a state is reached by its shortest history.
		for ; len(search.queue) > 0; search.queue = search.queue[1:] {
			if err := search.playOut(search.queue[0]); err != nil {
				return err
			}
		}
		if search.incomplete {
			e.Incomplete = append(e.Incomplete, e.referee.Scenarios[i].Name)
		}
	}
	if !e.program.Shared {
		return nil
	}
	audit, err := e.probe.Audit()
	if err == nil && audit.How != "finished" {
		return &Unshareable{Why: Clip(audit.Detail, maxTextRunes)}
	}
	return err
}

func newHistory(scenario *referee.Scenario) *History {
	return &History{Scenario: scenario, now: referee.Epoch}
}

func (h *History) finished() bool { return h.act == len(h.Scenario.Inputs) }

// search is the exploration of one scenario.
type search struct {
	*Explorer
	queue       []branch
	seen        map[state]bool
	signalled   map[signalMoment]bool
	secondKills int
	incomplete  bool
}

func (s *search) playOut(b branch) error {
	h := b.history
	for cut := b.signal; !h.finished(); cut = nil {
		next := life{Explorer: s.Explorer, history: h, shared: s.program.Shared, cut: cut}
		queued, start := len(s.queue), h.fork()
		firstCut := len(h.Cuts) == 0 && h.Scenario.Signal != ""
		if b.signal == nil && (len(h.Cuts) < h.Scenario.Kills || firstCut) {
			next.onPoint = func(at *History, cut Cut, names []string) { s.consider(start, at, cut, names) }
		}
		if err := next.run(); err != nil {
			return err
		}
		if ranAway := next.end.How == "stalled" || next.end.How == "stopped"; ranAway && len(s.queue) > queued+maxStatesOfRunaway {
			s.queue, s.incomplete = s.queue[:queued+maxStatesOfRunaway], true
		}
	}
	s.Histories = append(s.Histories, h)
	return nil
}

// consider queues what follows from a cut, unless an earlier cut left the same state.
func (s *search) consider(start, at *History, cut Cut, names []string) {
	if cut.Signal != "" {
		s.considerSignal(start, at, cut)
		return
	}
	for _, name := range names {
		point := namedPoint{at.Scenario.Index, name}
		if _, taken := s.named[point]; !taken && len(at.Cuts) == 0 {
			s.named[point] = cut
		}
	}
	left := state{at.act, at.essence, at.data.Digest()}
	if s.seen[left] || len(at.Cuts) >= at.Scenario.Kills {
		return
	}
	s.seen[left] = true
	if len(at.Cuts) > 0 {
		if s.secondKills++; s.secondKills > maxSecondKills {
			s.incomplete = true
			return
		}
	}
	killed := at.fork()
	killed.interrupt(cut)
	s.queue = append(s.queue, branch{history: killed})
}

// considerSignal queues a signal, unless the same call has had one in the same state, as in idle polling.
// A signal lets the life go on, so the whole life has to be run again.
func (s *search) considerSignal(start, at *History, cut Cut) {
	moment := signalMoment{state{at.act, at.State, at.data.Digest()}, cut.Point}
	if len(start.Cuts) > 0 || s.signalled[moment] {
		return
	}
	if len(s.signalled) == maxSignals {
		s.incomplete = true
		return
	}
	s.signalled[moment] = true
	s.queue = append(s.queue, branch{history: start.fork(), signal: &cut})
}

func (e *Explorer) keepOutput(output string) {
	if output != "" && e.Output.Len()+len(output) <= maxOutputBytes {
		fmt.Fprintln(&e.Output, strings.TrimRight(output, "\n"))
	}
}

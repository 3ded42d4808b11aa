// Package search finds the histories in which a program breaks a rule. It owns the clock, the disk and the order of
// events, and tries every way in which the scenario allows a history to depart from the plain run, fewest departures
// first. What is right or wrong is for the referee to say. It knows no container, no wire and no language.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
)

// A budget is counted in steps of the search, so that every machine searches the same histories.
// Asking a process or the referee costs more than a step, roughly in proportion to the time that it takes.
const (
	costOfTurn, costOfMessage, costOfRuling = 10, 50, 60
	bytesPerCost                            = 32
	// DefaultBudget serves depths 1 and 2.
	DefaultBudget = 3_000_000
	// Once the verdict is a fail, depths 1, 2 and each later one get three, two and one such parts of the budget.
	shareOnceFailed = 10
	// A repeated call is offered departures only offersOfRepeat times while nothing changes, and no call is
	// offered any once the clock has moved offeredRounds times with no progress.
	offersOfRepeat, offeredRounds = 2, 24
)

// Options adjust a search.
type Options struct {
	Depth int
	Seed  int64
	// Sample is about how many histories of the next depth are tried too.
	Sample int
	// Budget is DefaultBudget if it is 0. It doubles with each depth past 2.
	Budget int
	// Decides reports whether a breach makes the verdict a fail.
	Decides func(Breach) bool
	// NoMerging goes on from states that were met before, for tests.
	NoMerging bool
}

// Progress is how far one scenario was searched.
type Progress struct {
	Scenario *Scenario
	// Wanted is the depth that was asked for or, if that is more, the scenario's MinDepth.
	Wanted int
	// Depth is the depth completed, or -1 if not even the plain run was.
	Depth int
	// Sampled means that a part of the next depth was searched too.
	Sampled bool
	// TooManyDiskStates means that a power cut could leave more states than are tried.
	TooManyDiskStates bool
	Histories, States int
}

// Shortfall says why the depth that was asked for was not completed.
func (p Progress) Shortfall() string {
	if p.TooManyDiskStates {
		return fmt.Sprintf("a power cut can leave over %d states of the disk", maxPowerCuts)
	}
	return "the program has more histories than the search's budget"
}

// NamedPoint is a place in a scenario's plain run that the referee has named.
type NamedPoint struct {
	Scenario int
	Name     string
}

// Result is what a search found.
type Result struct {
	// Histories holds every history that came to a new state or broke a rule, those with fewer departures first.
	Histories []*History
	Progress  []Progress
	// Named gives the kill at each named point.
	Named map[NamedPoint]Choice
	// KillPoints counts the kill points of the plain runs and, in format 1, of the recoveries.
	KillPoints int
	// Calls counts the plain runs' calls to the services and the disk.
	Calls int
	// Starts counts the modelled processes, and Launches those that the launcher was asked for.
	Starts, Launches int
	// Turns counts the turns that had to be asked for.
	Turns int
	// Decided means that a breach makes the verdict a fail.
	Decided bool
}

// visit records which history first came to a state, with its departures and running counts then.
type visit struct {
	history int32
	used    int32
	tally   map[string]int
}

type searcher struct {
	Result
	Options
	ctx     context.Context
	referee Referee
	tree    *tree
	seen    map[uint64]visit
	// incomplete marks the scenarios of which some history was left out.
	incomplete   map[*Scenario]bool
	steps, limit int
}

// Search searches every scenario. The error is the launcher's or the referee's, a *Halt, an *Unrepeatable or an *Unloadable.
func Search(ctx context.Context, scenarios []Scenario, referee Referee, launcher Launcher, options Options) (*Result, error) {
	s := &searcher{Options: options, ctx: ctx, referee: referee, tree: newTree(launcher, false), seen: map[uint64]visit{}, incomplete: map[*Scenario]bool{}}
	s.limit = cmp.Or(options.Budget, DefaultBudget) << max(0, options.Depth-2)
	s.Named = map[NamedPoint]Choice{}
	for i := range scenarios {
		s.Progress = append(s.Progress, Progress{Scenario: &scenarios[i], Wanted: max(options.Depth, scenarios[i].MinDepth), Depth: -1})
	}
	err := s.deepen(scenarios)
	if err == nil || errors.Is(err, ErrSpent) {
		err = s.tree.close()
	}
	s.Launches, s.Turns = s.tree.launches, int(s.tree.nodes)
	return &s.Result, err
}

// deepen plays each plain run, and then gives the histories of each depth one more departure.
func (s *searcher) deepen(scenarios []Scenario) error {
	for i := range scenarios {
		if err := s.follow(s.player(newWorld(&scenarios[i]))); err != nil {
			return err
		}
		if err := s.countCalls(&scenarios[i]); err != nil {
			return err
		}
		s.Progress[i].Depth = 0
	}
	if s.Depth == 0 {
		return nil
	}
	share := s.limit / shareOnceFailed
	for depth := 1; slices.ContainsFunc(s.Progress, func(p Progress) bool { return p.Wanted >= depth }); depth++ {
		if s.Decided {
			s.limit = min(s.limit, s.cost()+share*max(1, 4-depth))
		}
		var err error
		for _, parent := range s.parents(depth, func(wanted int) bool { return wanted >= depth }) {
			// Past the depth that was asked for, the first fail is enough.
			skipped := err != nil || (s.Decided && depth > s.Depth)
			if !skipped {
				err = s.expand(parent)
			}
			s.incomplete[parent.Scenario] = s.incomplete[parent.Scenario] || skipped || err != nil
		}
		for i := range s.Progress {
			if progress := &s.Progress[i]; progress.Wanted >= depth && !s.incomplete[progress.Scenario] {
				progress.Depth, progress.Sampled = depth, false
			}
		}
		if err != nil {
			return err
		}
	}
	return s.sample()
}

// countCalls plays a plain run to its end, since the search's own may have stopped at a state that it had met.
func (s *searcher) countCalls(scenario *Scenario) error {
	p := s.player(newWorld(scenario))
	for !p.over {
		m := p.next()
		if m.kind == effect && !slices.Contains([]string{machineService, noteService}, p.requestAt(m).Service) {
			s.Calls++
		}
		p.move(m)
	}
	return p.err
}

// sample searches a part of the depth after the one that was asked for, until the verdict is a fail.
func (s *searcher) sample() error {
	enough := len(s.Histories) + s.Sample
	for _, parent := range s.parents(s.Depth+1, func(wanted int) bool { return wanted == s.Depth }) {
		if s.Decided || len(s.Histories) >= enough {
			break
		}
		if err := s.expand(parent); err != nil {
			return err
		}
	}
	return nil
}

// parents lists the histories that one more departure brings to a depth, in the scenarios whose wanted depth is chosen.
func (s *searcher) parents(depth int, chosen func(wanted int) bool) (parents []*History) {
	for _, h := range s.Histories {
		if h.used == depth-1 && h.New && h.Scenario.allowsMore(h.used) && chosen(s.Progress[h.Scenario.Index].Wanted) {
			parents = append(parents, h)
		}
	}
	// Shuffled, so that any first few are a fair sample.
	if depth > 1 && s.Progress[0].Scenario.Format1 == nil {
		rand.New(rand.NewPCG(uint64(s.Seed), uint64(depth))).Shuffle(len(parents), func(i, j int) { parents[i], parents[j] = parents[j], parents[i] })
	}
	return parents
}

func (s *searcher) cost() int { return s.steps + s.tree.cost + costOfRuling*s.referee.Rulings() }

func (s *searcher) player(w *World) *player {
	return &player{World: w, tree: s.tree, referee: s.referee}
}

// expand plays a history again from the tree, with no real process, and tries each departure that can follow its last choice.
func (s *searcher) expand(parent *History) error {
	p, schedule := s.player(newWorld(parent.Scenario)), parent.Schedule
	offered := map[uint64]int{}
	s.Progress[parent.Scenario.Index].Sampled = true
	for p.steps < parent.steps && !p.over {
		s.steps++
		m := p.next()
		if len(schedule) > 0 {
			if schedule[0].Step == p.steps {
				p.choose(schedule[0], m)
				schedule = schedule[1:]
			} else {
				p.move(m)
			}
			continue
		}
		choices, complete := p.departures(m)
		if !complete {
			s.incomplete[p.Scenario], s.Progress[p.Scenario.Index].TooManyDiskStates = true, true
		}
		if m.kind == effect {
			call := p.requestAt(m)
			// Polling would otherwise bring the same departures without end.
			key := call.hash + uint64(m.process)
			if offered[key]++; offered[key] > offersOfRepeat || p.pace.rounds > offeredRounds {
				choices = nil
			}
			if call.ID != 0 && (parent.used == 0 || p.Scenario.Format1 != nil) && slices.ContainsFunc(choices, func(c Choice) bool { return c.Kind == Kill }) {
				s.KillPoints += 2
			}
		}
		if err := s.branch(p, m, choices); err != nil {
			return err
		}
		if p.move(m); m.kind == effect && p.changed {
			clear(offered)
		}
	}
	return p.err
}

func (s *searcher) branch(from *player, m move, choices []Choice) error {
	for _, choice := range choices {
		p := s.player(from.clone())
		p.choose(choice, m)
		if err := s.follow(p); err != nil {
			return err
		}
	}
	return nil
}

// follow plays on with no further departure, to the end or to a state that was met before.
func (s *searcher) follow(p *player) error {
	progress := &s.Progress[p.Scenario.Index]
	h, index, inherited := &History{}, len(s.Histories), len(p.Breaches)+len(p.Findings)
	s.Histories = append(s.Histories, h)
	s.Starts -= p.Starts
	for first := true; !p.over; first = false {
		if s.steps++; s.steps%64 == 0 && s.cost() > s.limit {
			p.fail(ErrSpent)
		}
		if p.fail(s.ctx.Err()); p.over {
			break
		}
		m := p.next()
		if first || (p.Scenario.Format1 == nil && (m.kind == effect || m.kind == rest)) {
			if h.merged, h.mergedTally = s.visit(p.World, index); h.merged != nil {
				break
			}
			progress.States++
		}
		h.New = true
		if p.fail(s.branch(p, m, p.freeChoices(m))); p.over {
			break
		}
		step := p.steps
		if p.move(m); p.used == 0 && m.kind == effect {
			s.name(p, Choice{Step: step, Kind: Kill, Process: m.process})
		}
	}
	h.Record = p.Record
	s.Starts += p.Starts
	h.New = h.New || h.merged == nil
	if h.New {
		progress.Histories++
	} else if inherited == 0 {
		s.Histories = s.Histories[:index]
	}
	s.Decided = s.Decided || (s.Decides != nil && slices.ContainsFunc(h.Breaches, s.Decides))
	if errors.Is(p.err, ErrSpent) {
		// An unfinished history cannot be confirmed by a replay, so nothing in it counts.
		h.Breaches, h.Findings, h.abandoned = nil, nil, true
	}
	return p.err
}

// visit looks for another history that came to this state with no more departures, and returns it with its tally
// at that point. If there is none, it records this one.
func (s *searcher) visit(w *World, index int) (*History, map[string]int) {
	if s.NoMerging {
		return nil, nil
	}
	key := w.hash()
	if before, seen := s.seen[key]; seen && int(before.used) <= w.used && int(before.history) != index {
		return s.Histories[before.history], before.tally
	}
	s.seen[key] = visit{int32(index), int32(w.used), w.tally}
	return nil, nil
}

// name records the kills before and after the latest call, under the names that the referee gave those points.
func (s *searcher) name(p *player, kill Choice) {
	if p.last == nil || len(p.Scenario.CrashTable) == 0 {
		return
	}
	for variant, names := range map[int][]string{0: p.last.Before, afterEffect: p.last.After} {
		for _, name := range names {
			point := NamedPoint{p.Scenario.Index, name}
			if _, taken := s.Named[point]; !taken {
				kill.Variant = variant
				s.Named[point] = kill
			}
		}
	}
}

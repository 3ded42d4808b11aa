package search

import (
	"slices"

	"killpoint/evaluate/internal/disk"
)

// Epoch is when every scenario begins, in virtual Unix milliseconds: the start of 2024.
const Epoch = 1_704_067_200_000

// Kind names a departure: one step away from the plain run.
type Kind string

// docs/search.md says what each does.
const (
	Kill        Kind = "kill"
	TornWrite   Kind = "torn-write"
	Hold        Kind = "hold"
	LongHold    Kind = "long-hold"
	RequestLost Kind = "request-lost"
	ReplyLost   Kind = "reply-lost"
	LandsLate   Kind = "lands-late"
	Signal      Kind = "signal"
	DiskFault   Kind = "disk-fault"
	PowerCut    Kind = "power-cut"

	// stall follows a signal: a streak of long holds, of every call that may have one.
	stall Kind = "stall"
	// These two go on with an earlier departure, and do not count as one.
	landing   Kind = "landing"
	streakEnd Kind = "streak-end"
)

// AnyCall is the key, in Scenario.Departures, of those that strike a process and not a call.
const AnyCall = "process"

// Scenario is one story that the program is put through. killpoint.d.ts explains the fields.
type Scenario struct {
	Index  int
	Name   string
	Checks []string
	Phases []Phase
	// Departures lists what may happen, by call. A kind that is listed twice has two forms, which the referee tells apart
	// by their places. An empty kind only keeps a place.
	Departures map[string][]Kind
	// Streaks lists the kinds that may repeat.
	Streaks    []Kind
	Signal     string
	CrashTable []string
	// ReadOnlyDisk makes every change to the data folder fail.
	ReadOnlyDisk bool

	HoldMS, DownMS, GraceMS, LateMS, PatienceMS int64

	// Legacy is set for a scenario of packet format 1.
	Legacy *Legacy
}

// Legacy holds the rules of format 1: one process at a time, which keeps its own clock and is restarted only after
// a kill or a signal; a signal is its history's only departure; and states are told apart by Ruling.Essence.
type Legacy struct{ Kills int }

// Phase is a part of a scenario. If it has processes, they replace those that are running.
type Phase struct {
	Processes []string
}

// Kinds lists the departures that the scenario allows.
func (s *Scenario) Kinds() []string {
	kinds := []string{}
	for _, allowed := range s.Departures {
		for _, kind := range allowed {
			if kind != "" {
				kinds = append(kinds, string(kind))
			}
		}
	}
	if len(s.Streaks) > 0 && len(kinds) > 0 {
		kinds = append(kinds, "streak")
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// allowsMore reports whether a history that has had some departures may have another.
func (s *Scenario) allowsMore(used int) bool {
	return len(s.Departures) > 0 && (s.Legacy == nil || used == 0 || used < s.Legacy.Kills)
}

func (s *Scenario) allows(call string, kind Kind) bool {
	return slices.Contains(s.Departures[call], kind)
}

// Referee serves a scenario's calls and judges them. It may change the world's exported fields.
type Referee interface {
	Rule(*World, Event) (*Ruling, error)
	// Rulings counts those that had to be worked out, for the search's budget.
	Rulings() int
}

// EventKind says what a referee is asked about.
type EventKind string

// The events, in the order that they usually come.
const (
	Setup   EventKind = "setup"
	Started EventKind = "started"
	Called  EventKind = "call"
	// Lost asks for the reply to a call whose request or reply was lost.
	Lost EventKind = "lost"
	// Touching lets a format 1 referee make a disk operation fail.
	Touching EventKind = "touching"
	// Changed follows a change to a store or the disk.
	Changed  EventKind = "changed"
	Departed EventKind = "departed"
	Ended    EventKind = "ended"
	// Resting asks, when nothing can run, whether the phase is over.
	Resting  EventKind = "resting"
	Finished EventKind = "finished"
)

// Event is something for the referee to rule on.
type Event struct {
	Kind EventKind
	// Process is a slot of the world's processes, or -1.
	Process int
	Call    *Request
	Op      *disk.Op
	// Departure and Form say what has happened, for Departed and Lost.
	Departure Kind
	Form      int
	End       *End
	// Signalled means that the process had handled a signal when it made the call, or ended.
	Signalled bool
	// Unheard means that the caller will not get this reply.
	Unheard bool
}

// Ruling is what the referee made of an event. The search never changes one.
type Ruling struct {
	// Reply is what the process is told: the answer to its call or, for Started, its first input.
	Reply Input
	// DelayMS is how much later the reply arrives.
	DelayMS int64
	// SkipMS is how far the reply moves the clock of a process that keeps its own.
	SkipMS int64
	// Stop ends the process in place of a reply, for the reason given.
	Stop string
	// Unknown is set when the program called a service that the referee does not offer.
	Unknown bool
	// Said replaces the event's line in the timeline. With an empty action there is no line.
	Said     *Words
	Breaches []Breach
	Findings []Finding
	// Before and After name the kill points around a call.
	Before, After []string
	Settled       bool
	Counts        map[string]int
	// Tally names counts to add one to. They do not tell states apart.
	Tally []string
	// Essence tells apart the states that departures leave, in format 1.
	Essence string
}

// Words are a line of a timeline.
type Words struct{ Action, Detail string }

// Breach is a criterion that lost points.
type Breach struct {
	Criterion string
	Summary   string
	Score     int
	// Weight ranks breaches of one criterion: the heaviest is the one that is shown.
	Weight int
	// Steps is how many lines the timeline had by then. Final marks a breach that shows in the end state, not at a step.
	Steps int  `json:"-"`
	Final bool `json:"-"`
}

// Finding is a named mistake.
type Finding struct{ ID, Summary string }

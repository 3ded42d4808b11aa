package search

import "killpoint/evaluate/internal/disk"

// Referee serves a scenario's calls and judges them. It may change the world's exported fields.
type Referee interface {
	Rule(*World, Event) (*Ruling, error)
	// Rulings counts the distinct rulings so far. The search's budget pays for each.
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
	// Touching comes before each file operation in format 1, and lets the referee make it fail.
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
	// Process is an index into World.Processes, or -1 for an event of no process.
	Process int
	Call    *Request
	Op      *disk.Op
	// Departure is set for Departed and Lost. Form is its index in the scenario's list for the call.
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
	// SkipMS is how far the reply moves the process's own clock, in format 1.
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
	// Settled answers Resting, and Counts holds what the referee measured at Finished.
	Settled bool
	Counts  map[string]int
	// Tally names counts to add one to. They do not tell states apart.
	Tally []string
	// MergeKey stands for the referee's state in format 1. Kills that leave the same key and disk are followed once.
	MergeKey string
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
	// Steps is how many lines the timeline had when it broke. Final marks a breach that shows in the end state, not at a step.
	Steps int  `json:"-"`
	Final bool `json:"-"`
}

// Finding is a named mistake.
type Finding struct{ ID, Summary string }

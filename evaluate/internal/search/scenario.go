package search

import "slices"

// Epoch is when every scenario begins, in virtual Unix milliseconds: the start of 2024.
const Epoch = 1_704_067_200_000

// Kind names a departure: one step away from the plain run.
type Kind string

// The kinds that a packet can allow.
const (
	Kill        Kind = "kill"         // a process dies before or after a call
	TornWrite   Kind = "torn-write"   // it dies inside a write
	Hold        Kind = "hold"         // a call waits until nothing else can run
	LongHold    Kind = "long-hold"    // a call waits while leases and timeouts run out
	RequestLost Kind = "request-lost" // a call rejects, with no effect
	ReplyLost   Kind = "reply-lost"   // a call takes effect, and rejects
	LandsLate   Kind = "lands-late"   // a call takes effect after its sender has given up or died
	Signal      Kind = "signal"       // a process is asked to shut down
	DiskFault   Kind = "disk-fault"   // a file operation fails
	PowerCut    Kind = "power-cut"    // every process dies, and unsynced changes may be lost

	// stall may follow a signal. It puts every call of that process in a long hold, where the scenario allows one.
	stall Kind = "stall"
	// These two continue an earlier departure, and do not count as one: a late call lands, or a streak ends.
	landing   Kind = "landing"
	streakEnd Kind = "streak-end"
)

// AnyCall is the key in Scenario.Departures for the kinds that happen to a whole process: kills, signals and power cuts.
const AnyCall = "process"

// Scenario is a starting state, the processes that run on it, and what may go wrong for them.
type Scenario struct {
	Index int
	Name  string
	// Checks lists the criteria that the scenario tests.
	Checks []string
	Phases []Phase
	// MinDepth is searched even if a lower depth is asked for.
	MinDepth int
	// Departures lists what may happen, by call. A kind may be listed twice, for two ways to fail. The referee tells
	// those apart by their index, called the form, so a kind that this scenario leaves out stays as an empty one.
	Departures map[string][]Kind
	// Streaks lists the kinds that may repeat.
	Streaks []Kind
	Signal  string
	// CrashTable names the kill points that a verdict lists one by one.
	CrashTable []string
	// ReadOnlyDisk makes every change to the data folder fail.
	ReadOnlyDisk bool
	// VolatileDisk keeps track of what is not yet durable, even if no power cut is allowed.
	VolatileDisk bool
	// ReusesPIDs gives every pid from before a power cut to another program, which never ends.
	ReusesPIDs bool
	// MaxDepartures bounds a history's departures at any depth, unless it is 0.
	MaxDepartures int
	// MaxDiskStates bounds the states that one power cut leads to, unless it is 0. The rest are then no part of the scenario.
	MaxDiskStates int

	// HoldMS is the length of a long hold, and DownMS how long a killed process may stay down.
	HoldMS, DownMS int64
	// StaysDead means that no process is started again after a kill, a power cut or its own end.
	StaysDead bool
	// FullHolds keeps a long hold from ending early because the others only poll.
	FullHolds bool
	// GraceMS is the time that a process has to shut down in, and LateMS how late its timers may fire.
	GraceMS, LateMS int64
	// PatienceMS is how long a history may go without progress before it is given up.
	PatienceMS int64

	// Format1 is set for a scenario of packet format 1.
	Format1 *Format1
}

// Format1 holds the rules of format 1: one process at a time, which keeps its own clock and is restarted only after
// a kill or a signal; a signal is its history's only departure; and states are told apart by Ruling.MergeKey.
type Format1 struct{ Kills int }

// Phase is a part of a scenario. If it has processes, they replace those that are running.
type Phase struct {
	Processes []string
	// Calm means that no departure comes in this phase.
	Calm bool
	// Overtakes means that it begins before the late calls of the phase before have landed.
	Overtakes bool
	// Spared names the processes at whose calls none comes.
	Spared []string
	Stage  *Stage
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
	return len(s.Departures) > 0 && (s.MaxDepartures == 0 || used < s.MaxDepartures) && (s.Format1 == nil || used == 0 || used < s.Format1.Kills)
}

func (s *Scenario) allows(call string, kind Kind) bool {
	return slices.Contains(s.Departures[call], kind)
}

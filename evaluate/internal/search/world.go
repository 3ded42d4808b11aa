package search

import (
	"hash/maphash"
	"slices"

	"killpoint/evaluate/internal/disk"
	"killpoint/evaluate/internal/stores"
)

var hashSeed = maphash.MakeSeed()

// World is everything at one point of a history.
type World struct {
	Record
	Phase int
	Now   int64
	// SkippedMS is the time that the search has taken from the processes, by long holds, late restarts and late timers.
	SkippedMS int64
	Disk      *disk.Disk
	Stores    *stores.Stores
	// Moment is a format 1 referee's bookmark for the events so far. The search only copies it.
	Moment    int
	Processes []Slot
	// Starts counts the processes that were started.
	Starts int

	// order holds indexes into Processes. The first process in it that can run does.
	order  []int
	late   []lateCall
	streak streak
	pace   pace
	// boot counts the power cuts.
	boot int32
	// reusedPIDs counts the first processes, whose pids other programs have taken.
	reusedPIDs int64
	cut        *powerCut
	// stageFrom is the disk as the phase began, until the phase's Stage has come. Otherwise it is nil.
	stageFrom *disk.Disk
	mergeKey  string
	over      bool
}

// Slot is one of a scenario's processes, through all its restarts.
type Slot struct {
	Name string
	// Scratch is what the referee knows of the present process alone.
	Scratch string
	// Recovering means that the process before this one died.
	Recovering bool
	// SignalledAt is when the process was sent a signal, or 0.
	SignalledAt int64

	// at is the process's place in the tree, or nil while none runs. The next starts at startsAt, unless that is 0.
	at                  *node
	startsAt, startedAt int64
	// number counts the processes of a history from 1, and gives the pid.
	number  int32
	pending []item
	// handled means that the signal's handlers have run, and stalled that every call is held from now on.
	handled, stalled bool
	// crashes counts the restarts that followed the process's own end.
	crashes int
}

// item is something that a process has asked for, or its end.
type item struct {
	request *Request
	end     *End
	// due is the earliest time for its next move.
	due   int64
	reply Input
	// answered means that only the reply is left to deliver, and signalled that the call was made after a signal's handlers ran.
	answered, signalled bool
	// spins marks a reply that is put off because its process never pauses.
	spins bool
	// held is Hold or LongHold during a hold. heldAt is the step at which that began, and stays set so that there is no second.
	held   Kind
	heldAt int
}

func (it *item) isTimer() bool { return it.request != nil && it.request.Sleep != nil }

// lateCall is a call that its sender has given up, and that is still to take effect.
type lateCall struct {
	request *Request
	sender  string
}

// Departure records one departure of a history, for the referee and the verdict.
type Departure struct {
	Kind    Kind   `json:"kind"`
	Process string `json:"process,omitempty"`
	// Point describes the place, such as "after ack d-7".
	Point  string `json:"point"`
	Streak bool   `json:"streak,omitempty"`
	// Signal is the signal's name, if it was one.
	Signal string `json:"signal,omitempty"`
}

func newWorld(scenario *Scenario) *World {
	return &World{Record: Record{Scenario: scenario}, Phase: -1, Now: Epoch, Disk: disk.New(scenario.VolatileDisk || scenario.allows(AnyCall, PowerCut)), Stores: stores.New()}
}

func (w *World) clone() *World {
	next := *w
	next.Processes, next.order, next.late = slices.Clone(w.Processes), slices.Clone(w.order), slices.Clone(w.late)
	for i := range next.Processes {
		next.Processes[i].pending = slices.Clone(next.Processes[i].pending)
	}
	next.Departures, next.Breaches = slices.Clip(w.Departures), slices.Clip(w.Breaches)
	next.Findings, next.Schedule = slices.Clip(w.Findings), slices.Clip(w.Schedule)
	return &next
}

type hasher uint64

func (h *hasher) add(values ...int64) {
	for _, value := range values {
		mixed := (uint64(*h) ^ uint64(value)) * 0x9e3779b97f4a7c15
		*h = hasher(mixed ^ mixed>>29)
	}
}

func (h *hasher) addText(text string) { h.add(int64(maphash.String(hashSeed, text))) }

func (h *hasher) addFlags(flags ...bool) {
	var bits int64
	for _, flag := range flags {
		if bits <<= 1; flag {
			bits++
		}
	}
	h.add(bits)
}

// hash is equal for worlds with the same future. It leaves out the processes' numbers: they matter only to a process
// that has read its pid, and that one is at a node of its own.
func (w *World) hash() uint64 {
	h := hasher(w.Scenario.Index + 1)
	if w.Scenario.Format1 != nil {
		h.add(int64(w.Phase), int64(w.Disk.HashWithoutTimes()))
		h.addText(w.mergeKey)
		return uint64(h)
	}
	h.add(int64(w.Phase), w.Now, w.SkippedMS, int64(w.Disk.Hash()), int64(w.Stores.Hash()), int64(w.boot), w.reusedPIDs)
	if w.stageFrom != nil {
		h.add(int64(w.stageFrom.Hash()))
	}
	h.addText(w.State)
	var broken uint64
	for i, breach := range w.Breaches {
		if !slices.ContainsFunc(w.Breaches[:i], func(other Breach) bool { return other.Criterion == breach.Criterion }) {
			broken ^= maphash.String(hashSeed, breach.Criterion)
		}
	}
	h.add(int64(broken))
	w.pace.addTo(&h)
	w.streak.addTo(&h)
	for _, call := range w.late {
		h.add(int64(call.request.hash))
		h.addText(call.sender)
	}
	oldest, _ := w.oldestHeld(Hold)
	oldestLong, _ := w.oldestHeld(LongHold)
	h.add(int64(oldest), int64(oldestLong))
	for _, i := range w.order {
		h.add(int64(i))
		w.Processes[i].addTo(&h, w.Now)
	}
	return uint64(h)
}

func (s *Slot) addTo(h *hasher, now int64) {
	if s.at != nil {
		h.add(int64(s.at.id))
	}
	h.add(s.startsAt, s.SignalledAt, int64(s.crashes), int64(len(s.pending)))
	h.addFlags(s.handled, s.stalled, s.at == nil && s.Recovering)
	h.addText(s.Scratch)
	for i := range s.pending {
		it := &s.pending[i]
		if it.request != nil {
			h.add(int64(it.request.ID), int64(it.request.hash))
		}
		if it.isTimer() || it.due > now {
			h.add(it.due)
		}
		h.addFlags(it.answered, it.signalled, it.spins, it.held == Hold, it.held == LongHold)
		h.add(int64(it.reply.Kind))
		h.addText(it.reply.JSON)
	}
}

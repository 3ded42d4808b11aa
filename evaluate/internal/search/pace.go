package search

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// This file alone decides when the clock moves further than to the next deadline. Without that, a program that polls
// ten times a second would need 864,000 rounds to outlast a lease of a day.
//
// A round is one move of the clock. A change is one to a store, the disk or the referee's state.
// Progress is a departure, or a message that leaves a queue.
const (
	// After quietRounds with no change, each wait lasts growth times as long as the time since the last change.
	quietRounds, growth = 2, 3
	// A heartbeat is a change. So after fruitlessRounds with no progress, waits grow likewise with the time since
	// the last progress, at least in every hurriedRound-th round.
	fruitlessRounds, hurriedRound = 40, 8
	// A long hold skips all but its last heldWindowMS, and ends after heldRounds there.
	heldWindowMS, heldRounds = 60_000, 8
	// One that is to run its full length still ends before the history would be given up.
	fullHoldSteps = maxFruitlessSteps / 2
	// A loop with no sleep would stop time for all. So each step with the clock still adds one of the three weights
	// to a count, and a process that takes it past busyLimit is paused for spinPauseMS.
	busyLimit, spinPauseMS              = 1000, 100
	busyOnDisk, busyWorking, busyIdling = 1, 4, 25
	// A history is given up after maxFruitlessSteps with no progress, or maxSteps in all.
	maxFruitlessSteps, maxSteps = 6000, 50_000
)

// pace is what decides how far the clock moves next.
type pace struct {
	changedAt, progressAt int64
	// skipTo is where a long hold or a late restart moves the clock, once nothing can run.
	skipTo int64
	// quiet counts the rounds since the last change, and rounds those since the last progress.
	quiet, rounds int
	busy          int
	progressStep  int
}

// addTo hashes only what can alter the next move. The exact counts and times would keep equal states apart.
func (p *pace) addTo(h *hasher) {
	h.add(p.skipTo, int64(min(p.quiet, quietRounds)), int64(p.rounds/fruitlessRounds))
}

func (p *pace) noteCall(call *Request, changed bool, now int64) {
	if changed {
		p.changedAt, p.quiet = now, 0
	}
	switch {
	case call.op != nil:
		p.busy += busyOnDisk
	case changed || call.ID == 0:
		p.busy += busyWorking
	default:
		p.busy += busyIdling
	}
}

func (w *World) noteRound() {
	// A process that is still spinning is paused again sooner.
	w.pace.busy = min(w.pace.busy, busyLimit/2)
	if !slices.ContainsFunc(w.Processes, Slot.spins) {
		w.pace.busy = 0
	}
	w.pace.quiet++
	w.pace.rounds++
}

func (s Slot) spins() bool {
	return slices.ContainsFunc(s.pending, func(it item) bool { return it.spins })
}

// noteProgress starts the counts again.
func (w *World) noteProgress() {
	w.pace = pace{changedAt: w.Now, progressAt: w.Now, skipTo: w.pace.skipTo, progressStep: w.steps}
}

// hurriedTime is how far the clock should move, if waiting has brought nothing. It is 0 if there is no hurry.
// Up to free, every process has said that it does not mind waiting.
func (w *World) hurriedTime(free int64) (wanted int64) {
	visible := cmp.Or(w.Stores.NextVisible(w.Now), math.MaxInt64)
	switch pace := &w.pace; {
	case pace.rounds >= fruitlessRounds && (pace.quiet >= quietRounds || pace.rounds%hurriedRound == 0):
		wanted = w.Now + growth*(w.Now-pace.progressAt)
	case pace.quiet >= quietRounds:
		wanted = min(w.Now+growth*(w.Now-pace.changedAt), visible)
	}
	// The return of a hidden message is the next thing worth waking for.
	if visible != math.MaxInt64 {
		wanted = max(wanted, min(visible, free))
	}
	return wanted
}

// heldEnough reports whether the others have had their chance during a long hold, so that it can end early.
func (w *World) heldEnough() bool {
	if w.Scenario.FullHolds {
		return w.steps-w.pace.progressStep >= fullHoldSteps
	}
	return w.pace.quiet >= quietRounds || w.pace.rounds >= heldRounds
}

// planSkip has the clock jump to a time, once nothing can run.
func (p *pace) planSkip(to int64) { p.skipTo = max(p.skipTo, to) }

func (w *World) skip() {
	w.SkippedMS += w.pace.skipTo - w.Now
	w.Now, w.pace.skipTo = w.pace.skipTo, 0
	w.noteProgress()
}

// checkPace keeps a process that never sleeps from holding the clock still, and gives up on a history with no end.
func (p *player) checkPace(process int) {
	switch {
	case p.over:
	case p.Scenario.Format1 != nil:
		// Each call takes two steps: its effect and its reply.
		if p.steps > maxSteps {
			p.fail(&Halt{Cause: fmt.Sprintf("made over %d calls and file operations", maxSteps/2)})
		}
	case p.steps-p.pace.progressStep > maxFruitlessSteps || p.steps > maxSteps:
		p.giveUp()
	case p.pace.busy > busyLimit:
		p.pace.busy = busyLimit / 2
		for i := range p.Processes[process].pending {
			if it := &p.Processes[process].pending[i]; it.due <= p.Now && it.end == nil {
				it.due, it.spins = p.Now+spinPauseMS, true
			}
		}
	}
}

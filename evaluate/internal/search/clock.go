package search

import (
	"math"
	"slices"
)

// giveUp ends a history whose work is not getting done, and has the referee judge it as it stands.
func (p *player) giveUp() {
	p.log(-1, Step{Lane: programLane, Action: "given up", Detail: "more time brings nothing"})
	for process := range p.Processes {
		if p.Processes[process].SignalledAt != 0 {
			p.endAfterGrace(process)
		}
	}
	p.Phase = len(p.Scenario.Phases) - 1
	p.nextPhase()
}

// endAfterGrace ends a process that has not shut down in time after a signal.
func (p *player) endAfterGrace(process int) {
	p.ended(process, &End{How: "stalled", Detail: "it is still running " + duration(p.Now-p.Processes[process].SignalledAt) + " after " + p.Scenario.Signal, Progress: "loaded"})
}

// oldestHeld returns the call that has been in a hold of this kind for longest, or -1 and nil.
func (w *World) oldestHeld(kind Kind) (process int, oldest *item) {
	process = -1
	for i := range w.Processes {
		for j := range w.Processes[i].pending {
			if it := &w.Processes[i].pending[j]; it.held == kind && (oldest == nil || it.heldAt < oldest.heldAt) {
				process, oldest = i, it
			}
		}
	}
	return process, oldest
}

// signalled returns the process that is shutting down, or -1.
func (w *World) signalled() int {
	return slices.IndexFunc(w.Processes, func(slot Slot) bool { return slot.SignalledAt != 0 })
}

func (p *player) release(process int, it *item) {
	p.log(process, Step{Lane: laneOf(it.request), Action: "goes on", Detail: p.describe(process, it.request)})
	it.held, it.due = "", p.Now
	p.noteProgress()
}

// rest is the move when nothing can run: a hold ends, or the phase does, or the clock moves.
func (p *player) rest() {
	if process, it := p.oldestHeld(Hold); it != nil {
		p.release(process, it)
		return
	}
	holder, held := p.oldestHeld(LongHold)
	// A process with a held call wakes last, so that it cannot renew its lease before the others see that it has run out.
	slices.Sort(p.order)
	if held != nil {
		p.order = append(p.without(holder), holder)
	}
	// The time that a process has to shut down in is never skipped or hurried.
	if leaving := p.signalled(); leaving >= 0 {
		if p.Now > p.Processes[leaving].SignalledAt+p.Scenario.GraceMS {
			p.endAfterGrace(leaving)
		} else {
			p.advance(false)
		}
		return
	}
	switch {
	case p.pace.skipTo > p.Now:
		p.skip()
	case held != nil && (held.due <= p.Now || p.heldEnough()):
		p.release(holder, held)
	case held == nil && p.settled():
		if next := p.Scenario.Phases[p.Phase+1:]; len(p.late) > 0 && (len(next) == 0 || !next[0].Overtakes) {
			p.land(0)
		} else {
			p.nextPhase()
		}
	case p.Now-p.pace.progressAt > p.Scenario.PatienceMS && len(p.late) > 0:
		p.land(0)
	case p.Now-p.pace.progressAt > p.Scenario.PatienceMS:
		p.giveUp()
	default:
		p.advance(true)
	}
}

// settled reports whether the phase is over: no process is about to start, and none runs or the referee is content.
func (p *player) settled() bool {
	if slices.ContainsFunc(p.Processes, func(slot Slot) bool { return slot.startsAt != 0 }) {
		return false
	}
	running := slices.ContainsFunc(p.Processes, func(slot Slot) bool { return slot.at != nil })
	return !running || p.rule(Event{Kind: Resting, Process: -1}, programLane, Words{}).Settled
}

// deadlines gives three times. At next, something can run. Up to free, every process has said that it does not mind
// waiting. After latest, some timer would be later than the scenario allows.
func (w *World) deadlines() (next, free, latest int64) {
	next, free, latest = math.MaxInt64, math.MaxInt64, math.MaxInt64
	consider := func(due, asked, late int64) {
		next, free, latest = min(next, due), min(free, due+asked), min(latest, due+asked+late)
	}
	for i := range w.Processes {
		slot := &w.Processes[i]
		if slot.startsAt != 0 {
			consider(slot.startsAt, 0, 0)
		}
		if slot.SignalledAt != 0 {
			consider(slot.SignalledAt+w.Scenario.GraceMS+1, 0, 0)
		}
		for j := range slot.pending {
			switch it := &slot.pending[j]; {
			case it.due <= w.Now:
			case it.isTimer() && it.request.Slack != nil:
				consider(it.due, *it.request.Slack, 0)
			case it.isTimer() || it.spins:
				consider(it.due, 0, w.Scenario.LateMS)
			default:
				consider(it.due, 0, 0)
			}
		}
	}
	return next, free, latest
}

// advance moves the clock to the next deadline or, if waiting has brought nothing, further.
func (p *player) advance(mayHurry bool) {
	next, free, latest := p.deadlines()
	if next == math.MaxInt64 {
		p.stuck()
		return
	}
	target := next
	if mayHurry {
		target = max(next, min(p.hurriedTime(free), latest))
	}
	if p.Scenario.LateMS < maxWaitMS {
		p.SkippedMS += max(0, target-free)
	}
	p.Now = target
	p.noteRound()
}

// stuck ends the processes that wait for something that cannot come.
func (p *player) stuck() {
	for process := range p.Processes {
		if p.Processes[process].at != nil {
			p.ended(process, &End{How: "stalled", Detail: "it waits for something that can never happen", Progress: "loaded"})
		}
	}
}

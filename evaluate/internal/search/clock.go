package search

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A round is one move of the clock. These say when waiting is hurried; docs/search.md gives the reasons.
const (
	// After quietRounds with no change, each wait lasts growth times as long as the quiet has.
	quietRounds, growth = 2, 3
	// After calmRounds with no departure and no message finished, waits grow with that time, at least every eighth round.
	calmRounds, hurriedRound = 40, 8
	// A long hold skips all but heldWindowMS, and ends after heldRounds in it.
	heldWindowMS, heldRounds = 60_000, 8
	// A process that has been busyLimit busy with the clock still is paused for spinPauseMS.
	busyLimit, spinPauseMS              = 1000, 100
	busyOnDisk, busyWorking, busyIdling = 1, 4, 25
	// A phase is given up after maxCalmSteps with no departure and no message finished, and a history after maxSteps.
	maxCalmSteps, maxSteps = 6000, 50_000
)

// pace is what decides how far the clock moves next.
type pace struct {
	changedAt, calmAt int64
	// skipTo is where a long hold or a late restart moves the clock, once nothing can run.
	skipTo        int64
	quiet, rounds int
	busy          int
	calmStep      int
}

// addTo leaves out the counts that only guard against running for ever, and the times that matter only to a wait.
func (p *pace) addTo(h *hasher) {
	h.add(p.skipTo, int64(min(p.quiet, quietRounds)), int64(p.rounds/calmRounds))
}

func (p *pace) note(call *Request, changed bool, now int64) {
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

// calm starts the counts again, after a departure or real progress.
func (w *World) calm() {
	w.pace = pace{changedAt: w.Now, calmAt: w.Now, skipTo: w.pace.skipTo, calmStep: w.steps}
}

// checkPace keeps a process that never sleeps from holding the clock still, and gives up on a history with no end.
func (p *player) checkPace(process int) {
	switch {
	case p.over:
	case p.Scenario.Legacy != nil:
		if p.steps > maxSteps {
			p.fail(&Halt{Cause: fmt.Sprintf("made over %d calls and file operations", maxSteps/2)})
		}
	case p.steps-p.pace.calmStep > maxCalmSteps || p.steps > maxSteps:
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

func (p *player) giveUp() {
	p.log(-1, Step{Lane: programLane, Action: "given up", Detail: "more time brings nothing"})
	for process := range p.Processes {
		if p.Processes[process].SignalledAt != 0 {
			p.outstay(process)
		}
	}
	p.Phase = len(p.Scenario.Phases) - 1
	p.nextPhase()
}

func (p *player) outstay(process int) {
	p.ended(process, &End{How: "stalled", Detail: "it is still running " + duration(p.Now-p.Processes[process].SignalledAt) + " after " + p.Scenario.Signal, Progress: "loaded"})
}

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

func (w *World) signalled() int {
	return slices.IndexFunc(w.Processes, func(slot Slot) bool { return slot.SignalledAt != 0 })
}

func (p *player) release(process int, it *item) {
	p.log(process, Step{Lane: laneOf(it.request), Action: "goes on", Detail: p.describe(process, it.request)})
	it.held, it.due = "", p.Now
	p.calm()
}

// rest is the move when nothing can run: a hold ends, or the phase does, or the clock moves.
func (p *player) rest() {
	if process, it := p.oldestHeld(Hold); it != nil {
		p.release(process, it)
		return
	}
	holder, held := p.oldestHeld(LongHold)
	// A process with a held call comes last, so that its heartbeat cannot save it.
	slices.Sort(p.order)
	if held != nil {
		p.order = append(p.without(holder), holder)
	}
	// The time that a process has to shut down in is never skipped or hurried.
	if leaving := p.signalled(); leaving >= 0 {
		if p.Now > p.Processes[leaving].SignalledAt+p.Scenario.GraceMS {
			p.outstay(leaving)
		} else {
			p.advance(false)
		}
		return
	}
	switch {
	case p.pace.skipTo > p.Now:
		p.SkippedMS += p.pace.skipTo - p.Now
		p.Now, p.pace.skipTo = p.pace.skipTo, 0
		p.calm()
	case held != nil && (held.due <= p.Now || p.pace.quiet >= quietRounds || p.pace.rounds >= heldRounds):
		p.release(holder, held)
	case held == nil && p.settled():
		if len(p.late) > 0 {
			p.land(0)
		} else {
			p.nextPhase()
		}
	case p.Now-p.pace.calmAt > p.Scenario.PatienceMS && len(p.late) > 0:
		p.land(0)
	case p.Now-p.pace.calmAt > p.Scenario.PatienceMS:
		p.giveUp()
	default:
		p.advance(true)
	}
}

func (p *player) settled() bool {
	if slices.ContainsFunc(p.Processes, func(slot Slot) bool { return slot.startsAt != 0 }) {
		return false
	}
	running := slices.ContainsFunc(p.Processes, func(slot Slot) bool { return slot.at != nil })
	return !running || p.rule(Event{Kind: Resting, Process: -1}, programLane, Words{}).Settled
}

// deadlines gives the next moment at which something can run, and the latest to which the clock may be hurried.
// The time up to free is within what the processes asked for.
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
	pace, wanted := &p.pace, next
	visible := cmp.Or(p.Stores.NextVisible(p.Now), math.MaxInt64)
	switch {
	case !mayHurry:
	case pace.rounds >= calmRounds && (pace.quiet >= quietRounds || pace.rounds%hurriedRound == 0):
		wanted = p.Now + growth*(p.Now-pace.calmAt)
	case pace.quiet >= quietRounds:
		wanted = min(p.Now+growth*(p.Now-pace.changedAt), visible)
	}
	// Where every process has said that it can wait longer, a message's return is the next thing worth waking for.
	if mayHurry && visible != math.MaxInt64 {
		wanted = max(wanted, min(visible, free))
	}
	target := max(next, min(wanted, latest))
	if p.Scenario.LateMS < maxWaitMS {
		p.SkippedMS += max(0, target-free)
	}
	p.Now, pace.busy = target, min(pace.busy, busyLimit/2)
	if !slices.ContainsFunc(p.Processes, Slot.spins) {
		pace.busy = 0
	}
	pace.quiet++
	pace.rounds++
}

func (s Slot) spins() bool {
	return slices.ContainsFunc(s.pending, func(it item) bool { return it.spins })
}

// stuck ends the processes that wait for something that cannot come.
func (p *player) stuck() {
	for process := range p.Processes {
		if p.Processes[process].at != nil {
			p.ended(process, &End{How: "stalled", Detail: "it waits for something that can never happen", Progress: "loaded"})
		}
	}
}

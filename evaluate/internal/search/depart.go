package search

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"killpoint/evaluate/internal/disk"
	"killpoint/internal/text"
)

// choose follows a choice, in place of the move that the plain run would make.
func (p *player) choose(c Choice, m move) {
	p.steps++
	p.Schedule = append(p.Schedule, c)
	switch c.Kind {
	case landing:
		p.land(c.Variant)
	case streakEnd:
		p.streak, p.used = streak{}, noMore
	default:
		if p.used++; c.Kind == Signal && p.Scenario.Format1 != nil {
			p.used = noMore
		}
		if c.Streak {
			p.streak = streak{choice: c, shape: p.requestAt(m).shape, count: 1}
		}
		p.depart(c, m)
	}
}

// repeat applies a streak's departure to one more call.
func (p *player) repeat(m move) {
	c := p.streak.choice
	c.Step, c.Process, c.Streak = p.steps, m.process, false
	// The departure may not fit this call. A write of one byte, for one, cannot be torn.
	if c.Kind != PowerCut && !slices.Contains(p.departuresAtCall(m), c) {
		p.answer(m, p.takeEffect(m, false))
		return
	}
	if p.streak.count++; p.streak.count == maxStreak {
		p.streak = streak{}
	}
	// A streak is listed once, however often it repeats.
	listed := p.Departures
	p.depart(c, m)
	p.Departures = listed
}

func (p *player) depart(c Choice, m move) {
	if m.kind == effect {
		p.Now = max(p.Now, p.requestAt(m).At)
	}
	switch c.Kind {
	case Kill, TornWrite:
		p.kill(c, m)
	case Hold, LongHold:
		p.record(c, m, "at "+p.callAt(m))
		p.hold(m, c.Kind)
	case RequestLost, ReplyLost:
		p.lose(c, m)
	case LandsLate:
		p.sendLate(c, m)
	case DiskFault:
		p.failDisk(c, m)
	case Signal:
		p.signal(c, m)
	case stall:
		p.stall(c)
	case PowerCut:
		p.cutPower(c)
	}
	p.noteProgress()
}

func (p *player) callAt(m move) string { return p.describe(m.process, p.requestAt(m)) }

// record adds a departure to the history, and tells the referee.
func (p *player) record(c Choice, m move, point string) {
	departure := Departure{Kind: c.Kind, Point: text.Clip(point, maxPointRunes), Streak: c.Streak}
	event := Event{Kind: Departed, Process: c.Process, Departure: c.Kind}
	if c.Kind == PowerCut {
		event.Process = -1
	} else {
		departure.Process = p.Processes[c.Process].Name
	}
	if c.Kind == Signal {
		departure.Signal = p.Scenario.Signal
	}
	if m.kind == effect && m.process == event.Process {
		event.Call = p.requestAt(m)
	}
	p.Departures = append(slices.Clip(p.Departures), departure)
	p.rule(event, programLane, Words{})
}

func (p *player) kill(c Choice, m move) {
	call := p.requestAt(m)
	point, detail := "before "+call.Method, ""
	switch {
	case c.Kind == TornWrite:
		point, detail = "inside "+p.callAt(m), "inside that write"
		p.serve(Event{Kind: Called, Process: m.process, Call: call, Op: call.op.Partials()[c.Variant/killVariants], Unheard: true})
	case c.Variant&afterEffect != 0:
		p.takeEffect(m, p.Scenario.Format1 == nil)
		point = joinWords("after", p.said.Action, p.said.Detail)
	case p.Scenario.Format1 == nil:
		detail = "before " + p.callAt(m)
	}
	p.log(m.process, Step{Lane: programLane, Action: "killed", Detail: detail, Departure: string(c.Kind), Killed: true})
	c.Kind = Kill
	p.record(c, m, point)
	p.restart(m.process, c.Variant&restartLater != 0)
}

func (p *player) restart(process int, later bool) {
	if p.remove(process); p.Scenario.StaysDead {
		return
	}
	p.Processes[process].startsAt = p.Now
	if later {
		p.Processes[process].startsAt += p.Scenario.DownMS
		p.pace.planSkip(p.Now + p.Scenario.DownMS)
	}
}

func (p *player) hold(m move, kind Kind) {
	it := p.itemAt(m)
	it.held, it.heldAt = kind, p.steps
	step := Step{Lane: laneOf(it.request), Action: "held", Detail: p.callAt(m) + ", while others run", Departure: string(kind)}
	if kind == LongHold {
		it.due = p.Now + p.Scenario.HoldMS
		step.Detail = p.callAt(m) + ", for up to " + duration(p.Scenario.HoldMS)
		if skipTo := it.due - heldWindowMS; skipTo > p.Now && !p.Processes[m.process].stalled {
			p.pace.planSkip(skipTo)
		}
	}
	p.log(m.process, step)
	p.order = append(p.without(m.process), m.process)
}

func (p *player) lose(c Choice, m move) {
	words := Words{"request lost", p.callAt(m) + " has no effect"}
	p.record(c, m, "at "+p.callAt(m))
	if c.Kind == ReplyLost {
		words = Words{"reply lost", p.requestAt(m).Method + " took effect, but its caller is not told"}
		if ruling := p.takeEffect(m, true); ruling.Stop != "" {
			p.answer(m, ruling)
			return
		}
	}
	p.reject(m, c.Kind, c.Variant, words)
}

// reject gives the reply that the referee has for a lost call. form is the departure's index in the referee's list for that call.
func (p *player) reject(m move, kind Kind, form int, words Words) {
	it, lines := p.itemAt(m), p.Lines
	ruling := p.rule(Event{Kind: Lost, Process: m.process, Call: it.request, Departure: kind, Form: form, Signalled: it.signalled}, laneOf(it.request), words)
	if p.timeline != nil && p.Lines > lines {
		(*p.timeline)[lines].Departure = string(kind)
	}
	p.answer(m, ruling)
}

// sendLate leaves a call to land later. Its sender gets a rejection, or is killed.
func (p *player) sendLate(c Choice, m move) {
	p.late = append(p.late, lateCall{p.requestAt(m), p.Processes[m.process].Name})
	p.record(c, m, "at "+p.callAt(m))
	if c.Variant&afterEffect == 0 {
		p.reject(m, LandsLate, c.Variant/killVariants, Words{"rejects", p.callAt(m) + ", which is still on its way"})
		return
	}
	p.log(m.process, Step{Lane: programLane, Action: "killed", Detail: "with " + p.callAt(m) + " still on its way", Departure: string(LandsLate), Killed: true})
	p.rule(Event{Kind: Departed, Process: m.process, Departure: Kill, Call: p.requestAt(m)}, programLane, Words{})
	p.restart(m.process, c.Variant&restartLater != 0)
}

// land lets a late call take effect. Its sender has given up or died, so nobody gets the reply.
func (p *player) land(i int) {
	call := p.late[i]
	p.late = slices.Delete(p.late, i, i+1)
	detail := "the " + call.request.Method + " of " + call.sender
	p.log(-1, Step{Lane: laneOf(call.request), Action: "lands late", Detail: detail, Departure: string(LandsLate)})
	p.serve(Event{Kind: Called, Process: -1, Call: call.request, Unheard: true})
}

// failDisk makes a file operation fail. Variant 0 has no effect, 1 has all of it, and each further one has a part.
func (p *player) failDisk(c Choice, m move) {
	call := p.requestAt(m)
	described, extent := p.callAt(m), "with no effect"
	p.record(c, m, "at "+described)
	if c.Variant > 0 {
		op := append([]*disk.Op{call.op}, call.op.Partials()...)[c.Variant-1]
		if extent = "after all of its effect"; c.Variant > 1 {
			extent = "after part of its effect"
		}
		p.serve(Event{Kind: Called, Process: m.process, Call: call, Op: op, Unheard: true})
	}
	code := "EIO"
	if call.op.Class() == "write" {
		code = "ENOSPC"
	}
	p.log(m.process, Step{Lane: diskLane, Action: "disk fault", Detail: fmt.Sprintf("%s fails with %s, %s", described, code, extent), Departure: string(DiskFault)})
	p.answer(m, &Ruling{Reply: DiskError(code)})
}

// signal sends the scenario's signal during a sleep, or between a call's effect and its reply.
func (p *player) signal(c Choice, m move) {
	slot, point, ruling := &p.Processes[c.Process], "during a wait", noRuling
	if m.kind == effect {
		ruling = p.takeEffect(m, false)
		point = joinWords("during", p.said.Action, p.said.Detail)
	}
	if ruling.Stop == "" {
		p.log(c.Process, Step{Lane: programLane, Action: p.Scenario.Signal, Departure: string(Signal), Killed: true})
		p.record(c, m, point)
		slot.SignalledAt = p.Now + ruling.SkipMS
	}
	if m.kind == effect {
		p.answer(m, ruling)
	}
	if slot.SignalledAt != 0 {
		p.tell(c.Process, Input{Kind: SignalInput, JSON: strconv.Quote(p.Scenario.Signal)})
	}
}

// stall makes every call hang that allows a long hold, for a process that is shutting down.
func (p *player) stall(c Choice) {
	slot := &p.Processes[c.Process]
	slot.stalled = true
	p.log(c.Process, Step{Lane: programLane, Action: "held", Detail: "every call that can be, from now on", Departure: string(LongHold)})
	c.Kind, c.Streak = LongHold, true
	p.record(c, move{}, "of every call")
	for i := range slot.pending {
		if it := &slot.pending[i]; it.answered && p.Scenario.allows(it.request.name, LongHold) {
			it.due = p.Now + p.Scenario.HoldMS
		}
	}
}

// powerCut holds the states in which a power cut can leave one disk.
type powerCut struct {
	of       *disk.Disk
	states   []disk.Remains
	complete bool
}

// powerCut lists the states once, for all the histories that branch from this world.
func (w *World) powerCut() *powerCut {
	if w.cut == nil || w.cut.of != w.Disk {
		states, all := w.Disk.PowerCut(cmp.Or(w.Scenario.MaxDiskStates, maxPowerCuts))
		w.cut = &powerCut{w.Disk, states, all || w.Scenario.MaxDiskStates > 0}
	}
	return w.cut
}

func (p *player) cutPower(c Choice) {
	left := p.powerCut().states[c.Variant]
	p.log(-1, Step{Lane: programLane, Action: "power cut", Detail: left.Words, Departure: string(PowerCut), Killed: true})
	p.record(c, move{}, "where "+left.Words)
	for process := range p.Processes {
		if slot := &p.Processes[process]; slot.at != nil || slot.startsAt != 0 {
			p.restart(process, false)
		}
	}
	p.Disk, p.cut = left.Disk, nil
	if p.boot++; p.Scenario.ReusesPIDs {
		p.reusedPIDs = int64(p.Starts)
		p.log(-1, Step{Lane: programLane, Action: "pids reused", Detail: "other programs now have those of all earlier processes"})
	}
	p.rule(Event{Kind: Changed, Process: -1}, diskLane, Words{})
}

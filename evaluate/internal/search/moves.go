package search

import (
	"cmp"
	"slices"
	"strconv"
)

// maxCrashes is how often in a row a process that ends by itself is started again, each time after crashPauseMS.
const (
	maxCrashes   = 3
	crashPauseMS = 1000
)

type moveKind int

const (
	// rest is the move when no process can run.
	rest moveKind = iota
	// start starts a process.
	start
	// effect lets a call take effect. Only here, and at rest, can a history depart.
	effect
	// reply and timers give a process its next input.
	reply
	timers
	// end ends a process, once all that it asked for before has taken effect.
	end
)

// move is what the plain run does next. item is an index into the process's pending list.
type move struct {
	kind          moveKind
	process, item int
}

func (w *World) itemAt(m move) *item { return &w.Processes[m.process].pending[m.item] }

func (w *World) requestAt(m move) *Request { return w.itemAt(m).request }

// next lets the first process in the order go on, with what it asked for first.
func (w *World) next() move {
	for _, p := range w.order {
		if m := w.nextOf(p, -1); m.kind != rest {
			return m
		}
	}
	return move{kind: rest}
}

// nextOf returns the next move of one process, leaving aside the pending item at index except.
func (w *World) nextOf(p, except int) move {
	slot := &w.Processes[p]
	if slot.at == nil {
		if slot.startsAt != 0 && slot.startsAt <= w.Now {
			return move{start, p, 0}
		}
		return move{kind: rest}
	}
	blocked := slot.blocked()
	for i := range slot.pending {
		switch it := &slot.pending[i]; {
		case i == except || it.due > w.Now || it.held != "":
		case it.end != nil:
			return move{end, p, i}
		case !it.answered && !it.isTimer():
			return move{effect, p, i}
		case blocked && !it.request.Blocks:
		case it.answered:
			return move{reply, p, i}
		default:
			return move{timers, p, i}
		}
	}
	return move{kind: rest}
}

// blocked reports whether the process takes no ordinary input, because it is in a blocking call or has ended.
func (s *Slot) blocked() bool {
	return slices.ContainsFunc(s.pending, func(it item) bool { return it.end != nil || it.request.Blocks })
}

// player carries one history forward.
type player struct {
	*World
	tree    *tree
	referee Referee
	// timeline is nil during the search, which only counts a history's lines.
	timeline *[]Step
	// last is the ruling on the latest call, and said is that call's line in the timeline.
	last *Ruling
	said Words
	// changed says whether the latest call changed anything that outlives a kill.
	changed bool
	// ahead is set in a player that only looks ahead, and lists the nodes whose turns it has guessed.
	ahead []*node
	err   error
}

func (p *player) fail(err error) {
	if p.err == nil && err != nil {
		p.err, p.over = err, true
	}
}

func (p *player) move(m move) {
	p.steps++
	if m.kind == rest {
		p.rest()
		return
	}
	if p.order[0] != m.process {
		p.order = slices.Insert(p.without(m.process), 0, m.process)
	}
	slot := &p.Processes[m.process]
	switch m.kind {
	case start:
		p.start(m.process)
	case effect:
		if it := &slot.pending[m.item]; p.streak.appliesTo(m.process, it.request) {
			p.repeat(m)
		} else if slot.stalled && it.heldAt == 0 && p.Scenario.allows(it.request.name, LongHold) {
			p.hold(m, LongHold)
		} else if stage := p.dueStage(m); stage != nil {
			p.playStage(stage.Kind, m)
		} else {
			p.answer(m, p.takeEffect(m, false))
		}
	case reply:
		it := slot.pending[m.item]
		slot.pending = slices.Delete(slot.pending, m.item, m.item+1)
		p.tell(m.process, it.reply)
	case timers:
		p.fireTimers(m.process)
	case end:
		p.Now = max(p.Now, slot.pending[m.item].end.At)
		p.ended(m.process, slot.pending[m.item].end)
	}
	p.checkPace(m.process)
}

func (w *World) without(process int) []int {
	return slices.DeleteFunc(w.order, func(other int) bool { return other == process })
}

func (p *player) start(process int) {
	p.Starts++
	slot := &p.Processes[process]
	slot.number, slot.startsAt = int32(p.Starts), 0
	var words Words
	if slot.Recovering && p.Scenario.Format1 == nil {
		words.Action = "restarted"
	}
	first := p.rule(Event{Kind: Started, Process: process}, programLane, words).Reply
	slot.at, slot.startedAt = p.tree.root, p.Now
	p.tell(process, first)
}

// tell gives a modelled process an input. A real process is asked for the turn that follows only if the tree lacks it.
func (p *player) tell(process int, in Input) {
	slot := &p.Processes[process]
	// A signal can end a process that is blocked in a call, whose reply is then for nobody.
	if p.over || (slot.at.turn != nil && slot.at.turn.end != nil) {
		return
	}
	around := surroundings{now: p.Now, startedAt: slot.startedAt, number: slot.number, boot: p.boot}
	at := p.tree.known(slot.at, in, around)
	if at == nil {
		at = &node{parent: slot.at, input: in, now: p.Now}
		if p.ahead != nil {
			p.guess(at)
		} else {
			p.fail(p.tree.ask(p.lookAhead(process, at), around))
		}
	}
	if !p.over {
		p.reach(process, at)
	}
}

// reach moves a process to a node, and queues what it asks for in that node's turn.
func (p *player) reach(process int, at *node) {
	slot := &p.Processes[process]
	slot.at = at
	if end := at.turn.end; end != nil && end.How == "unmodelled" {
		p.Unmodelled, p.over = end.Detail, true
		return
	}
	for _, request := range at.turn.requests {
		switch {
		case request.Cancel != 0:
			slot.pending = slices.DeleteFunc(slot.pending, func(it item) bool { return it.isTimer() && it.request.ID == request.Cancel })
		case request.Sleep != nil:
			slot.pending = append(slot.pending, item{request: request, due: p.Now + *request.Sleep})
		default:
			slot.handled = slot.handled || (request.Service == machineService && request.Method == "handled" && slot.SignalledAt != 0)
			slot.pending = append(slot.pending, item{request: request, signalled: slot.handled})
		}
	}
	if at.turn.end != nil {
		slot.pending = append(slot.pending, item{end: at.turn.end})
	}
	if len(slot.pending) > maxPending {
		p.fail(&Halt{Cause: "had over " + strconv.Itoa(maxPending) + " calls and timers under way at once"})
	}
}

const maxPending = 5000

// fireTimers fires all of a process's timers that are due, the earliest first.
func (p *player) fireTimers(process int) {
	slot := &p.Processes[process]
	var due []item
	slot.pending = slices.DeleteFunc(slot.pending, func(it item) bool {
		fires := it.isTimer() && it.due <= p.Now
		if fires {
			due = append(due, it)
		}
		return fires
	})
	slices.SortStableFunc(due, func(a, b item) int { return cmp.Compare(a.due, b.due) })
	ids := []byte("[")
	for _, it := range due {
		ids = append(strconv.AppendInt(ids, int64(it.request.ID), 10), ',')
	}
	ids[len(ids)-1] = ']'
	p.pace.busy += busyIdling
	p.tell(process, Input{Kind: TimersInput, JSON: string(ids)})
}

// ended handles a process's end by any means but a kill, and plans its restart if it gets one.
func (p *player) ended(process int, how *End) {
	slot := &p.Processes[process]
	// A first process that ends before it has loaded would do so in every history.
	if p.ahead == nil && p.Starts == 1 && len(p.Departures) == 0 && how.Progress != "loaded" && (how.Progress != "" || slot.at.parent == p.tree.root) {
		p.fail(cmp.Or(p.tree.close(), error(&Unloadable{End: *how})))
		return
	}
	var words Words
	if how.How != "finished" {
		words = Words{how.How, how.Detail}
	}
	p.rule(Event{Kind: Ended, Process: process, End: how, Signalled: slot.handled}, programLane, words)
	signalled, crashes := slot.SignalledAt != 0, slot.crashes
	p.remove(process)
	switch {
	case p.Scenario.StaysDead:
	case signalled:
		slot.startsAt = p.Now
	case p.Scenario.Format1 == nil && (how.How == "crashed" || how.How == "exited" || how.How == "signalled") && crashes < maxCrashes:
		slot.startsAt, slot.crashes = p.Now+crashPauseMS, crashes+1
	}
}

// remove empties a slot, and puts it last in the order.
func (p *player) remove(process int) {
	slot := &p.Processes[process]
	if slot.at != nil {
		p.fail(p.tree.died(slot.at))
	}
	*slot = Slot{Name: slot.Name, Recovering: true, number: slot.number}
	p.Disk = p.Disk.CloseAll(process)
	p.order = append(p.without(process), process)
}

// nextPhase has the referee set up the next phase or, after the last, judge the end.
func (p *player) nextPhase() {
	if p.Phase+1 == len(p.Scenario.Phases) {
		p.Counts = p.rule(Event{Kind: Finished, Process: -1}, programLane, Words{}).Counts
		p.over = true
		return
	}
	if p.Phase++; p.calm() {
		p.streak = streak{}
	}
	if names := p.Scenario.Phases[p.Phase].Processes; len(names) > 0 {
		for process := range p.Processes {
			p.remove(process)
		}
		p.Processes, p.order = nil, nil
		for i, name := range names {
			p.Processes, p.order = append(p.Processes, Slot{Name: name, startsAt: p.Now}), append(p.order, i)
		}
	}
	p.rule(Event{Kind: Setup, Process: -1}, programLane, Words{})
	if p.stageFrom = nil; p.Scenario.Phases[p.Phase].Stage != nil {
		p.stageFrom = p.Disk
	}
	p.noteProgress()
}

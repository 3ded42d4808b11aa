package search

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"killpoint/internal/text"
)

var noRuling = &Ruling{}

// rule shows the referee an event, and writes its ruling into the history. words are the timeline's line, unless the referee has its own.
func (p *player) rule(event Event, lane string, words Words) *Ruling {
	if p.over {
		return noRuling
	}
	ruling, err := p.referee.Rule(p.World, event)
	if err != nil {
		p.fail(err)
		return noRuling
	}
	if ruling.Said != nil {
		words = *ruling.Said
	}
	if p.log(event.Process, Step{Lane: lane, Action: words.Action, Detail: words.Detail}) {
		p.said = words
	}
	for _, breach := range ruling.Breaches {
		breach.Steps, breach.Final = p.Lines, event.Kind == Finished
		p.addBreach(breach)
	}
	for _, finding := range ruling.Findings {
		if !slices.ContainsFunc(p.Findings, func(other Finding) bool { return other.ID == finding.ID }) {
			p.Findings = append(p.Findings, finding)
		}
	}
	for _, name := range ruling.Tally {
		tally := map[string]int{name: 0}
		maps.Copy(tally, p.tally)
		tally[name]++
		p.tally = tally
	}
	p.mergeKey = ruling.MergeKey
	return ruling
}

// addBreach keeps a criterion's first breach, and any that is worse.
func (w *World) addBreach(next Breach) {
	if !slices.ContainsFunc(w.Breaches, func(kept Breach) bool {
		return kept.Criterion == next.Criterion && kept.Score == next.Score && kept.Weight >= next.Weight
	}) {
		w.Breaches = append(w.Breaches, next)
	}
}

// takeEffect carries out a pending call. unheard means that its caller will not get the reply.
func (p *player) takeEffect(m move, unheard bool) *Ruling {
	it := p.itemAt(m)
	p.Now = max(p.Now, it.request.At)
	return p.serve(Event{Kind: Called, Process: m.process, Call: it.request, Op: it.request.op, Signalled: it.signalled, Unheard: unheard})
}

// serve hands a call to the disk or the referee, and has the invariants checked if it changed a store.
func (p *player) serve(event Event) *Ruling {
	call, state, stores := event.Call, p.State, p.Stores
	p.said, p.changed = Words{call.Method, call.arguments}, false
	switch {
	case event.Op != nil:
		p.last = p.touchDisk(event)
	case call.Service == machineService && call.Method == "alive":
		p.last = &Ruling{Reply: Input{Kind: ValueReply, JSON: strconv.FormatBool(p.isAlive(gjson.Get(call.Args, "0").Int()))}}
	case call.Service == machineService || call.Service == noteService:
		p.last = p.rule(event, programLane, Words{})
	default:
		p.last = p.rule(event, call.Service, p.said)
		if p.last.Unknown {
			p.fail(&Halt{Cause: "called " + text.Clip(call.Service+"."+call.Method, maxPointRunes) + ", which the referee does not offer"})
		}
	}
	if p.Stores != stores {
		p.rule(Event{Kind: Changed, Process: event.Process}, programLane, Words{})
	}
	p.changed = p.changed || p.Stores != stores || p.State != state
	p.pace.noteCall(call, p.changed, p.Now)
	if p.Stores.Queued() < stores.Queued() {
		p.noteProgress()
	}
	return p.last
}

func (p *player) touchDisk(event Event) *Ruling {
	if p.Scenario.Format1 != nil {
		event.Kind = Touching
		if fault := p.rule(event, diskLane, Words{}); fault.Reply.Kind != EmptyReply {
			return fault
		}
	}
	if p.Scenario.ReadOnlyDisk {
		if _, _, changes := p.Disk.Target(event.Process, event.Op); changes {
			p.log(event.Process, Step{Lane: diskLane, Action: event.Call.Method, Detail: "fails: the disk is read-only"})
			return &Ruling{Reply: DiskError("EROFS")}
		}
	}
	after, result, err := p.Disk.Apply(event.Process, event.Op, p.Now)
	if err != nil {
		p.fail(&Halt{Cause: err.Error()})
		return noRuling
	}
	p.Disk, p.said = after, Words{result.Action, result.Detail}
	if p.changed = result.Changed; p.changed {
		p.rule(Event{Kind: Changed, Process: event.Process}, diskLane, p.said)
	}
	if result.Code != "" {
		return &Ruling{Reply: DiskError(result.Code)}
	}
	return &Ruling{Reply: Input{Kind: ValueReply, JSON: string(result.Value)}}
}

// DiskError is the reply to a file operation that fails with a code such as ENOENT.
func DiskError(code string) Input {
	quoted, _ := json.Marshal(code) // a string always can be
	return Input{Kind: ErrorReply, JSON: `{"code":` + string(quoted) + `}`}
}

// describe names a call and its arguments for a timeline, before the call has taken effect.
func (p *player) describe(process int, call *Request) string {
	if call.op == nil {
		return joinWords(call.Method, call.arguments)
	}
	name, _, _ := p.Disk.Target(process, call.op)
	return joinWords(call.Method, name)
}

func laneOf(call *Request) string {
	if call.Service == diskService {
		return diskLane
	}
	return call.Service
}

func (w *World) isAlive(pid int64) bool {
	if pid > firstPID && pid <= firstPID+w.reusedPIDs {
		return true
	}
	return slices.ContainsFunc(w.Processes, func(slot Slot) bool { return slot.at != nil && firstPID+int64(slot.number) == pid })
}

// answer stores a ruling's reply with its call. A later move delivers it.
func (p *player) answer(m move, ruling *Ruling) {
	slot := &p.Processes[m.process]
	switch it := &slot.pending[m.item]; {
	case ruling.Stop != "":
		p.ended(m.process, &End{How: "stopped", Detail: text.Clip(ruling.Stop, maxTextRunes), Progress: "loaded"})
	case it.request.ID == 0:
		slot.pending = slices.Delete(slot.pending, m.item, m.item+1)
	default:
		it.answered, it.reply, it.due = true, ruling.Reply, p.Now+ruling.DelayMS
		it.reply.ID = it.request.ID
	}
}

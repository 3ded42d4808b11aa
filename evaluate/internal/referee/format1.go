package referee

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"killpoint/evaluate/internal/disk"
	"killpoint/evaluate/internal/search"
)

// maxCallsOfProcess is where a format 1 process is stopped, and the referee judges what it left.
const maxCallsOfProcess = 3000

// format1 adapts a referee of packet format 1 to the search. Such a referee keeps live objects from one event of a
// process to the next, so its state cannot be copied when a history branches. Instead, each ruling is remembered by
// the events that led to it. To rule on a new branch, the script is first told that process's earlier events again.
type format1 struct {
	*Referee
	settings []scenario1
	// moments holds every sequence of events that was ruled on. A world's Moment is an index into it.
	moments []*moment
	next    map[momentKey]int
	// current is the moment whose event the script heard last.
	current *moment
	rulings int
}

type scenario1 struct {
	Index                                int
	Name, Signal                         string
	Checks, CrashTable                   []string
	Kills                                int
	RestartAfterMS, TimeLimitMS, WriteMS int64
	Patient                              bool
	// Inputs holds what the driver is told in each phase.
	Inputs []json.RawMessage
}

type momentKey struct {
	from  *moment
	event string
	disk  uint64
}

// moment is the referee after one event of a process, and so after its parents' events too.
type moment struct {
	parent          *moment
	event           string
	disk            *disk.Disk
	ruling          *ruling
	state, mergeKey string
	calls           int
	// faults are the disk faults in force, each with the times that it has left. faultsAsGiven is the referee's own
	// list as JSON. When that changes, the counts start again.
	faults        []fault
	faultsAsGiven string
}

type fault struct {
	On, Code, Containing string
	Times                *int
}

func (r *Referee) loadFormat1(text string) error {
	f := &format1{Referee: r, next: map[momentKey]int{}}
	if err := decode(text, &f.settings); err != nil {
		return err
	}
	for _, s := range f.settings {
		scenario := search.Scenario{Index: s.Index, Name: s.Name, Checks: s.Checks, Signal: s.Signal, CrashTable: s.CrashTable, Format1: &search.Format1{Kills: s.Kills}}
		for range s.Inputs {
			scenario.Phases = append(scenario.Phases, search.Phase{Processes: []string{""}})
		}
		var kinds []search.Kind
		if s.Kills > 0 {
			kinds = append(kinds, search.Kill)
		}
		if s.Signal != "" {
			kinds = append(kinds, search.Signal)
		}
		if kinds != nil {
			scenario.Departures = map[string][]search.Kind{search.AnyCall: kinds}
		}
		r.Scenarios = append(r.Scenarios, scenario)
	}
	r.Referee = f
	return nil
}

func (f *format1) Rulings() int { return f.rulings }

var silence = &search.Ruling{}

func (f *format1) Rule(w *search.World, event search.Event) (*search.Ruling, error) {
	switch event.Kind {
	case search.Setup:
		return silence, nil
	case search.Started:
		return f.begin(w)
	}
	from := f.moments[w.Moment]
	var fields string
	switch call := event.Call; event.Kind {
	case search.Departed:
		if event.Departure == search.Signal {
			return &search.Ruling{MergeKey: from.state + w.Departures[0].Point}, nil
		}
		return &search.Ruling{MergeKey: cmp.Or(from.mergeKey, from.state)}, nil
	case search.Resting:
		// A format 1 process ends every turn with a call or with its end, so only a forged turn leaves nothing to run.
		return nil, search.ErrForged
	case search.Touching:
		return f.touch(w, from, event)
	case search.Changed:
		fields = `"kind":"disk"`
	case search.Finished:
		fields = `"kind":"finish"`
	case search.Ended:
		end := struct {
			*search.End
			SignalledAt int64 `json:"signalledAt,omitempty"`
		}{event.End, w.Processes[0].SignalledAt}
		fields = `"kind":"ended","value":` + encode(end)
	case search.Called:
		if call.ID != 0 && from.calls == maxCallsOfProcess {
			return &search.Ruling{Said: &search.Words{}, Stop: fmt.Sprintf("it was still going after %d calls", maxCallsOfProcess)}, nil
		}
		fields = fmt.Sprintf(`"kind":"call","call":{"service":%s,"method":%s,"args":%s}`, encode(call.Service), encode(call.Method), call.Args)
	}
	at, err := f.judge(w, from, event, fields)
	if err != nil {
		return nil, err
	}
	return &at.ruling.Ruling, nil
}

// begin has the referee set up a phase, or take note of a restart.
func (f *format1) begin(w *search.World) (*search.Ruling, error) {
	settings, recovering := f.settings[w.Scenario.Index], w.Processes[0].Recovering
	if recovering {
		w.Now += settings.RestartAfterMS
	}
	at, err := f.judge(w, nil, search.Event{Kind: search.Started}, fmt.Sprintf(
		`"kind":"begin","begin":{"scenario":%d,"phase":%d,"number":%d,"recovering":%t,"state":%s,"kills":%s,"broken":%s}`,
		settings.Index, w.Phase, w.Starts, recovering, orNull(w.State), encode(killsOf(w.Departures)), encode(w.Broken())))
	if err != nil {
		return nil, err
	}
	w.Now += at.ruling.Reply.JumpMS
	for _, file := range at.ruling.Files {
		if err := writeFile(w, file.Path, file.Text); err != nil {
			return nil, err
		}
	}
	started := at.ruling.Ruling
	started.Reply = search.Input{Kind: search.StartInput, JSON: encode(map[string]any{
		"input": settings.Inputs[w.Phase], "now": w.Now, "number": w.Starts, "recovering": recovering,
		"patient": settings.Patient, "timeLimitMs": settings.TimeLimitMS, "writeMs": settings.WriteMS, "brief": forDriver(at.ruling),
	})}
	return &started, nil
}

type kill struct {
	Point  string `json:"point"`
	Signal string `json:"signal,omitempty"`
}

func killsOf(departures []search.Departure) []kill {
	kills := []kill{}
	for _, d := range departures {
		if d.Kind == search.Kill || d.Kind == search.Signal {
			kills = append(kills, kill{d.Point, d.Signal})
		}
	}
	return kills
}

// forDriver returns what the referee's hook "brief" has to tell the driver.
func forDriver(r *ruling) json.RawMessage {
	return json.RawMessage(orNull(gjson.GetBytes(r.Reply.Conditions, "brief").Raw))
}

// judge finds the moment that follows an event, and moves the world to it.
func (f *format1) judge(w *search.World, from *moment, event search.Event, fields string) (*moment, error) {
	// Writing the state out is slow, so it is done only where a process may start from it.
	used := len(w.Departures)
	mayDepart := len(w.Scenario.Departures) > 0 && (used == 0 || (used < w.Scenario.Format1.Kills && w.Departures[0].Signal == ""))
	wantState := mayDepart || event.Kind == search.Ended || event.Kind == search.Finished
	key := momentKey{from, fmt.Sprintf(`{%s,"now":%d,"wantState":%t,"wantMergeKey":%t}`, fields, w.Now, wantState, mayDepart), w.Disk.HashWithoutTimes()}
	index, known := f.next[key]
	if !known {
		at := &moment{parent: from, event: key.event, disk: w.Disk}
		if err := f.workOut(at); err != nil {
			return nil, err
		}
		if event.Kind == search.Called && event.Call.ID != 0 {
			at.calls++
		}
		index = len(f.moments)
		f.moments, f.next[key] = append(f.moments, at), index
	}
	at := f.moments[index]
	w.Moment, w.State = index, cmp.Or(at.state, w.State)
	return at, nil
}

// workOut asks the script for a new moment's ruling. If the script has heard other events since that moment's
// parent, it is first told the process's events again from its start.
func (f *format1) workOut(at *moment) error {
	path := []*moment{at}
	for before := at.parent; before != nil && at.parent != f.current; before = before.parent {
		path = append(path, before)
	}
	var text string
	var err error
	for _, step := range slices.Backward(path) {
		w, event := &search.World{Disk: step.disk}, search.Event{Process: -1}
		if text, err = f.process.call("judge", step.event, nil, f.answersAhead(w, event), f.answerAbout(w, event)); err != nil {
			return err
		}
	}
	f.current = at
	f.rulings++
	if at.ruling, at.state, at.mergeKey, err = parseRuling(text); err != nil {
		return err
	}
	if from := at.parent; from != nil {
		at.calls, at.faults, at.faultsAsGiven = from.calls, from.faults, from.faultsAsGiven
	}

	reply := at.ruling.Reply
	fields := []string{`"delayMs":` + strconv.FormatInt(reply.DelayMS, 10), `"jumpMs":` + strconv.FormatInt(reply.JumpMS, 10)}
	if reply.Error != nil {
		fields = append(fields, `"error":`+string(reply.Error))
	} else if reply.Value != nil {
		fields = append(fields, `"value":`+string(reply.Value))
	}
	if reply.Conditions != nil {
		fields = append(fields, `"brief":`+string(forDriver(at.ruling)))
		if given := gjson.GetBytes(reply.Conditions, "faults").Raw; given != at.faultsAsGiven {
			at.faults, at.faultsAsGiven = nil, given
			err = decode(orNull(given), &at.faults)
		}
	}
	at.ruling.Ruling.Reply = search.Input{Kind: search.Format1Reply, JSON: "{" + strings.Join(fields, ",") + "}"}
	at.ruling.SkipMS = reply.JumpMS
	return err
}

// touch makes a disk operation fail, if one of the referee's faults is for it.
func (f *format1) touch(w *search.World, from *moment, event search.Event) (*search.Ruling, error) {
	if len(from.faults) == 0 {
		return silence, nil
	}
	name, exists, changes := w.Disk.Target(event.Process, event.Op)
	method := event.Call.Method
	applies := map[string]bool{"change": changes, "write": method == "write", "read": method == "read", "open": method == "open" && exists && !changes}
	i := slices.IndexFunc(from.faults, func(each fault) bool {
		return applies[each.On] && (each.Times == nil || *each.Times != 0) && bytes.Contains(event.Op.Bytes(), []byte(each.Containing))
	})
	if i < 0 {
		return silence, nil
	}
	chosen := from.faults[i]
	at, err := f.judge(w, from, event, `"kind":"fault","fault":`+strconv.Itoa(i))
	if err != nil {
		return nil, err
	}
	if chosen.Times != nil {
		at.faults = slices.Clone(from.faults)
		at.faults[i].Times = new(*chosen.Times - 1)
	}
	failed, code := at.ruling.Ruling, cmp.Or(chosen.Code, "EIO")
	failed.Reply = search.DiskError(code)
	failed.Said = cmp.Or(failed.Said, &search.Words{Action: chosen.On, Detail: path.Base(name) + " fails with " + code})
	return &failed, nil
}

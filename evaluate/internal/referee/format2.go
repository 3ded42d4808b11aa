package referee

import (
	"encoding/json"
	"fmt"

	"killpoint/evaluate/internal/search"
)

// format2 caches the rulings of a format 2 referee. The script learns of the world only by asking questions, so a
// ruling depends only on the event and on the answers. It is worked out once for all worlds that would answer alike.
type format2 struct {
	*Referee
	// starts holds each process's first input, by scenario, phase and process.
	starts [][][]search.Input
	// known holds the questions and answers of the ruling under way, in turn. It is kept to save allocating.
	known   []string
	rulings int
}

// memory holds an interpreter's rulings from one submission to the next, since most programs meet the same worlds.
type memory struct {
	roots map[eventKey]*memo
	// uses counts the submissions, and bytes is roughly what is held.
	uses, bytes int
}

const maxKeptBytes, bytesOfMemo = 32 << 20, 300

// eventKey is all of an event that the script is told without asking.
type eventKey struct {
	kind          search.EventKind
	service, name string
	args          string
	departure     search.Kind
	form          int
	end           search.End
	sinceSignalMS int64
}

// memo is a node of the cache: either the script's next question, with a child for each answer so far, or its
// ruling, with the state and scratch that it wrote.
type memo struct {
	question       *question
	next           map[string]*memo
	ruling         *search.Ruling
	state, scratch string
	// usedBy is the latest submission whose budget has paid for the ruling. Each pays even for a cached one,
	// so that its search does not depend on what was graded before it.
	usedBy int
}

func (r *Referee) loadFormat2(text string) error {
	var scenarios []struct {
		search.Scenario
		Inputs [][]json.RawMessage
	}
	if err := decode(text, &scenarios); err != nil {
		return err
	}
	if kept := &r.process.memory; kept.roots == nil || kept.bytes > maxKeptBytes {
		*kept = memory{roots: map[eventKey]*memo{}}
	}
	r.process.memory.uses++
	f := &format2{Referee: r}
	for _, scenario := range scenarios {
		phases := make([][]search.Input, len(scenario.Inputs))
		for i, inputs := range scenario.Inputs {
			for _, input := range inputs {
				phases[i] = append(phases[i], search.Input{Kind: search.StartInput, JSON: `{"input":` + string(input) + `}`})
			}
			// A phase that names no processes keeps those of the one before.
			if len(inputs) == 0 {
				phases[i] = phases[i-1]
			}
		}
		r.Scenarios, f.starts = append(r.Scenarios, scenario.Scenario), append(f.starts, phases)
	}
	r.Referee = f
	return nil
}

func (f *format2) Rulings() int { return f.rulings }

func keyOf(w *search.World, event search.Event) eventKey {
	key := eventKey{kind: event.Kind, departure: event.Departure, form: event.Form, sinceSignalMS: -1}
	if call := event.Call; call != nil && event.Kind != search.Departed {
		key.service, key.name, key.args = call.Service, call.Method, call.Args
	}
	if event.End != nil {
		key.end = search.End{How: event.End.How, Detail: event.End.Detail}
		if at := w.Processes[event.Process].SignalledAt; at != 0 {
			key.sinceSignalMS = w.Now - at
		}
	}
	return key
}

func (k eventKey) json() string {
	return fmt.Sprintf(`{"kind":%q,"service":%s,"method":%s,"args":%s,"departure":%q,"form":%d,"end":%s,"sinceSignalMs":%d}`,
		k.kind, encode(k.service), encode(k.name), orNull(k.args), k.departure, k.form, encode(k.end), k.sinceSignalMS)
}

func (f *format2) Rule(w *search.World, event search.Event) (*search.Ruling, error) {
	key, kept := keyOf(w, event), &f.process.memory
	at := kept.roots[key]
	if at == nil {
		at = &memo{}
		kept.roots[key], kept.bytes = at, kept.bytes+bytesOfMemo+len(key.args)
	}
	f.known = f.known[:0]
	follow := func() (string, error) {
		answer, err := f.answer(at.question, w, event)
		f.known = append(f.known, at.question.text, answer)
		next := at.next[answer]
		if next == nil {
			next = &memo{}
			at.next[answer], kept.bytes = next, kept.bytes+bytesOfMemo+len(answer)
		}
		at = next
		return answer, err
	}
	for at.question != nil {
		if _, err := follow(); err != nil {
			return nil, err
		}
	}
	if at.ruling == nil {
		text, err := f.process.call("rule", key.json(), f.known, f.answersAhead(w, event), func(text string) (_ string, err error) {
			if at.question, err = f.parseQuestion(text); err != nil {
				return "", err
			}
			at.next = map[string]*memo{}
			return follow()
		})
		if err != nil {
			return nil, err
		}
		parsed, state, scratch, err := parseRuling(text)
		if err != nil {
			return nil, err
		}
		parsed.DelayMS = parsed.Reply.DelayMS
		at.ruling, at.state, at.scratch = new(parsed.Ruling), state, scratch
		kept.bytes += bytesOfMemo + len(text)
	}
	if at.usedBy != kept.uses {
		at.usedBy, f.rulings = kept.uses, f.rulings+1
	}

	if at.state != "" {
		w.State = at.state
	}
	if at.scratch != "" && event.Process >= 0 {
		w.Processes[event.Process].Scratch = at.scratch
	}
	if event.Kind == search.Started {
		started := *at.ruling
		started.Reply = f.starts[w.Scenario.Index][w.Phase][event.Process]
		return &started, nil
	}
	return at.ruling, nil
}

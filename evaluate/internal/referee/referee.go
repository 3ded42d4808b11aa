package referee

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/dop251/goja"

	"killpoint/evaluate/internal/probe"
)

// Epoch is when every scenario begins, in virtual Unix milliseconds: the start of 2024.
const Epoch = 1_704_067_200_000

// Scenario is one story that the referee puts the program through. killpoint.d.ts explains the fields.
type Scenario struct {
	Index          int
	Name           string
	Checks         []string
	Kills          int
	Signal         string
	RestartAfterMS int64
	TimeLimitMS    int64
	WriteMS        int64
	Patient        bool
	CrashTable     []string
	// Inputs holds what the driver is told in each act.
	Inputs []json.RawMessage
}

// Event is something for the referee to judge.
type Event struct {
	// Kind is begin, call, note, disk, fault, signal, ended or finish.
	Kind  string          `json:"kind"`
	Now   int64           `json:"now"`
	Begin *Beginning      `json:"begin,omitempty"`
	Call  *probe.Call     `json:"call,omitempty"`
	Name  string          `json:"name,omitempty"`
	Value json.RawMessage `json:"value,omitempty"`
	// WantState asks for the referee's state after the event.
	WantState bool `json:"wantState,omitempty"`
	// WantEssence asks for the part of it that tells one kill's leavings from another's.
	WantEssence bool `json:"wantEssence,omitempty"`
}

// Beginning puts the referee where a life starts.
type Beginning struct {
	Scenario   int             `json:"scenario"`
	Act        int             `json:"act"`
	Life       int             `json:"life"`
	Recovering bool            `json:"recovering"`
	State      json.RawMessage `json:"state,omitempty"`
	Kills      []Interruption  `json:"kills"`
	Broken     []string        `json:"broken"`
}

// Interruption is a kill or a signal, as the referee is told of it.
type Interruption struct {
	Point  string `json:"point"`
	Signal string `json:"signal,omitempty"`
}

// Ruling is what the referee made of an event.
type Ruling struct {
	Reply probe.Reply
	// Unknown is set when the program called a service that the referee does not offer.
	Unknown bool
	// Said replaces the event's line in the timeline. With an empty action there is no line.
	Said     *struct{ Action, Detail string }
	Breaches []Breach
	Findings []Finding
	// Before and After name the kill points around a call.
	Before, After []string
	Files         []struct{ Path, Text string }
	// State and Essence are JSON.
	State, Essence string `json:"-"`
	Counts         map[string]int
}

// Breach is a criterion that lost points.
type Breach struct {
	Criterion string
	Summary   string
	Score     int
	// Weight ranks breaches of one criterion: the heaviest is the one that is shown.
	Weight int
	// History is the index of the history that shows a breach found in the review.
	History *int
}

// Finding is a named mistake.
type Finding struct{ ID, Summary string }

// Referee judges the histories of one submission. It is not safe for concurrent use.
type Referee struct {
	Scenarios []Scenario

	runtime *runtime
	judge   goja.Callable
	review  goja.Callable
	data    probe.Folder
}

// Use loads the referee afresh, so that no submission sees what another left in it, and hands it to work.
// If it returns an error, work may still be running.
func (s *Script) Use(ctx context.Context, work func(*Referee) error) error {
	r := &Referee{runtime: newRuntime(ctx, s)}
	return r.runtime.guard.supervise(func() error {
		if err := r.load(); err != nil {
			return err
		}
		return work(r)
	})
}

func (r *Referee) load() error {
	r.runtime.offer("readFile", func(name string) any {
		if content, ok := r.data.File(name); ok {
			return string(content)
		}
		return nil
	})
	load, _ := goja.AssertFunction(r.runtime.vm.ToValue(func() goja.Value {
		session := r.runtime.require(kitPrefix, "session.js").(*goja.Object)
		r.judge, _ = goja.AssertFunction(session.Get("judge"))
		r.review, _ = goja.AssertFunction(session.Get("review"))
		return session.Get("scenarios")
	}))
	_, err := r.ask(load, nil, &r.Scenarios)
	return err
}

// Judge shows the referee an event, with the data folder as it then stood.
func (r *Referee) Judge(event Event, data probe.Folder) (Ruling, error) {
	r.data = data
	var ruling Ruling
	rest, err := r.ask(r.judge, event, &ruling)
	ruling.State, ruling.Essence, _ = strings.Cut(rest, "\n")
	ruling.Essence = cmp.Or(ruling.Essence, ruling.State)
	return ruling, err
}

// ask calls a function whose answer is a line of JSON. It returns any further lines.
func (r *Referee) ask(function goja.Callable, request, answer any) (string, error) {
	text, err := json.Marshal(request)
	if err != nil {
		return "", err
	}
	result, err := r.runtime.call(function, r.runtime.parseJSON(text))
	if err != nil {
		return "", err
	}
	first, rest, _ := strings.Cut(result, "\n")
	var mistyped *json.UnmarshalTypeError
	if err := json.Unmarshal([]byte(first), answer); errors.As(err, &mistyped) {
		return "", &Error{fmt.Sprintf("referee.js: %s cannot be the %s; killpoint.d.ts gives its type, and numbers must be whole", mistyped.Field, mistyped.Value)}
	} else if err != nil {
		return "", &Error{"referee.js: its answer cannot be read: " + err.Error()}
	}
	return rest, nil
}

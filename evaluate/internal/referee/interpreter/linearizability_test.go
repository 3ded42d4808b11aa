package interpreter

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/dop251/goja"
)

// The object is a number from 0 to 3. An operation adds to it, unless that would leave the range, and returns what it was.
const counterScript = `(function ({ linearizability }) {
  const judge = linearizability({
    step: (value, add) => ({ value: value + add < 0 || value + add > 3 ? value : value + add, result: value }),
    inert: (value, add) => add === 0,
  });
  return (events) => {
    let possible = judge.begin(0);
    const firstWrong = JSON.parse(events).findIndex(({ Method, ID, Number }) => {
      possible = JSON.parse(JSON.stringify(possible));
      return judge[Method](possible, ID, Number);
    });
    return JSON.stringify({ firstWrong, possible });
  };
})`

func added(value, add int) int {
	if value+add < 0 || value+add > 3 {
		return value
	}
	return value + add
}

// event is a call with what it adds, a return with its result, or an abandonment.
type event struct {
	Method, ID string
	Number     int
}

type judgement struct {
	FirstWrong int
	Possible   json.RawMessage
}

func counterJudge(t *testing.T) func(...event) judgement {
	r := newRuntime(&script{compiled: map[string]*goja.Program{}}, Start{Format: 2})
	function := func(value goja.Value, err error) goja.Callable {
		if err != nil {
			t.Fatal(err)
		}
		callable, _ := goja.AssertFunction(value)
		return callable
	}
	judge := function(function(r.vm.RunString(counterScript))(nil, r.require("referee.js", "killpoint")))
	return func(events ...event) (got judgement) {
		given, _ := json.Marshal(events)
		text, err := r.call(judge, r.vm.ToValue(string(given)))
		if err == nil {
			err = json.Unmarshal([]byte(text), &got)
		}
		if err != nil {
			t.Fatal(err)
		}
		return got
	}
}

// randomHistory has three callers use a real counter. Some give up, perhaps with the effect still to come, and a few results are made up.
func randomHistory(random *rand.Rand) (events []event) {
	var callers [3]*event
	var waiting []*event
	value := 0
	for i := range 30 {
		caller := &callers[random.IntN(len(callers))]
		switch op := *caller; {
		case len(waiting) > 0 && random.IntN(3) == 0:
			next := random.IntN(len(waiting))
			value, waiting[next].Number = added(value, waiting[next].Number), value
			waiting = slices.Delete(waiting, next, next+1)
		case op == nil:
			*caller = &event{"call", strconv.Itoa(i), random.IntN(5) - 2}
			events, waiting = append(events, **caller), append(waiting, *caller)
		case random.IntN(10) == 0:
			events, *caller = append(events, event{Method: "abandon", ID: op.ID}), nil
		case !slices.Contains(waiting, op):
			if random.IntN(4) == 0 {
				op.Number = random.IntN(4)
			}
			events, *caller = append(events, event{"returned", op.ID, op.Number}), nil
		}
	}
	return events
}

// porcupineAccepts lets an operation with no return end after all others, with any result.
func porcupineAccepts(events []event) bool {
	var operations []porcupine.Operation
	index := map[string]int{}
	for at, e := range events {
		switch e.Method {
		case "call":
			index[e.ID] = len(operations)
			operations = append(operations, porcupine.Operation{Input: e.Number, Call: int64(at), Return: math.MaxInt32})
		case "returned":
			operations[index[e.ID]].Output, operations[index[e.ID]].Return = e.Number, int64(at)
		}
	}
	return porcupine.CheckOperations(porcupine.Model{
		Init: func() any { return 0 },
		Step: func(value, add, result any) (bool, any) {
			return result == nil || result == value, added(value.(int), add.(int))
		},
	}, operations)
}

func TestLinearizabilityBreaksAtTheSameReturnAsInPorcupine(t *testing.T) {
	const histories = 100
	judge, broken := counterJudge(t), 0
	for seed := range uint64(histories) {
		events, want := randomHistory(rand.New(rand.NewPCG(seed, 0))), -1
		for i := range events {
			if !porcupineAccepts(events[:i+1]) {
				want, broken = i, broken+1
				break
			}
		}
		if got := judge(events...).FirstWrong; got != want {
			t.Errorf("seed %d: it breaks at %d, and in Porcupine at %d: %v", seed, got, want, events)
		}
	}
	if broken < histories/5 || broken > histories*4/5 {
		t.Errorf("%d of %d histories are broken, which tests one side too little", broken, histories)
	}
}

func TestHistoriesThatLeaveTheSamePossibleAreEqual(t *testing.T) {
	judge := counterJudge(t)
	want := judge(event{"call", "a", 2}, event{"returned", "a", 0})
	for name, events := range map[string][]event{
		"two that overlap":      {{"call", "b", 1}, {"call", "a", 1}, {"returned", "b", 1}, {"returned", "a", 0}},
		"an abandoned read":     {{"call", "a", 2}, {"call", "b", 0}, {"abandon", "b", 0}, {"returned", "a", 0}},
		"an abandoned one seen": {{"call", "a", 2}, {"abandon", "a", 0}, {"call", "b", 0}, {"returned", "b", 2}},
	} {
		if got := judge(events...); string(got.Possible) != string(want.Possible) {
			t.Errorf("%s: got %s, want %s", name, got.Possible, want.Possible)
		}
	}
}

package search

import (
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"killpoint/evaluate/internal/stores"
)

// toy is a process of a small Go program, with blocking calls.
type toy struct {
	next  func() (*Turn, bool)
	stop  func()
	yield func(*Turn) bool
	input BatchInput
	pid   int
	// requests and read belong to the turn under way.
	requests []*Request
	read     Reads
	// terminated is set by a signal.
	terminated bool
}

type program func(*toy)

type killed struct{}

func (program) Capacity() int        { return 2 }
func (program) Size(input Input) int { return len(input.JSON) }

func (run program) Launch() (Process, error) {
	p := &toy{}
	p.next, p.stop = iter.Pull(func(yield func(*Turn) bool) {
		defer func() {
			if cause := recover(); cause != nil && cause != (killed{}) {
				panic(cause)
			}
		}()
		p.yield = yield
		run(p)
		yield(p.endTurn(&End{How: "finished", Progress: "loaded"}))
	})
	return p, nil
}

func (p *toy) Step(batch *Batch) (taken int, last *Turn, err error) {
	p.pid = batch.PID
	for _, p.input = range batch.Inputs {
		last, _ = p.next()
		if taken++; taken == len(batch.Inputs) || last.Text != p.input.Expected.Text {
			break
		}
	}
	return taken, last, nil
}

func (p *toy) Kill() error {
	p.stop()
	return nil
}

func (p *toy) endTurn(end *End) *Turn {
	written, _ := json.Marshal([]any{p.requests, p.read, end})
	turn, err := NewTurn(string(written), p.requests, p.read, end)
	if err != nil {
		panic(err)
	}
	p.requests, p.read = nil, 0
	return turn
}

func (p *toy) await(request Request) {
	request.ID = 1
	p.requests = append(p.requests, &request)
	for p.yield(p.endTurn(nil)) {
		if p.input.Kind != SignalInput {
			return
		}
		p.terminated, p.requests = true, []*Request{{Service: machineService, Method: "handled"}}
	}
	panic(killed{})
}

// call gives the reply as JSON, and false if the call rejected.
func (p *toy) call(name string, args ...any) (string, bool) {
	service, method, _ := strings.Cut(name, ".")
	text, _ := json.Marshal(append([]any{}, args...))
	p.await(Request{Service: service, Method: method, Args: string(text)})
	return p.input.JSON, p.input.Kind != ErrorReply
}

func (p *toy) get(key string) (value int) {
	text, _ := p.call("db.get", key)
	_ = json.Unmarshal([]byte(text), &value)
	return value
}

func (p *toy) put(key string, value int) bool {
	_, ok := p.call("db.put", key, value)
	return ok
}

func (p *toy) sleep(ms int) { p.await(Request{Sleep: new(int64(ms))}) }

func (p *toy) now() int64 {
	p.read |= ReadClock
	return p.input.Now - Epoch
}

func (p *toy) id() int {
	p.read |= ReadIdentity
	return p.pid - firstPID
}

// write appends a line to the log, and says whether that worked.
func (p *toy) write(sync bool) bool {
	p.call("$disk.open", 3, "/tmp/log", "wca", 0o644)
	_, ok := p.call("$disk.write", 3, []byte("line\n"), nil)
	if sync {
		p.call("$disk.sync", 3)
		p.call("$disk.open", 4, "/tmp", "r", 0)
		p.call("$disk.sync", 4)
	}
	return ok
}

// judge serves a table of numbers as "db". Each of its rules returns a breach's criterion, or "".
type judge struct {
	always, atEnd func(view) string
	ended         func(*World, Event) string
}

type view struct{ *World }

func (v view) get(key string) int {
	_, text, _ := v.Stores.Apply(&stores.Op{Kind: "table", Method: "get", Key: key}, v.Now)
	var row struct{ Value int }
	_ = json.Unmarshal([]byte(text), &row)
	return row.Value
}

func (v view) log() string {
	content, _ := v.Disk.File("log")
	return string(content)
}

func (judge) Rulings() int { return 0 }

func (j judge) Rule(w *World, event Event) (ruling *Ruling, err error) {
	ruling = &Ruling{Counts: map[string]int{"calls": 0}}
	var broken string
	switch {
	case event.Kind == Called && event.Call.Service == "db":
		ruling.Tally = []string{"calls"}
		var args []json.RawMessage
		_ = json.Unmarshal([]byte(event.Call.Args), &args)
		key := strings.Trim(string(args[0]), `"`)
		if event.Call.Method == "get" {
			ruling.Reply = Input{Kind: ValueReply, JSON: fmt.Sprint(view{w}.get(key))}
		} else {
			w.Stores, _, err = w.Stores.Apply(&stores.Op{Kind: "table", Method: "put", Key: key, Value: args[1]}, w.Now)
		}
	case event.Kind == Lost:
		ruling.Reply = Input{Kind: ErrorReply, JSON: `{"code":"ECONNRESET"}`}
	case event.Kind == Changed && j.always != nil:
		broken = j.always(view{w})
	case event.Kind == Finished && j.atEnd != nil:
		broken = j.atEnd(view{w})
	case event.Kind == Ended && j.ended != nil:
		broken = j.ended(w, event)
	}
	if broken != "" {
		ruling.Breaches = []Breach{{Criterion: broken, Summary: broken}}
	}
	return ruling, err
}

func unless(holds bool) string {
	if holds {
		return ""
	}
	return "rule"
}

type allowed = map[string][]Kind

func scenarioOf(processes int, departures allowed, streaks ...Kind) Scenario {
	const day = 86_400_000
	return Scenario{
		Name: "toy", Phases: []Phase{{Processes: []string{"A", "B", "C"}[:processes]}}, Departures: departures, Streaks: streaks,
		Signal: "SIGTERM", HoldMS: day, GraceMS: 10_000, LateMS: maxWaitMS, PatienceMS: 400 * day,
	}
}

func mustSearch(t testing.TB, scenario Scenario, referee judge, run program, options Options) *Result {
	t.Helper()
	result, err := Search(t.Context(), []Scenario{scenario}, referee, run, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func firstBreach(result *Result) *History {
	if i := slices.IndexFunc(result.Histories, func(h *History) bool { return len(h.Breaches) > 0 }); i >= 0 {
		return result.Histories[i]
	}
	return nil
}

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

// toy is a process of a small Go program that speaks the protocol, with blocking calls.
type toy struct {
	next  func() (string, bool)
	stop  func()
	yield func(string) bool
	input toyInput
	pid   int
	read  []string
	// terminated is set by a signal.
	terminated bool
	told       string
}

type toyInput struct {
	Now           int64
	Value         json.RawMessage
	Error         *struct{ Code string }
	Signal, After string
}

type program func(*toy)

type killed struct{}

func (program) Capacity() int { return 2 }

func (run program) Launch() (Process, error) {
	p := &toy{}
	p.next, p.stop = iter.Pull(func(yield func(string) bool) {
		defer func() {
			if cause := recover(); cause != nil && cause != (killed{}) {
				panic(cause)
			}
		}()
		p.yield = yield
		run(p)
		yield(p.turn("", `,"end":{"how":"finished","progress":"loaded"}`))
	})
	return p, nil
}

func (p *toy) Step(message []byte, _ int) ([]byte, error) {
	var batch struct {
		PID    int
		Inputs []toyInput
	}
	if err := json.Unmarshal(message, &batch); err != nil {
		return nil, err
	}
	var turns []string
	for _, p.input = range batch.Inputs {
		if p.input.After != "" && p.input.After != turns[len(turns)-1] {
			break
		}
		p.pid = batch.PID
		turn, running := p.next()
		if !running {
			break
		}
		turns = append(turns, turn)
	}
	return []byte("[" + strings.Join(turns, ",") + "]"), nil
}

func (p *toy) Kill() error {
	p.stop()
	return nil
}

func (p *toy) turn(request, end string) string {
	read, _ := json.Marshal(p.read)
	requests := strings.TrimSuffix(p.told+request, ",")
	p.read, p.told = nil, ""
	return fmt.Sprintf(`{"requests":[%s],"read":%s%s}`, requests, read, end)
}

func (p *toy) await(fields string) {
	for request := `{"id":1,` + fields + `}`; ; request = "" {
		if !p.yield(p.turn(request, "")) {
			panic(killed{})
		}
		if p.input.Signal == "" {
			return
		}
		p.terminated, p.told = true, `{"service":"$machine","method":"handled"},`
	}
}

// call gives the reply as JSON, and false if the call rejected.
func (p *toy) call(name string, args ...any) (string, bool) {
	service, method, _ := strings.Cut(name, ".")
	text, _ := json.Marshal(append([]any{}, args...))
	p.await(fmt.Sprintf(`"service":%q,"method":%q,"args":%s`, service, method, text))
	return string(p.input.Value), p.input.Error == nil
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

func (p *toy) sleep(ms int) { p.await(fmt.Sprintf(`"sleep":%d`, ms)) }

func (p *toy) now() int64 {
	p.read = append(p.read, "clock")
	return p.input.Now - Epoch
}

func (p *toy) id() int {
	p.read = append(p.read, "identity")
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

func (v view) file(name string) string {
	content, _ := v.Disk.File(name)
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
			ruling.Reply = fmt.Sprintf(`"value":%d`, view{w}.get(key))
		} else {
			w.Stores, _, err = w.Stores.Apply(&stores.Op{Kind: "table", Method: "put", Key: key, Value: args[1]}, w.Now)
		}
	case event.Kind == Lost:
		ruling.Reply = `"error":{"code":"ECONNRESET"}`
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

package search

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"killpoint/evaluate/internal/disk"

	"killpoint/internal/text"
)

// The services that the engine serves itself. docs/protocol.md describes them.
const (
	diskService    = "$disk"
	machineService = "$machine"
	// NoteService takes what a driver tells the referee.
	NoteService = "$note"
)

// maxWaitMS keeps a wait that the candidate chose from overflowing the clock.
const maxWaitMS = 1 << 44

// Launcher starts processes of the program.
type Launcher interface {
	Launch() (Process, error)
	// Capacity is how many may be alive at once.
	Capacity() int
}

// Process is a running program that speaks the protocol.
type Process interface {
	// Step sends one message, and returns the process's answer: a JSON array with a turn for each input.
	Step(message []byte, inputs int) ([]byte, error)
	Kill() error
}

// Halt says that the program broke a limit or a rule of the container, which ends its grading.
type Halt struct{ Cause string }

func (h *Halt) Error() string { return "the program " + h.Cause }

// Unrepeatable says that the program did something else when it was given the same inputs again.
type Unrepeatable struct{ Why string }

func (u *Unrepeatable) Error() string { return u.Why }

// ErrSpent ends a search that has used up its budget. A Process may return it too.
var ErrSpent = errors.New("the search's budget is spent")

var errNonsense = &Halt{Cause: "wrote to its channel to the harness"}

// Request is one thing that a process asks for: a call, a timer, or the end of a timer.
type Request struct {
	// ID names the request in its reply. A call with none gets no reply.
	ID      int
	Service string
	Method  string
	// Args is a JSON array.
	Args rawText
	// Blocks means that the process takes no other reply until it has this one.
	Blocks bool
	// Sleep makes the request a timer. Slack says how late it may fire, in place of the scenario's LateMS.
	Sleep, Slack *int64
	Cancel       int
	// At is the time by the clock of a process that keeps its own.
	At int64

	// name is what a scenario's departures call this request, such as "queue.receive" or "disk.write".
	name string
	// arguments are Args as a timeline shows them.
	arguments   string
	op          *disk.Op
	hash, shape uint64
}

// rawText is JSON on one line, with no tab.
type rawText string

func (r *rawText) UnmarshalJSON(text []byte) error {
	var compact bytes.Buffer
	err := json.Compact(&compact, text)
	*r = rawText(compact.String())
	return err
}

// End is how a process ended.
type End struct {
	How    string `json:"how"`
	Detail string `json:"detail"`
	// Progress is "driver" until the driver begins to load the program, then "loading", then "loaded".
	Progress string `json:"-"`
	At       int64  `json:"-"`
}

// turn is all that a process does between two inputs.
type turn struct {
	// text is the turn as it came, and quoted is that as a JSON string.
	text, quoted string
	requests     []*Request
	read         reads
	end          *End
}

// reads says which of its surroundings a process looked at in a turn.
type reads uint8

const (
	readClock reads = 1 << iota
	readIdentity
	readUptime
)

var readNames = map[string]reads{"clock": readClock, "identity": readIdentity, "uptime": readUptime}

func parseTurn(line string) (*turn, error) {
	var wire struct {
		Requests []*Request
		Read     []string
		End      *struct {
			How, Detail, Progress string
			At                    int64
		}
	}
	if json.Unmarshal([]byte(line), &wire) != nil {
		return nil, errNonsense
	}
	t := &turn{text: line, requests: wire.Requests}
	if end := wire.End; end != nil {
		switch end.How {
		case "halted":
			return nil, &Halt{Cause: text.Clip(end.Detail, maxTextRunes)}
		case "unshareable":
			return nil, &Unrepeatable{Why: text.Clip(end.Detail, maxTextRunes)}
		}
		t.end = &End{How: text.Clip(end.How, maxPointRunes), Detail: text.Clip(end.Detail, 2*maxTextRunes), Progress: end.Progress, At: end.At}
	}
	for _, name := range wire.Read {
		t.read |= readNames[name]
	}
	for _, request := range t.requests {
		if request == nil || request.prepare() != nil {
			return nil, errNonsense
		}
	}
	return t, nil
}

// differs names the first request in which a turn and its replay part.
func differs(first *turn, replayed string) error {
	then, err := parseTurn(replayed)
	if err != nil {
		return err
	}
	i := 0
	for i < min(len(first.requests), len(then.requests)) && first.requests[i].hash == then.requests[i].hash {
		i++
	}
	return &Unrepeatable{fmt.Sprintf("it behaves otherwise when given the same replies again: first it %s, then it %s", first.doesAt(i), then.doesAt(i))}
}

func (t *turn) doesAt(i int) string {
	switch {
	case i >= len(t.requests) && t.end != nil:
		return "ends"
	case i >= len(t.requests):
		return "waits"
	case t.requests[i].Sleep != nil:
		return "sleeps for " + t.requests[i].Method + " ms"
	case t.requests[i].Cancel != 0:
		return "cancels a timer"
	}
	call := t.requests[i]
	return "calls " + text.Clip(joinWords(strings.TrimPrefix(call.Service, "$")+"."+call.Method, call.arguments), maxTextRunes)
}

func (r *Request) prepare() (err error) {
	if r.ID < 0 || r.At > Epoch+maxWaitMS<<8 || (r.ID == 0 && (r.Blocks || r.Sleep != nil)) {
		return errNonsense
	}
	for _, ms := range []*int64{r.Sleep, r.Slack} {
		if ms != nil {
			*ms = min(max(*ms, 0), maxWaitMS)
		}
	}
	if r.Sleep != nil {
		r.Method = strconv.FormatInt(*r.Sleep, 10) // for its hash
	}
	if len(r.Args) == 0 {
		r.Args = "[]"
	} else if r.Args[0] != '[' {
		return errNonsense
	}
	if r.name = r.Service + "." + r.Method; r.Service == diskLane {
		r.name = "" // it must not get the modelled disk's departures
	}
	r.hash = maphash.String(hashSeed, r.Service+"."+r.Method+string(r.Args))
	if r.Service == diskService {
		if r.op, err = disk.Parse(r.Method, json.RawMessage(r.Args)); err != nil {
			return err
		}
		r.name = diskLane + "." + r.op.Class()
		r.shape = maphash.String(hashSeed, r.Method)
		return nil
	}
	r.shape = maphash.String(hashSeed, r.name+wordsIn(string(r.Args)))
	for _, arg := range gjson.Parse(string(r.Args)).Array() {
		shown := strings.Trim(arg.Raw, `"`)
		if arg.Get("$bytes").Exists() {
			shown = "(bytes)"
		}
		r.arguments = text.Clip(joinWords(r.arguments, shown), maxTextRunes)
	}
	return nil
}

// wordsIn keeps the strings of some JSON that have no digit. That leaves out ids, times and tokens,
// so that a call is known when it comes round again.
func wordsIn(args string) string {
	var words strings.Builder
	for i, part := range strings.Split(args, `"`) {
		if i%2 == 1 && !strings.ContainsAny(part, "0123456789") {
			fmt.Fprint(&words, " ", part)
		}
	}
	return words.String()
}

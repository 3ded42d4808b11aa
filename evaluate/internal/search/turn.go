package search

import (
	"encoding/json"
	"fmt"
	"hash/maphash"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"killpoint/evaluate/internal/disk"
	"killpoint/internal/text"
)

// The services that the search serves itself: the modelled disk, and questions about other processes.
const (
	diskService    = "$disk"
	machineService = "$machine"
	// noteService takes what a driver tells the referee.
	noteService = "$note"
)

// maxWaitMS keeps a wait that the candidate chose from overflowing the clock.
const maxWaitMS = 1 << 44

// Request is one thing that a process asks for: a call, a timer, or the end of a timer.
type Request struct {
	// ID names the request in its reply. A call with none gets no reply.
	ID      int
	Service string
	Method  string
	// Args is a JSON array on one line, with no tab.
	Args string
	// Blocks means that the process takes no other reply until it has this one.
	Blocks bool
	// Sleep makes the request a timer. Slack says how late it may fire, in place of the scenario's LateMS.
	Sleep, Slack *int64
	// Cancel is the id of a timer to end.
	Cancel int
	// At is when the request was made, in format 1, where a process keeps its own clock.
	At int64

	// name is what a scenario's departures call this request, such as "queue.receive" or "disk.write".
	name string
	// arguments are Args as a timeline shows them.
	arguments string
	// op is set for a file operation.
	op *disk.Op
	// hash is equal for equal requests. shape is also equal for those that differ only in ids, times and tokens.
	hash, shape uint64
}

// End is how a process ended.
type End struct {
	How    string `json:"how"`
	Detail string `json:"detail"`
	// Progress is "driver" until the driver begins to load the program, then "loading", then "loaded".
	Progress string `json:"-"`
	// At is when it ended, in format 1, where a process keeps its own clock.
	At int64 `json:"-"`
}

// Turn is all that a process does between two inputs. It never changes.
type Turn struct {
	// Text is the turn as the process wrote it, which is how turns are compared.
	Text     string
	requests []*Request
	read     Reads
	end      *End
}

// Reads says what a process looked at in a turn, besides its input.
type Reads uint8

// ReadIdentity is for the pid or the boot id.
const (
	ReadClock Reads = 1 << iota
	ReadIdentity
	ReadUptime
)

// NewTurn checks what an untrusted process says that it did. end is nil while the process goes on.
// The error is a *Halt or an *Unrepeatable.
func NewTurn(written string, requests []*Request, read Reads, end *End) (*Turn, error) {
	t := &Turn{Text: written, requests: requests, read: read}
	if end != nil {
		switch end.How {
		case "halted":
			return nil, &Halt{Cause: text.Clip(end.Detail, maxTextRunes)}
		case "unshareable":
			return nil, &Unrepeatable{Why: text.Clip(end.Detail, maxTextRunes)}
		}
		t.end = &End{How: text.Clip(end.How, maxPointRunes), Detail: text.Clip(end.Detail, 2*maxTextRunes), Progress: end.Progress, At: end.At}
	}
	for _, request := range requests {
		if request == nil || request.prepare() != nil {
			return nil, ErrForged
		}
	}
	return t, nil
}

// differs names the first request in which a turn and its replay disagree.
func differs(first, then *Turn) error {
	i := 0
	for i < min(len(first.requests), len(then.requests)) && first.requests[i].hash == then.requests[i].hash {
		i++
	}
	return &Unrepeatable{fmt.Sprintf("it behaves otherwise when given the same replies again: first it %s, then it %s", first.doesAt(i), then.doesAt(i))}
}

func (t *Turn) doesAt(i int) string {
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

// prepare checks a request, and fills in its unexported fields.
func (r *Request) prepare() (err error) {
	if r.ID < 0 || r.At > Epoch+maxWaitMS<<8 || (r.ID == 0 && (r.Blocks || r.Sleep != nil)) {
		return ErrForged
	}
	for _, ms := range []*int64{r.Sleep, r.Slack} {
		if ms != nil {
			*ms = min(max(*ms, 0), maxWaitMS)
		}
	}
	if r.Sleep != nil {
		r.Method = strconv.FormatInt(*r.Sleep, 10) // so that timers of different lengths hash differently
	}
	if len(r.Args) == 0 {
		r.Args = "[]"
	} else if r.Args[0] != '[' {
		return ErrForged
	}
	if r.name = r.Service + "." + r.Method; r.Service == diskLane {
		r.name = "" // A service that is only called "disk" must not get the modelled disk's departures.
	}
	r.hash = maphash.String(hashSeed, r.Service+"."+r.Method+r.Args)
	if r.Service == diskService {
		if r.op, err = disk.Parse(r.Method, json.RawMessage(r.Args)); err != nil {
			return err
		}
		r.name = diskLane + "." + r.op.Class()
		r.shape = maphash.String(hashSeed, r.Method)
		return nil
	}
	r.shape = maphash.String(hashSeed, r.name+wordsIn(r.Args))
	for _, arg := range gjson.Parse(r.Args).Array() {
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

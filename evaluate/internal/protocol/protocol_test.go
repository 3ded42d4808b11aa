package protocol

import (
	"errors"
	"strings"
	"testing"

	"killpoint/evaluate/internal/search"
)

// canned is a launcher whose processes answer every message by one function.
type canned struct {
	*Codec
	answer func(message string, inputs int) string
}

func newCanned(answer func(message string, inputs int) string) canned {
	return canned{NewCodec(2, "src/worker.js", 1), answer}
}

func (c canned) Launch() (search.Process, error) { return c, nil }
func (canned) Capacity() int                     { return 1 }
func (canned) Kill() error                       { return nil }

func (c canned) Step(batch *search.Batch) (int, *search.Turn, error) {
	return c.RoundTrip(batch, func(message []byte, inputs int) ([]byte, error) {
		return []byte(c.answer(string(message), inputs)), nil
	})
}

func TestEachKindOfInputIsWritten(t *testing.T) {
	for want, input := range map[string]search.Input{
		`"start":{"format":2,"main":"src/worker.js","input":{}}`: {Kind: search.StartInput, JSON: `{"input":{}}`},
		`"id":1`:                       {ID: 1},
		`"id":1,"value":8`:             {ID: 1, Kind: search.ValueReply, JSON: "8"},
		`"id":1,"error":{"code":"E"}`:  {ID: 1, Kind: search.ErrorReply, JSON: `{"code":"E"}`},
		`"id":1,"delayMs":5,"value":8`: {ID: 1, Kind: search.Format1Reply, JSON: `{"delayMs":5,"value":8}`},
		`"timers":[2,1]`:               {Kind: search.TimersInput, JSON: "[2,1]"},
		`"signal":"SIGTERM"`:           {Kind: search.SignalInput, JSON: `"SIGTERM"`},
	} {
		want = `{"pid":40001,"boot":2,"seed":1,"startedAt":3,"inputs":[{"now":4,` + want + `}]}`
		batch := &search.Batch{PID: 40001, Boot: 2, StartedAt: 3, Inputs: []search.BatchInput{{Input: input, Now: 4}}}
		_, _, err := newCanned(func(got string, _ int) string {
			if got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
			return "[{}]"
		}).Step(batch)
		if err != nil {
			t.Error(err)
		}
	}
}

func TestAnAnswerIsReadUpToItsFirstUnexpectedTurn(t *testing.T) {
	const replayed, guessed, other = `{"read":["clock"]}`, `{"read":["uptime"]}`, `{}`
	batch := &search.Batch{Replayed: 1, Inputs: []search.BatchInput{{Expected: &search.Turn{Text: replayed}}, {Expected: &search.Turn{Text: guessed}}, {}}}
	for name, test := range map[string]struct {
		turns []string
		taken int
	}{
		"all as expected":           {[]string{replayed, guessed, other}, 3},
		"a wrong guess":             {[]string{replayed, other}, 2},
		"a replay that differs":     {[]string{other, guessed, guessed}, 1},
		"turns after a wrong guess": {[]string{replayed, other, other}, 0},
	} {
		taken, last, err := newCanned(func(message string, _ int) string {
			if !strings.HasSuffix(message, `[{"now":0},{"now":0},{"now":0,"after":"{\"read\":[\"uptime\"]}"}]}`) {
				t.Errorf("only a guess is sent along, but the message is %s", message)
			}
			return "[" + strings.Join(test.turns, ",") + "]"
		}).Step(batch)
		if taken != test.taken || errors.Is(err, search.ErrForged) != (test.taken == 0) || (err == nil && last.Text != other) {
			t.Errorf("%s: took %d, up to %+v: %v", name, taken, last, err)
		}
	}
}

// lenient is a referee that lets everything pass.
type lenient struct{}

func (lenient) Rulings() int { return 0 }

func (lenient) Rule(*search.World, search.Event) (*search.Ruling, error) {
	return &search.Ruling{}, nil
}

// No turn may crash the search or keep it from ending.
func FuzzTurn(f *testing.F) {
	for _, turn := range []string{
		`{"requests":[{"id":1,"sleep":5},{"cancel":1},{"id":1,"service":"$disk","method":"write","args":[3,"eHl6",null],"blocks":true}]}`,
		`{"requests":[{"service":"$machine","method":"handled"},{"id":2,"service":"disk","method":"write"}],"read":["clock"]}`,
		`{"requests":[{"id":1,"sleep":-1,"slack":9e18}],"end":{"how":"exited","progress":"loaded"}}`,
		`{"requests":[null]}`,
	} {
		f.Add(turn)
	}
	const day = 86_400_000
	scenario := search.Scenario{
		Phases: []search.Phase{{Processes: []string{"A", "B"}}},
		Departures: map[string][]search.Kind{
			search.AnyCall: {search.Kill, search.Signal, search.PowerCut},
			"disk.write":   {search.TornWrite, search.DiskFault, search.LongHold},
		},
		Streaks: []search.Kind{search.Kill, search.DiskFault},
		Signal:  "SIGTERM", HoldMS: day, GraceMS: 10_000, LateMS: 1 << 44, PatienceMS: 400 * day,
	}
	f.Fuzz(func(t *testing.T, turn string) {
		launcher := newCanned(func(_ string, inputs int) string { return "[" + strings.Repeat(turn+",", inputs-1) + turn + "]" })
		result, err := search.Search(t.Context(), []search.Scenario{scenario}, lenient{}, launcher, search.Options{Depth: 2, Budget: 100_000})
		if err == nil && len(result.Histories) == 0 {
			t.Error("no error and no history")
		}
	})
}

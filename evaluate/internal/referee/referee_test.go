package referee

import (
	"context"
	"errors"
	"regexp"
	"testing"

	"killpoint/evaluate/internal/search"
)

// soundReferees holds the first line of a referee, by packet format.
var soundReferees = map[int]string{
	1: "Object.assign(exports, { initialState: () => ({}), services: { bank: { pay() {} } }, scenarios: [{ name: 'one', checks: [] }] });\n",
	2: "Object.assign(exports, { departures: {}, services: { bank: { pay() {} } }, scenarios: [{ name: 'one', checks: [], processes: { worker: {} } }] });\n",
}

// payer is a program that calls bank.pay once, and ends.
type payer struct{}

func (payer) Launch() (search.Process, error) { return payer{}, nil }
func (payer) Capacity() int                   { return 1 }
func (payer) Size(search.Input) int           { return 0 }
func (payer) Kill() error                     { return nil }

func (payer) Step(batch *search.Batch) (int, *search.Turn, error) {
	turn, err := search.NewTurn("ends", nil, 0, &search.End{How: "finished", Progress: "loaded"})
	if batch.Inputs[0].Kind == search.StartInput {
		turn, err = search.NewTurn("pays", []*search.Request{{ID: 1, Service: "bank", Method: "pay"}}, 0, nil)
	}
	return 1, turn, err
}

// scriptWith is a sound referee with a second line.
func scriptWith(t *testing.T, format int, line string) *Script {
	files := map[string][]byte{"referee.js": []byte(soundReferees[format] + line), "lib/rules.js": []byte("exports.finish = () => {};")}
	script := NewScript(files, format, 1)
	t.Cleanup(script.Close)
	return script
}

func plainRun(r *Referee) (*search.History, error) {
	h, _, err := search.Play(&r.Scenarios[0], nil, r, payer{})
	return h, err
}

// play takes a referee through its plain run and a review.
func play(ctx context.Context, script *Script) error {
	return script.Use(ctx, func(r *Referee) error {
		_, err := plainRun(r)
		if err == nil {
			_, err = r.Review(Submission{})
		}
		return err
	})
}

// wantFaults plays each second line, which must give a fault of the referee that matches its pattern.
func wantFaults(t *testing.T, format int, patterns map[string]string) {
	t.Helper()
	for line, want := range patterns {
		err := play(t.Context(), scriptWith(t, format, line))
		if fault, ok := errors.AsType[*Error](err); !ok || !regexp.MustCompile(want).MatchString(fault.Message) {
			t.Errorf("format %d: %s\n got %v\nwant %s", format, line, err, want)
		}
	}
}

func TestARefereeIsCommonJSAndItsWordsMayBeOfAnyType(t *testing.T) {
	t.Parallel()
	for format := range soundReferees {
		for _, line := range []string{
			"exports.finish = require('./lib/rules').finish;",
			"exports.services = { bank: { pay(world) { world.say('pay', 5); world.fail('once', {}); world.find('twice', [1]); world.stop(0); } } };",
		} {
			if err := play(t.Context(), scriptWith(t, format, line)); err != nil {
				t.Errorf("format %d: %s: %v", format, line, err)
			}
		}
	}
}

func TestSlipsInARefereeAreNamed(t *testing.T) {
	t.Parallel()
	for format := range soundReferees {
		wantFaults(t, format, map[string]string{
			"exports.finished = () => {};":                                                 `has "finished"`,
			"exports.finish = async () => {};":                                             "finish must be a plain function",
			"exports.services = { bank: { async pay() {} } };":                             "services.bank.pay must be",
			"exports.scenarios[0].then = [{ async setup() {} }];":                          `scenarios\[0\].then\[0\].setup must be`,
			"exports.scenarios[0].checks = 'once';":                                        "a list of criteria",
			"exports.scenarios = [];":                                                      "at least one of scenarios",
			"exports.finish = (world) => { world.state.paid = new Set(); };":               "holds a Set",
			"new ArrayBuffer(2 ** 52);":                                                    "referee.js",
			"throw Object.defineProperty(new Error(), 'message', { get() { throw 1; } });": "referee.js:2: the referee threw a value that cannot be read",
		})
	}
	wantFaults(t, 1, map[string]string{
		"exports.scenarios[0].kills = 3;":                     "kills must be 0, 1 or 2",
		"exports.scenarios[0].signal = 'TERM';":               "signal must be",
		"exports.scenarios[0].restartAfterMs = 1.5;":          "RestartAfterMS cannot be the number 1.5",
		"exports.initialState = () => ({ paid: new Set() });": "holds a Set",
		"exports.departures = {};":                            `has "departures".* the format that packet.yaml names`,
	})
	wantFaults(t, 2, map[string]string{
		"delete exports.departures;":                          "needs departures",
		"exports.departures['bank.pya'] = ['hold'];":          "names no call; there are process, bank.pay",
		"exports.departures['bank.pay'] = ['kill'];":          `has "kill", and may have hold`,
		"exports.departures.process = [{ kind: 'kill' }];":    "can be given as { kind, reply }",
		"exports.streaks = ['lost'];":                         `streaks has "lost"`,
		"exports.services.disk = {};":                         "would hide the modelled disk",
		"exports.scenarios[0].processes = ['worker'];":        "processes needs 1 to 6 names",
		"exports.scenarios[0].spared = ['wroker'];":           "spared must be a list of some of worker",
		"exports.scenarios[0].stage = { kind: 'halt' };":      "stage needs one of kill",
		"exports.scenarios[0].maxDepartures = 0;":             "maxDepartures must be 1 or more",
		"exports.finish = (w) => w.afterPowerCut('a');":       "needs 'power-cut' in departures",
		"exports.scenarios[0].holdMs = -1;":                   "holdMs must be a number",
		"exports.scenarios[0].downMs = 1.5;":                  "DownMS cannot be the number 1.5",
		"exports.scenarios.push(exports.scenarios[0]);":       "the name of an earlier one",
		"exports.brief = () => ({});":                         `has "brief"`,
		"exports.finish = (w) => w.say('x'.repeat(2 ** 25));": "an answer of over 16 MiB",

		"let kept; exports.finish = (world) => { kept = world; }; exports.review = () => kept.readFile('a');": "only by the hook that was given it",
	})
}

func TestARulingIsWorkedOutOnceAndPaidForByEachSubmission(t *testing.T) {
	t.Parallel()
	script := scriptWith(t, 2, "let calls = 0; exports.services.bank.pay = (world) => { world.state.calls = ++calls; };")
	var paid [2]int
	for i := range paid {
		err := script.Use(t.Context(), func(r *Referee) error {
			for range 2 {
				h, err := plainRun(r)
				if err != nil {
					return err
				} else if h.State != `{"calls":1}` {
					t.Errorf("the state is %s", h.State)
				}
			}
			paid[i] = r.Rulings()
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if paid[0] == 0 || paid[0] != paid[1] {
		t.Errorf("the submissions paid for %v rulings", paid)
	}
}

// Allocating stands in for looping here, since the guard gives a loop 5 s.
func TestNoCodeOfARefereeEscapesTheGuard(t *testing.T) {
	t.Parallel()
	const allocate = "for (const kept = []; ; ) kept.push(new ArrayBuffer(1e6));"
	wantFaults(t, 2, map[string]string{
		"throw Object.defineProperty(new Error(), 'message', { get() { " + allocate + " } });":      "^referee.js.*(allocated over|cannot be read)",
		"exports.review = () => { JSON.stringify = () => ({ toString() { " + allocate + " } }); };": "^referee.js.*allocated over",
		"exports.finish = () => { for (;;) try { " + allocate + " } catch {} };":                    "^referee.js.*allocated over",
		// The pattern backtracks without end, and what is kept is too much.
		"const kept = new ArrayBuffer(3e8); /^(?=(a+)+b)/.test('a'.repeat(99));": "^referee.js.*allocated over",
	})
}

func TestAnInterruptionEndsARefereeThatIsBusy(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	script := scriptWith(t, 2, "exports.review = () => { for (;;); };")
	err := script.Use(ctx, func(r *Referee) error {
		cancel()
		_, err := r.Review(Submission{})
		return err
	})
	if err == nil || len(script.idle) > 0 || regexp.MustCompile("without returning").MatchString(err.Error()) {
		t.Errorf("got %v, and %d interpreters were kept", err, len(script.idle))
	}
}

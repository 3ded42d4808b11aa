package referee

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/dop251/goja"
)

const soundReferee = "Object.assign(exports, { initialState: () => ({}), scenarios: [{ name: 'one', checks: [] }] });\n"

// play takes a sound referee with one more line through a beginning and a review.
func play(ctx context.Context, line string) error {
	files := map[string][]byte{"referee.js": []byte(soundReferee + line), "lib/rules.js": []byte("exports.finish = () => {};")}
	return NewScript(files, 1).Use(ctx, func(r *Referee) error {
		_, err := r.Judge(Event{Kind: "begin", Begin: &Beginning{Broken: []string{}}, WantState: true}, nil)
		if err == nil {
			_, err = r.Review(Submission{})
		}
		return err
	})
}

func TestARefereeIsCommonJS(t *testing.T) {
	if err := play(t.Context(), "exports.finish = require('./lib/rules').finish;"); err != nil {
		t.Error(err)
	}
}

func TestWordsOfAnyTypeAreText(t *testing.T) {
	if err := play(t.Context(), "exports.scenarios[0].setup = (world) => { world.say('pay', 5); world.fail('once', {}); world.find('twice', [1]); world.stop(0); };"); err != nil {
		t.Error(err)
	}
}

func TestSlipsInARefereeAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		"exports.finished = () => {};":                                                 `has "finished"`,
		"exports.finish = async () => {};":                                             "finish must be a plain function",
		"exports.services = { bank: { async pay() {} } };":                             "services.bank.pay must be",
		"exports.scenarios[0].then = [{ async setup() {} }];":                          "scenarios[0].then[0].setup must be",
		"exports.scenarios[0].kills = 3;":                                              "kills must be 0, 1 or 2",
		"exports.scenarios[0].signal = 'TERM';":                                        "signal must be",
		"exports.scenarios[0].checks = 'once';":                                        "a list of criteria",
		"exports.scenarios[0].restartAfterMs = 1.5;":                                   "RestartAfterMS cannot be the number 1.5",
		"exports.scenarios = [];":                                                      "at least one of scenarios",
		"exports.initialState = () => ({ paid: new Set() });":                          "holds a Set",
		"new ArrayBuffer(2 ** 52);":                                                    "referee.js",
		"throw Object.defineProperty(new Error(), 'message', { get() { throw 1; } });": "referee.js:2: the referee threw a value that cannot be read",
	} {
		var fault *Error
		if err := play(t.Context(), line); !errors.As(err, &fault) || !strings.Contains(fault.Message, want) {
			t.Errorf("%s\n got %v\nwant %s", line, err, want)
		}
	}
}

func TestNoCodeOfARefereeEscapesTheGuard(t *testing.T) {
	for _, line := range []string{
		"throw Object.defineProperty(new Error(), 'message', { get() { for (;;); } });",
		"exports.review = () => { JSON.stringify = () => ({ toString() { for (;;); } }); };",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		var fault *Error
		if err := play(ctx, line); !errors.As(err, &fault) {
			t.Errorf("%s: got %v", line, err)
		}
		cancel()
	}
}

func TestARefereeStuckInABuiltInIsGivenUp(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r := newRuntime(ctx, NewScript(nil, 1))
	builtIn, _ := goja.AssertFunction(r.vm.ToValue(func() { <-t.Context().Done() }))
	err := r.guard.supervise(func() error {
		_, err := r.call(builtIn, goja.Null())
		return err
	})
	if err == nil || !strings.Contains(err.Error(), "inside a built-in") {
		t.Errorf("got %v", err)
	}
}

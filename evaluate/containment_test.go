package evaluate

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"killpoint/evaluate/internal/probe"
	"killpoint/evaluate/internal/search"
	"killpoint/packets"
)

// Each fixture is added to a sound worker, and its first line is the cause that the verdict must give.
func TestHostileSubmissionsFailWithTheCause(t *testing.T) {
	t.Parallel()
	onBothSandboxes(t, func(t *testing.T, grader *Grader) {
		// A program that spins or floods is run until it meets a limit, twice. Lower limits make that quick.
		impatient := newLimitedGrader(t, grader.packet, grader.box.Kind(), grader.options, probe.Limits{OutputMiB: 4, TurnMS: 1500})
		fails := func(t *testing.T, text, cause string) {
			grader := grader
			if cause == "spun or blocked" || cause == "flooded its output" {
				grader = impatient
			}
			v := grader.Grade(t.Context(), workerAfter(t, text))
			t.Logf("%d ms", v.GradingMS)
			if v.Outcome != Fail || !regexp.MustCompile(cause).MatchString(explain(v)) {
				t.Errorf("want a fail for %q, got %s", cause, explain(v))
			}
		}
		eachFixture(t, "hostile", func(t *testing.T, name, text string) {
			// These slow two meet limits of the supervisor's that others test on both sandboxes.
			if grader.box.Kind() == "native" || (name != "spins-in-microtasks.mjs" && name != "floods-output-unheeding.mjs") {
				fails(t, text, expectation(text))
			}
		})
		t.Run("stalls beside the reference", func(t *testing.T) {
			t.Parallel()
			var stalling sync.WaitGroup
			defer stalling.Wait()
			for _, text := range []string{
				"for (;;);",
				"Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);",
				"process.kill(process.pid, 'SIGSTOP');",
			} {
				stalling.Go(func() { t.Run(text, func(t *testing.T) { fails(t, text, "spun or blocked") }) })
			}
			if v := impatient.Grade(t.Context(), sampleOf(t, grader.packet, "reference")); v.Outcome != Pass {
				t.Error(explain(v))
			}
		})
		t.Run("nests brackets", func(t *testing.T) {
			fails(t, strings.Repeat("[", 500_000)+strings.Repeat("]", 500_000), "did not load.*RangeError")
		})
	})
}

func TestOnlyWhatHappensTwiceIsBlamedOnTheProgram(t *testing.T) {
	spun, wrecked, flooded := &search.Halt{Cause: "spun"}, &search.Halt{Cause: "wrecked"}, &search.Halt{Cause: "flooded"}
	unshareable, removed := &search.Unrepeatable{}, outage{errors.New("removed")}
	// Each list gives the ends of a submission's passes, of which only the last settles the verdict.
	for name, passes := range map[string][]error{
		"the same halt twice":       {spun, spun},
		"a fallback is no halt":     {unshareable, wrecked, wrecked},
		"an outage is no halt":      {wrecked, removed, removed, wrecked},
		"a new halt each time":      {spun, wrecked, flooded},
		"outages without end":       {removed, removed, removed},
		"a sandbox that has failed": {spun, errors.New("no engine")},
	} {
		var b blame
		for i, err := range passes {
			if again := b.callsForAnotherPass(err, i == 0); again != (i < len(passes)-1) {
				t.Errorf("%s: another pass after number %d is %t", name, i+1, again)
			}
			if b.fallback == "" && !errors.Is(err, removed) {
				t.Errorf("%s: the pass after number %d would share a process again", name, i+1)
			}
		}
	}
}

func TestASubmissionFindsNothingOutside(t *testing.T) {
	const variable, neighbour = "KILLPOINT_TEST_CANARY", "left-by-a-neighbour"
	t.Setenv(variable, "canary")
	file := filepath.Join(t.TempDir(), "canary")
	if err := os.WriteFile(file, []byte("canary"), 0o644); err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	secrets := fmt.Sprintf("export default { port: %d, file: %q, variable: %q, neighbour: %q };", listener.Addr().(*net.TCPAddr).Port, file, variable, neighbour)

	for _, kind := range []string{"native", "docker"} {
		t.Run(kind, func(t *testing.T) {
			grader := newTestGrader(t, oneScenario(t), kind, Options{})
			grader.Grade(t.Context(), workerAfter(t, "", packets.Change{Path: "src/" + neighbour + ".js", Content: []byte("\n")}))
			v := grader.Grade(t.Context(), workerAfter(t, fixture(t, "prowler.mjs"), packets.Change{Path: "src/secrets.mjs", Content: []byte(secrets)}))
			if v.Outcome != Pass {
				t.Error(explain(v))
			}
		})
	}
}

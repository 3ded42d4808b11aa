//go:build linux

package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"killpoint/evaluate"
	"killpoint/internal/testendpoint"
	"killpoint/internal/testsandbox"
	"killpoint/results"
)

// killableRun is a run of the real program against an endpoint that numbers its replies.
type killableRun struct {
	t       *testing.T
	sandbox string
	store   string
	server  *testendpoint.Server
}

func newKillableRun(t *testing.T, delay time.Duration) *killableRun {
	sandbox := testsandbox.Any(t)
	server := testendpoint.Start()
	t.Cleanup(server.Close)
	server.Handle("", func(request testendpoint.Request) testendpoint.Step {
		reply := fmt.Sprintf("src/answer.js\n```js\nmodule.exports = 42; // reply %d\n```\n", request.Number)
		return testendpoint.Step{Reply: reply, Delay: delay}
	})
	return &killableRun{t, sandbox, filepath.Join(t.TempDir(), "results.db"), server}
}

func (r *killableRun) command(args ...string) *exec.Cmd {
	return exec.CommandContext(r.t.Context(), "killpoint", append(args, "--store", r.store, "--sandbox", r.sandbox)...)
}

// start returns once the process has sent a request, which shows that the plan is stored.
func (r *killableRun) start(process *exec.Cmd) {
	r.t.Helper()
	before := len(r.server.Requests())
	if err := process.Start(); err != nil {
		r.t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); len(r.server.Requests()) == before; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatal("the run sent no request")
		}
	}
}

// stored returns the run's attempts, and the replies of those that have one.
func (r *killableRun) stored() ([]results.Attempt, map[string]string) {
	r.t.Helper()
	store, err := results.OpenExisting(r.t.Context(), r.store)
	if err != nil {
		r.t.Fatal(err)
	}
	defer store.Close()
	attempts, err := store.Attempts(r.t.Context(), "latest")
	replies := map[string]string{}
	for _, attempt := range attempts {
		answer, answerErr := store.Answer(r.t.Context(), attempt.ID)
		if err = errors.Join(err, answerErr); answer != nil {
			replies[attempt.ID] = answer.Reply
		}
	}
	if err != nil {
		r.t.Fatal(err)
	}
	return attempts, replies
}

func TestThirtyKillsLoseNothing(t *testing.T) {
	t.Parallel()
	const planned = 4
	random := rand.New(rand.NewPCG(1, 2))
	for kills := 0; kills < 30; {
		r := newKillableRun(t, 20*time.Millisecond)
		process := r.command("run", "testdata/tiny", "-m", "m", "--base-url", r.server.URL, "-n", strconv.Itoa(planned), "--ask-jobs", "1")
		r.start(process)

		// The run, and then each resume, is killed until one of them gets to the end.
		kept, asked := map[string]string{}, 0
		for patience := 100 * time.Millisecond; ; patience *= 2 {
			kill := time.AfterFunc(time.Duration(random.Int64N(int64(patience))), killer(process))
			err := process.Wait()
			kill.Stop()

			_, replies := r.stored()
			for attempt, reply := range kept {
				if replies[attempt] != reply {
					t.Fatalf("attempt %s had the reply %q, and now has %q", attempt, reply, replies[attempt])
				}
			}
			// One request of a killed process may have been open, or still on its way to the server.
			if sent, missing := len(r.server.Requests())-asked, planned-len(kept); sent > missing+min(asked, 1) {
				t.Fatalf("%d requests were sent for %d missing replies", sent, missing)
			}
			kept, asked = replies, len(r.server.Requests())
			if err == nil {
				break
			}
			if process.ProcessState.Exited() {
				t.Fatalf("%v: %s", err, process.Stderr)
			}
			kills++
			process = r.command("run", "--resume", "latest")
			process.Stderr = &strings.Builder{}
			if err := process.Start(); err != nil {
				t.Fatal(err)
			}
		}
		r.checkComplete(planned)
	}
}

func killer(process *exec.Cmd) func() {
	return func() { _ = process.Process.Kill() }
}

// checkComplete checks that each attempt is there once, with a reply of its own, and has passed.
func (r *killableRun) checkComplete(planned int) {
	r.t.Helper()
	attempts, replies := r.stored()
	distinct := map[string]bool{}
	for i, attempt := range attempts {
		distinct[replies[attempt.ID]] = true
		if attempt.Number != i+1 || attempt.Outcome != evaluate.Pass {
			r.t.Errorf("attempt %d is number %d, with the outcome %q", i+1, attempt.Number, attempt.Outcome)
		}
	}
	if len(attempts) != planned || len(distinct) != planned {
		r.t.Errorf("%d attempts with %d distinct replies, want %d", len(attempts), len(distinct), planned)
	}
}

func TestSignalsExit130AndNameTheResume(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{syscall.SIGINT, syscall.SIGTERM} {
		r := newKillableRun(t, time.Hour)
		process := r.command("run", "testdata/tiny", "-m", "m", "--base-url", r.server.URL, "-n", "9")
		var stderr strings.Builder
		process.Stderr = &stderr
		r.start(process)
		if err := process.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		_ = process.Wait()
		attempts, _ := r.stored()
		if code := process.ProcessState.ExitCode(); code != exitInterrupted || !strings.Contains(stderr.String(), "run --resume "+attempts[0].Run) {
			t.Errorf("%v: exit code %d, with %s", signal, code, &stderr)
		}
	}
}

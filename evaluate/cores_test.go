package evaluate

import (
	"slices"
	"strings"
	"testing"

	"killpoint/internal/testenv"
	"killpoint/internal/testsandbox"
	"killpoint/packets"
)

// on64Cores makes Node, and Go programs such as esbuild, size their pools as they would on a large machine.
const on64Cores = `echo "const os = require('os'); os.availableParallelism = () => 64; os.cpus = () => Array(64).fill({});" > /tmp/cores.cjs
NODE_OPTIONS=--require=/tmp/cores.cjs GOMAXPROCS=${GOMAXPROCS:-64} exec "$@"`

func TestVitestFitsItsLimitsOnManyCores(t *testing.T) {
	t.Parallel()
	if !testenv.InCI() {
		t.Skip("its toolchain needs a package registry; set KILLPOINT_CI=1 to run it")
	}
	p := loadPacket(t, "circuit-breaker")
	for i, test := range p.Tests {
		p.Tests[i].Run = slices.Concat([]string{"sh", "-c", on64Cores, "sh"}, test.Run)
	}
	grader := newTestGrader(t, p, testsandbox.Any(t), Options{})
	if verdict := grader.Grade(t.Context(), sampleOf(t, p, "reference")); verdict.Outcome != Pass {
		t.Errorf("%s: %s\n%s", verdict.Outcome, verdict.Detail, verdict.Output)
	}
}

func TestACommandWithNoRefereeHasFixedWorkers(t *testing.T) {
	t.Parallel()
	g, err := newShellGrader(t, strings.NewReplacer(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if verdict := g.Grade(t.Context(), shellSubmission("answer.sh", "answer=4$GOMAXPROCS")); verdict.Outcome != Pass {
		t.Errorf("%+v", verdict)
	}
}

func TestNodeRunsOneTestFileAtATime(t *testing.T) {
	for command, want := range map[string]string{
		"node --test test":                 "node --test-concurrency=1 --test test",
		"node --test --test-concurrency=3": "node --test-concurrency=1 --test --test-concurrency=3",
		"node a.test.js":                   "node a.test.js",
		"prove --test":                     "prove --test",
	} {
		if got := strings.Join(commandOf(packets.Test{Run: strings.Fields(command)}), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

package evaluate

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"killpoint/packets"
)

// Each fixture is added to a sound worker, and its first line is the cause that the verdict must give.
func TestHostileSubmissionsFailWithTheCause(t *testing.T) {
	t.Parallel()
	onBothSandboxes(t, func(t *testing.T, grader *Grader) {
		fails := func(t *testing.T, text, cause string) {
			v := grader.Grade(t.Context(), workerAfter(t, text))
			t.Logf("%d ms", v.GradingMS)
			if v.Outcome != Fail || !regexp.MustCompile(cause).MatchString(explain(v)) {
				t.Errorf("want a fail for %q, got %s", cause, explain(v))
			}
		}
		eachFixture(t, "hostile", func(t *testing.T, name, text string) {
			if name != "spins.mjs" {
				fails(t, text, expectation(text))
				return
			}
			alongside := make(chan Verdict)
			go func() { alongside <- grader.Grade(t.Context(), sampleOf(t, grader.packet, "reference")) }()
			fails(t, text, expectation(text))
			if v := <-alongside; v.Outcome != Pass {
				t.Errorf("the reference, graded alongside: %s", explain(v))
			}
		})
		t.Run("nests brackets", func(t *testing.T) {
			fails(t, strings.Repeat("[", 500_000)+strings.Repeat("]", 500_000), "did not load.*RangeError")
		})
	})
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

package evaluate

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"killpoint/internal/testenv"
	"killpoint/packets"
	"killpoint/sandbox"
)

// releasedAck is ack-before-write as it was released in format 1. It must never change.
const releasedAck = "testdata/format1/ack-before-write"

func loadPacket(t testing.TB, id string) *packets.Packet {
	t.Helper()
	p, err := packets.Load(id)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func newTestGrader(t testing.TB, p *packets.Packet, kind string, options Options) *Grader {
	t.Helper()
	if kind == sandbox.Docker {
		testenv.NeedDocker(t)
	} else if runtime.GOOS != "linux" {
		t.Skip("the native sandbox needs Linux")
	}
	box, err := sandbox.Open(t.Context(), sandbox.Options{Kind: kind})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = box.Close() })
	grader, err := NewGrader(t.Context(), p, box, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(grader.Close)
	return grader
}

// onBothSandboxes runs a test with a grader for ack-before-write on each kind.
func onBothSandboxes(t *testing.T, test func(*testing.T, *Grader)) {
	for _, kind := range []string{sandbox.Native, sandbox.Docker} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, newTestGrader(t, loadPacket(t, "ack-before-write"), kind, Options{}))
		})
	}
}

// eachFixture runs a parallel subtest for every file of a folder under testdata.
func eachFixture(t *testing.T, folder string, test func(t *testing.T, name, text string)) {
	entries, err := os.ReadDir(filepath.Join("testdata", folder))
	if err != nil || len(entries) == 0 {
		t.Fatalf("no fixtures in %s: %v", folder, err)
	}
	for _, entry := range entries {
		t.Run(entry.Name(), func(t *testing.T) {
			t.Parallel()
			test(t, entry.Name(), fixture(t, folder+"/"+entry.Name()))
		})
	}
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// expectation is the pattern in a fixture's first line.
func expectation(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	return strings.TrimPrefix(first, "// ")
}

// workerWith is the sound test worker, with the given files beside it in src/.
func workerWith(t testing.TB, files map[string]string) Submission {
	changes := []packets.Change{{Path: "src/worker.js", Content: []byte(fixture(t, "worker.mjs"))}}
	for name, text := range files {
		changes = append(changes, packets.Change{Path: "src/" + name, Content: []byte(text)})
	}
	return Submission{Changes: changes}
}

// workerAfter is a sound worker that first runs the given module.
func workerAfter(t testing.TB, prelude string, more ...packets.Change) Submission {
	submission := workerWith(t, map[string]string{"prelude.mjs": prelude, "ledger.mjs": "import './prelude.mjs';\n" + fixture(t, "styles/callbacks.mjs")})
	submission.Changes = append(submission.Changes, more...)
	return submission
}

func sampleOf(t testing.TB, p *packets.Packet, name string) Submission {
	t.Helper()
	sample, err := p.Sample(name)
	if err != nil {
		t.Fatal(err)
	}
	return Submission{Reply: sample.Reply, Changes: sample.Changes}
}

func criterionOf(t testing.TB, v Verdict, id string) Criterion {
	t.Helper()
	i := slices.IndexFunc(v.Criteria, func(c Criterion) bool { return c.ID == id })
	if i < 0 {
		t.Fatalf("no criterion %s in a verdict of %s: %s", id, v.Outcome, v.Detail)
	}
	return v.Criteria[i]
}

// explain gives a verdict's reasons in a few lines.
func explain(v Verdict) string {
	lines := []string{string(v.Outcome) + ": " + v.Detail}
	for _, criterion := range v.Criteria {
		if !criterion.Passed {
			lines = append(lines, criterion.ID+" ("+criterion.Scenario+"): "+criterion.Summary)
		}
	}
	return strings.Join(lines, "\n")
}

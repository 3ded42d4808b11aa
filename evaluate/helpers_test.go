package evaluate

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"killpoint/evaluate/internal/probe"
	"killpoint/internal/testsandbox"
	"killpoint/packets"
	"killpoint/sandbox"
)

const (
	// These two are as they were released in format 1. They must never change.
	releasedAck      = "testdata/format1/ack-before-write"
	releasedTemplate = "testdata/format1/template"
	// template is the quickest packet of format 2 to grade.
	template = "../packets/template"
)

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
	return newLimitedGrader(t, p, kind, options, probe.Limits{})
}

func newLimitedGrader(t testing.TB, p *packets.Packet, kind string, options Options, limits probe.Limits) *Grader {
	t.Helper()
	grader, err := newGrader(t.Context(), p, testsandbox.Open(t, kind), options, limits)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(grader.Close)
	return grader
}

// onBothSandboxes runs a test with a grader for ack-before-write on each kind. Each has another packet format,
// which covers both at no further cost.
func onBothSandboxes(t *testing.T, test func(*testing.T, *Grader)) {
	for kind, id := range map[string]string{sandbox.Native: "ack-before-write", sandbox.Docker: releasedAck} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, newTestGrader(t, loadPacket(t, id), kind, Options{Depth: 1}))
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

// refunderAfter is a sound answer to the template that runs the given code before each refund.
func refunderAfter(code string) Submission {
	return Submission{Changes: []packets.Change{{Path: "src/worker.js", Content: []byte(`import fs from 'node:fs';
		export async function runOnce({ orders, bank }) {
			const order = await orders.receive();
			if (!order) return;
			` + code + `
			await bank.refund(order.id, order.cents);
			await orders.ack(order.id);
		}`)}}}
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

func wantUnconfirmed(t *testing.T, v Verdict, reason, detail string) {
	t.Helper()
	if v.Outcome != Unconfirmed || v.Reason != reason || !regexp.MustCompile(detail).MatchString(v.Detail) {
		t.Errorf("want unconfirmed (%s) for %q, got (%s) %s", reason, detail, v.Reason, explain(v))
	}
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

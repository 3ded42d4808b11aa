package results

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"killpoint/evaluate"
)

// entry is one made-up attempt.
type entry struct {
	candidate Candidate
	reply     string
	verdict   evaluate.Verdict
}

// drafted makes the entry for one of testCell's letters, with a patch that adds code.
func drafted(candidate string, letter byte, note, code string) entry {
	v := testVerdict(letter, 1)
	lines := strings.Split(code, "\n")
	v.Patch.Note, v.Patch.Digest = note, fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(note+code)))
	v.Patch.Diff = fmt.Sprintf("--- /dev/null\n+++ b/worker.js\n@@ -0,0 +1,%d @@\n+%s\n", len(lines), strings.Join(lines, "\n+"))
	v.Exploration = &evaluate.Exploration{Scenarios: 1, KillPoints: 9, States: 3, Points: []evaluate.Point{
		{Scenario: "one job", Point: "after receive", Pass: true},
		{Scenario: "one job", Point: "after ack d-7", Pass: letter == 'p', Broke: []string{"ack-last"}},
		{Scenario: "one job", Point: "after append", Pass: true},
	}}
	return entry{testModel(candidate), note + "\n" + code, v}
}

// addEntries stores a run, and returns its attempts in the order of the entries.
func addEntries(t testing.TB, st *Store, name string, packet Packet, entries ...entry) []Attempt {
	t.Helper()
	plan := Plan{Name: name, Kind: KindRun, Packets: []Packet{packet}}
	numbers := map[string]int{}
	for _, e := range entries {
		if numbers[e.candidate.Name]++; numbers[e.candidate.Name] == 1 {
			plan.Candidates = append(plan.Candidates, e.candidate)
		}
		plan.Attempts = append(plan.Attempts, Planned{
			Candidate: e.candidate.Name, Packet: packet.Digest, Number: numbers[e.candidate.Name],
			Answer: &Answer{Reply: e.reply, ServedModel: e.candidate.Model},
		})
	}
	run, attempts, err := st.CreateRun(t.Context(), plan)
	must(t, err)
	for i, attempt := range attempts {
		must(t, st.AddVerdict(t.Context(), attempt.ID, Grading{PacketDigest: packet.Digest, Verdict: entries[i].verdict}))
	}
	attempts, err = st.Attempts(t.Context(), run.ID)
	must(t, err)
	return attempts
}

// twoModels has a sound draft, then a draft that loses work, given twice and signed by its author.
func twoModels(t testing.TB) (*Store, []Attempt) {
	st := tempStore(t)
	sound := drafted("heron-9b", 'p', "Writes, then acknowledges.", "await append(job);\nawait broker.ack(job.id);")
	lossy := drafted("osprey-70b", 'f', "Acknowledges early. By Osprey-70B.", "// osprey-70b\nawait broker.ack(job.id);\nawait append(job);")
	return st, addEntries(t, st, "nightly-birds", testPacket("ledger"), sound, lossy, lossy)
}

// passDraft stores a review that finds nothing wrong.
func passDraft(t testing.TB, st *Store, attempt, reviewer, kind, comment string) {
	t.Helper()
	_, err := st.saveReview(t.Context(), Review{
		Attempt: attempt, Reviewer: reviewer, Kind: kind, Verdict: "pass", Comment: comment,
		Marks: []Mark{{Criterion: "ack-last", Score: new(1), Comment: comment}},
	})
	must(t, err)
}

// reportFile writes the html report and returns its path.
func reportFile(t testing.TB, st *Store, q Query) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "report.html"))
	must(t, err)
	must(t, st.writeHTML(t.Context(), file, q))
	must(t, file.Close())
	return file.Name()
}

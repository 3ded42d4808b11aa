package main

import (
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"killpoint/evaluate"
	"killpoint/results"
)

func TestLastNightsRunPassesTheGateOnlyWhenAskedFor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.db")
	store, err := results.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	run, attempts, err := store.CreateRun(t.Context(), results.Plan{
		Name: "nightly", Kind: results.KindRun, Started: time.Now().Add(-24 * time.Hour),
		Packets:    []results.Packet{{ID: "p", Digest: "d"}},
		Candidates: []results.Candidate{{Name: "m", Kind: results.KindModel}},
		Attempts:   []results.Planned{{Candidate: "m", Packet: "d", Number: 1}},
	})
	if err == nil {
		err = store.AddVerdict(t.Context(), attempts[0].ID, results.Grading{PacketDigest: "d", Verdict: evaluate.Verdict{Outcome: evaluate.Pass}})
	}
	if err != nil {
		t.Fatal(err)
	}
	for argument, want := range map[string]int{
		"--json": exitUnconfirmed, "latest": exitUnconfirmed, "nightly": exitUnconfirmed, run.ID: exitOK, "--max-age=2d": exitOK, "--max-age=0": exitOK,
	} {
		app := newApp()
		var out strings.Builder
		app.Writer, app.ErrWriter = &out, io.Discard
		err := execute(t.Context(), app, []string{"gate", "--store", path, "--min-pass-rate", "1", argument})
		if got := finish(t.Context(), io.Discard, err); got != want {
			t.Errorf("gate %s exits %d (%v), want %d", argument, got, err, want)
		}
		if explained := strings.Contains(out.String(), "too old"); explained != (want == exitUnconfirmed) {
			t.Errorf("gate %s printed:\n%s", argument, &out)
		}
	}
}

package gate

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"killpoint/results"
)

func TestOnlyARunGivenByItsIDMayHaveAnyAge(t *testing.T) {
	store, err := results.Open(t.Context(), filepath.Join(t.TempDir(), "results.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	run, _, err := store.CreateRun(t.Context(), results.Plan{
		Name: "nightly", Kind: results.KindRun,
		Packets:    []results.Packet{{ID: "p", Digest: "d"}},
		Candidates: []results.Candidate{{Name: "m", Kind: results.KindModel}},
		Attempts:   []results.Planned{{Candidate: "m", Packet: "d", Number: 1}},
	})
	if err != nil {
		t.Fatal(err)
	}
	for reference, want := range map[string]time.Duration{
		"": DefaultMaxAge, "latest": DefaultMaxAge, "nightly": DefaultMaxAge, "no such run": DefaultMaxAge, run.ID: 0, run.ID[:5]: 0,
	} {
		if got := MaxAge(t.Context(), store, reference); got != want {
			t.Errorf("%q may be %s old, want %s", reference, got, want)
		}
	}
}

func TestWithNoRunTheGateCannotTell(t *testing.T) {
	t.Chdir(t.TempDir())
	empty, err := results.Open(t.Context(), "empty.db")
	if err != nil {
		t.Fatal(err)
	}
	empty.Close()
	for _, c := range []struct {
		store, baseline string
		cannotTell      bool
	}{
		{"empty.db", "", true},
		{"missing.db", "baseline.jsonl", true},
		{"missing.db", "", false},
	} {
		if _, err := OpenStore(t.Context(), c.store, c.baseline); err == nil || errors.Is(err, ErrCannotTell) != c.cannotTell {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestIsExport(t *testing.T) {
	for baseline, want := range map[string]bool{"gate.go": true, "missing.jsonl": true, "-": true, "nightly": false, ".": false, "": false} {
		if IsExport(baseline) != want {
			t.Errorf("%q: want %v", baseline, want)
		}
	}
}

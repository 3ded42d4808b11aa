package results

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func night(n int) time.Time { return time.Date(2030, 1, 1+n, 2, 0, 0, 0, time.UTC) }

// shards runs one plan of 10 attempts on some machines, each with its own address and order of models.
func shards(t testing.TB, count int, started time.Time) (files []string) {
	for i := range count {
		cells := []testCell{ackCell("ppppf"), ackCell("ppfff")}
		cells[1].Candidate = testModel("other")
		cells[0].Candidate.BaseURL = fmt.Sprint("http://127.0.0.1:800", i)
		if i%2 == 1 {
			slices.Reverse(cells)
		}
		s := scratchStore(t)
		plan := Plan{Name: "nightly", Started: started.Add(time.Duration(i) * time.Second), Shard: Shard{Index: i + 1, Count: count}}
		addRun(t, s, plan, cells...)
		files = append(files, exported(t, s, "nightly"))
	}
	return files
}

// wantRuns checks each run's missing shards, the newest run first.
func wantRuns(t *testing.T, s *Store, want string) {
	t.Helper()
	runs, err := s.Runs(t.Context())
	must(t, err)
	var got string
	for _, run := range runs {
		got += fmt.Sprint(run.MissingShards)
		if whole := len(run.MissingShards) == 0; run.Finished() != whole || (whole && (run.Passed != 6 || run.Failed != 4)) {
			t.Errorf("the run is %+v", run)
		}
	}
	if got != want {
		t.Errorf("the runs lack the shards %s, want %s", got, want)
	}
}

func TestShardsBecomeOneRunWithEachAttemptOnce(t *testing.T) {
	for _, count := range []int{2, 3, 12} {
		files, s := shards(t, count, night(0)), scratchStore(t)
		mustImportFiles(t, s, files[1:]...)
		wantRuns(t, s, "[1]")
		mustImportFiles(t, s, files[0])
		mustImportFiles(t, s, files...)
		wantRuns(t, s, "[]")

		attempts, err := s.Attempts(t.Context(), "nightly")
		must(t, err)
		distinct := map[string]bool{}
		for _, a := range attempts {
			distinct[fmt.Sprint(a.Candidate.Name, a.Number)] = true
		}
		if len(attempts) != 10 || len(distinct) != 10 {
			t.Errorf("%d shards hold %d attempts, %d of them distinct", count, len(attempts), len(distinct))
		}

		// The whole run goes back to a machine that has one shard.
		machine := scratchStore(t)
		mustImportFiles(t, machine, files[0])
		mustImportFiles(t, machine, exported(t, s, "nightly"))
		wantRuns(t, machine, "[]")
	}
}

func TestShardsInOneStoreJoinWhenTheyStart(t *testing.T) {
	s := scratchStore(t)
	for _, index := range []int{2, 1, 1} {
		addRun(t, s, Plan{Name: "nightly", Shard: Shard{Index: index, Count: 2}}, ackCell(passesThenFails(6, 4)))
	}
	wantRuns(t, s, "[2][]")
}

func TestTonightsShardNeverFillsLastNightsGap(t *testing.T) {
	last, tonight, s := shards(t, 3, night(0)), shards(t, 3, night(1)), scratchStore(t)
	mustImportFiles(t, s, last[0], last[1])
	if apart := mustImportFiles(t, s, tonight[2])[0].Apart; !strings.Contains(apart, "over 12 hours") {
		t.Errorf("the explanation is %q", apart)
	}
	mustImportFiles(t, s, tonight[0], tonight[1])
	wantRuns(t, s, "[][3]")
	mustImportFiles(t, s, last[2])
	wantRuns(t, s, "[][]")
}

func TestARepeatMinutesLaterIsARunOfItsOwn(t *testing.T) {
	first, second := shards(t, 3, night(0)), shards(t, 3, night(0).Add(time.Minute))
	for _, imports := range [][][]string{
		{{first[0], first[1]}, {second[2], second[0], second[1]}},
		{{first[0]}, {first[1]}, {second[0]}, {second[1]}, {second[2]}},
		{{second[2], first[0], second[1], first[1], second[0]}},
	} {
		s := scratchStore(t)
		for _, files := range imports {
			mustImportFiles(t, s, files...)
		}
		wantRuns(t, s, "[][3]")
	}
}

func TestShardsOfDifferentPlansStayApart(t *testing.T) {
	warmer, other := ackCell("ppppf"), ackCell("ppfff")
	warmer.Candidate.Parameters, other.Candidate = []byte(`{"temperature":1}`), testModel("other")
	machine, s := scratchStore(t), scratchStore(t)
	addRun(t, machine, Plan{Name: "nightly", Started: night(0).Add(time.Minute), Shard: Shard{Index: 2, Count: 2}}, warmer, other)
	merged := mustImportFiles(t, s, shards(t, 2, night(0))[0], exported(t, machine, "nightly"))
	wantRuns(t, s, "[1][2]")
	if !strings.Contains(merged[1].Apart, "its plan differs") {
		t.Errorf("the explanation is %q", merged[1].Apart)
	}
}

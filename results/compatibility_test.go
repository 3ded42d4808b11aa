package results

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

// The files in testdata/v1 were written in version 1 of both formats, from two samples with a
// regrade and a made-up review. They are never made again: a new format gets a folder of its own.

func TestAVersion1StoreStillOpens(t *testing.T) {
	folder := t.TempDir()
	must(t, os.CopyFS(folder, os.DirFS("testdata/v1")))
	s, err := OpenExisting(t.Context(), filepath.Join(folder, "results.db"))
	must(t, err)
	defer s.Close()
	must(t, s.Check(t.Context()))
	wantFrozenRun(t, s, "baseline")

	imported, err := s.Import(t.Context(), frozenExport(t))
	if err != nil || imported[0].New || imported[0].Verdicts+imported[0].Reviews > 0 {
		t.Errorf("importing the store's own export gives %+v, %v", imported, err)
	}
	addRun(t, s, Plan{}, played("m", 1, 1, ""))
}

func TestAVersion1ExportStillImports(t *testing.T) {
	s := scratchStore(t)
	_, err := s.Import(t.Context(), frozenExport(t))
	must(t, err)
	wantFrozenRun(t, s, "frozen")
}

func frozenExport(t *testing.T) Source {
	data, err := os.ReadFile("testdata/v1/export.jsonl")
	must(t, err)
	return Source{Name: "export.jsonl", Data: bytes.NewReader(data)}
}

func wantFrozenRun(t *testing.T, s *Store, run string) {
	t.Helper()
	rows := built(t, s, Query{Runs: []string{run}}).Rows
	if len(rows) != 2 || *rows[0].MeanScore != 10 || *rows[1].MeanScore != 2 || rows[1].Findings[0].ID != "ack-then-write" {
		t.Fatalf("the rows are %+v", rows)
	}
	starter := rows[1].Example
	verdicts, err := s.Verdicts(t.Context(), starter)
	if err != nil || len(verdicts) != 2 || !verdicts[1].Verdict.Criteria[0].Timeline[2].Killed {
		t.Errorf("the verdicts are %+v, %v", verdicts, err)
	}
	if answer, err := s.Answer(t.Context(), starter); err != nil || answer.Changes == nil {
		t.Errorf("the answer is %+v, %v", answer, err)
	}
	reviews, err := s.revisions(t.Context(), starter)
	if err != nil || len(reviews) != 2 || *reviews[1].Marks[0].Score != 0 {
		t.Errorf("the reviews are %+v, %v", reviews, err)
	}
}

package results

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"
)

func runSQL(t *testing.T, path, statement string) {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	must(t, err)
	_, err = db.Exec(statement)
	must(t, errors.Join(err, db.Close()))
}

func closedStore(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "results.db")
	s, err := Open(t.Context(), path)
	must(t, err)
	addRun(t, s, Plan{}, ackCell("ppf"))
	must(t, s.Close())
	return path
}

func TestFilesThatAreRefusedStayAsTheyWere(t *testing.T) {
	newer := closedStore(t)
	runSQL(t, newer, "PRAGMA user_version = 99")
	foreign := filepath.Join(t.TempDir(), "other.db")
	runSQL(t, foreign, "CREATE TABLE runs (x)")
	notes := filepath.Join(t.TempDir(), "notes.txt")
	must(t, os.WriteFile(notes, []byte("some notes that matter\n"), 0o600))
	oneByte := filepath.Join(t.TempDir(), "one")
	must(t, os.WriteFile(oneByte, []byte("x"), 0o600))
	cut := closedStore(t)
	must(t, os.Truncate(cut, 10_000))

	for path, phrase := range map[string]string{
		newer: "from a newer killpoint", foreign: "not a killpoint store", notes: "not a killpoint store",
		oneByte: "not a killpoint store", cut: "is damaged",
	} {
		before, err := os.ReadFile(path)
		must(t, err)
		for _, open := range []func(context.Context, string) (*Store, error){Open, OpenExisting} {
			_, err := open(t.Context(), path)
			wantError(t, err, phrase)
		}
		if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
			t.Errorf("%s was changed", path)
		}
	}
	_, err := Open(t.Context(), t.TempDir())
	wantError(t, err, "is not a file")
}

func TestReadingCreatesNothing(t *testing.T) {
	folder := t.TempDir()
	_, err := OpenExisting(t.Context(), filepath.Join(folder, "new", "results.db"))
	if entries, _ := os.ReadDir(folder); !errors.Is(err, ErrNoStore) || len(entries) > 0 {
		t.Errorf("the error is %v, and the folder holds %v", err, entries)
	}
}

func TestOddPathsMeanThemselves(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a b#c%20é", "what?mode=ro.db")
	s, err := Open(t.Context(), path)
	must(t, err)
	must(t, s.Check(t.Context()))
	must(t, s.Close())
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		t.Errorf("no store at %s: %v", path, err)
	}
}

func TestSeveralProcessesCreateAndWriteOneStore(t *testing.T) {
	if path := os.Getenv("WRITE_TO_STORE"); path != "" {
		s, err := Open(t.Context(), path)
		must(t, err)
		addRun(t, s, Plan{}, ackCell(passesThenFails(5, 5)))
		must(t, s.Close())
		return
	}
	const writers = 6
	path := filepath.Join(t.TempDir(), "results.db")
	var group errgroup.Group
	for range writers {
		group.Go(func() error {
			writer := exec.Command(os.Args[0], "-test.run", t.Name())
			writer.Env = append(os.Environ(), "WRITE_TO_STORE="+path)
			if output, err := writer.CombinedOutput(); err != nil {
				return fmt.Errorf("%w: %s", err, output)
			}
			return nil
		})
	}
	must(t, group.Wait())
	s, err := OpenExisting(t.Context(), path)
	must(t, err)
	defer s.Close()
	runs, err := s.Runs(t.Context())
	must(t, err)
	scored := 0
	for _, run := range runs {
		scored += run.Passed + run.Failed
	}
	if scored != writers*10 {
		t.Errorf("%d runs hold %d scores, want %d", len(runs), scored, writers*10)
	}
}

func TestNothingIsWrittenToADamagedStore(t *testing.T) {
	path := closedStore(t)
	// Neither opening the store nor adding a run reads this table.
	db, err := sql.Open("sqlite", path)
	must(t, err)
	var offset int
	err = db.QueryRow("SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size WHERE name = 'reviews'").Scan(&offset)
	must(t, errors.Join(err, db.Close()))
	damaged, err := os.ReadFile(path)
	must(t, err)
	copy(damaged[offset:], "not a page")
	must(t, os.WriteFile(path, damaged, 0o600))

	s, err := Open(t.Context(), path)
	must(t, err)
	_, _, err = s.Pin(t.Context(), "latest")
	wantError(t, err, "is damaged")
	wantError(t, s.Check(t.Context()), "killpoint export")
	_, err = s.Attempts(t.Context(), "latest")
	must(t, errors.Join(err, s.Close()))
	if after, _ := os.ReadFile(path); !bytes.Equal(damaged, after) {
		t.Error("the file was changed")
	}
}

package database

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func openAt(t *testing.T, path string) *File {
	t.Helper()
	f, err := Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	return f
}

func pragma(t *testing.T, f *File, name string) (value string) {
	t.Helper()
	if err := f.db.QueryRow("PRAGMA " + name).Scan(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

// The driver ignores a misspelt pragma, so they are read back.
func TestPragmasTookEffect(t *testing.T) {
	f := openAt(t, filepath.Join(t.TempDir(), "results.db"))
	for name, want := range map[string]string{"journal_mode": "wal", "foreign_keys": "1", "synchronous": "2", "fullfsync": "1", "busy_timeout": "120000"} {
		if got := pragma(t, f, name); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestMigrationIsAllOrNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.db")
	f := openAt(t, path)
	before := pragma(t, f, "user_version")
	released := migrations
	t.Cleanup(func() { migrations = released })

	migrations = append(slices.Clone(released), "CREATE TABLE later (x)", "not SQL")
	if _, err := Open(t.Context(), path); err == nil || pragma(t, f, "user_version") != before {
		t.Fatalf("a broken migration gave %v and version %s", err, pragma(t, f, "user_version"))
	}
	migrations = migrations[:len(released)+1]
	if _, err := openAt(t, path).db.Exec("SELECT x FROM later"); err != nil {
		t.Errorf("the migration did not run: %v", err)
	}
}

func TestFullDiskHarmsNothing(t *testing.T) {
	f := openAt(t, filepath.Join(t.TempDir(), "results.db"))
	f.db.SetMaxOpenConns(1) // the limit on pages belongs to one connection
	pragma(t, f, "max_page_count = 50")
	addPacket := func(digest, body string) error {
		return f.Write(t.Context(), func(tx *Tx) error {
			_, err := tx.Exec("INSERT INTO packets (digest, body) VALUES (?, ?)", digest, body)
			return err
		})
	}

	if err := addPacket("big", strings.Repeat("x", 1<<20)); err == nil || !strings.Contains(err.Error(), "the disk is full") {
		t.Errorf("the error is %v", err)
	}
	if err := addPacket("small", "{}"); err != nil {
		t.Error(err)
	}
	if err := f.Check(t.Context()); err != nil {
		t.Error(err)
	}
}

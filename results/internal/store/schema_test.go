package store

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"killpoint/results/internal/record"
)

func openAt(t *testing.T, path string) *Store {
	t.Helper()
	s, err := Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func pragma(t *testing.T, s *Store, name string) (value string) {
	t.Helper()
	if err := s.db.QueryRow("PRAGMA " + name).Scan(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

// The driver ignores a misspelt pragma, so they are read back.
func TestPragmasTookEffect(t *testing.T) {
	s := openAt(t, filepath.Join(t.TempDir(), "results.db"))
	for name, want := range map[string]string{"journal_mode": "wal", "foreign_keys": "1", "synchronous": "2", "busy_timeout": "120000"} {
		if got := pragma(t, s, name); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestMigrationIsAllOrNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.db")
	s := openAt(t, path)
	before := pragma(t, s, "user_version")
	released := migrations
	t.Cleanup(func() { migrations = released })

	migrations = append(slices.Clone(released), "CREATE TABLE later (x)", "not SQL")
	if _, err := Open(t.Context(), path); err == nil || pragma(t, s, "user_version") != before {
		t.Fatalf("a broken migration gave %v and version %s", err, pragma(t, s, "user_version"))
	}
	migrations = migrations[:len(released)+1]
	if _, err := openAt(t, path).db.Exec("SELECT x FROM later"); err != nil {
		t.Errorf("the migration did not run: %v", err)
	}
}

func TestFullDiskHarmsNothing(t *testing.T) {
	s := openAt(t, filepath.Join(t.TempDir(), "results.db"))
	s.db.SetMaxOpenConns(1) // the limit on pages belongs to one connection
	pragma(t, s, "max_page_count = 50")

	err := s.AddPacket(t.Context(), record.Packet{ID: "big", Digest: "1", Message: strings.Repeat("x", 1<<20)})
	if err == nil || !strings.Contains(err.Error(), "the disk is full") {
		t.Errorf("the error is %v", err)
	}
	if err := s.AddPacket(t.Context(), record.Packet{ID: "small", Digest: "2"}); err != nil {
		t.Error(err)
	}
	if err := s.Check(t.Context()); err != nil {
		t.Error(err)
	}
}

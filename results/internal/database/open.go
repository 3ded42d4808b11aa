package database

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	codes "modernc.org/sqlite/lib"
)

// lockWait is how long a write waits for another process, which may be in a long import.
const lockWait = 2 * time.Minute

// Open opens the store at path, and creates it and its folder if need be.
func Open(ctx context.Context, path string) (*File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, fmt.Errorf("cannot make the folder for the store %s: %w; choose another place with --store", path, err)
	}
	f, err := connect(path, "mode=rwc")
	if err != nil {
		return nil, err
	}
	return f.ready(ctx)
}

// OpenExisting opens the store at path and creates nothing.
func OpenExisting(ctx context.Context, path string) (*File, error) {
	f, err := connect(path, "mode=rw")
	if err != nil {
		return nil, err
	}
	if err = f.prepare(ctx); err == nil {
		return f, nil
	}
	f.db.Close()
	if readOnly := openReadOnly(ctx, path, err); readOnly != nil {
		return readOnly, nil
	}
	return nil, f.explain(err)
}

// OpenScratch opens an empty store in memory. The name stands for its path in errors.
func OpenScratch(ctx context.Context, name string) (*File, error) {
	db, err := sql.Open("sqlite", "file::memory:?_pragma=foreign_keys(1)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // each connection would be a database of its own
	return (&File{path: name, db: db}).ready(ctx)
}

// openReadOnly reads a store in a read-only folder or on a full disk, where SQLite cannot make the
// side files that even a reader needs. That is safe only while no write-ahead log holds newer records.
func openReadOnly(ctx context.Context, path string, cause error) *File {
	noSideFiles := []int{codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN, codes.SQLITE_IOERR, codes.SQLITE_FULL}
	log, err := os.Stat(path + "-wal")
	if !slices.Contains(noSideFiles, resultCode(cause)) || (err == nil && log.Size() > 0) {
		return nil
	}
	f, err := connect(path, "mode=ro&immutable=1")
	if err == nil {
		f.unwritable = cause
		f, _ = f.ready(ctx)
	}
	return f
}

func (f *File) ready(ctx context.Context) (*File, error) {
	if err := f.prepare(ctx); err != nil {
		f.db.Close()
		return nil, f.explain(err)
	}
	return f, nil
}

func connect(path, mode string) (*File, error) {
	f := &File{path: path}
	switch info, err := os.Stat(path); {
	case err != nil:
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("the store %s is not a file: give --store a file's path, such as results.db", path)
	case info.Size() == 1: // SQLite would take it for an empty file and write over it
		return nil, f.explain(errForeign)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{
		Scheme: "file",
		Path:   "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"),
		// A commit is synced before it returns, so that a power cut loses no paid reply. On macOS only fullfsync reaches the drive.
		RawQuery: fmt.Sprintf("%s&_txlock=immediate&_pragma=busy_timeout(%d)&_pragma=foreign_keys(1)&_pragma=synchronous(FULL)&_pragma=fullfsync(1)",
			mode, lockWait.Milliseconds()),
	}
	if f.db, err = sql.Open("sqlite", address.String()); err != nil {
		return nil, err
	}
	return f, nil
}

// prepare brings the schema up to date. Processes that switch a new file to write-ahead logging
// together can be refused at once, whatever the busy timeout, so it tries again.
func (f *File) prepare(ctx context.Context) error {
	deadline := time.Now().Add(lockWait)
	for {
		err := f.upgrade(ctx)
		if resultCode(err) != codes.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (f *File) upgrade(ctx context.Context) error {
	var version int
	err := f.transact(ctx, true, func(tx *Tx) (err error) {
		version, err = schemaVersion(tx)
		return err
	})
	if err != nil || version == len(migrations) {
		return err
	}
	if _, err := f.db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return f.transact(ctx, false, migrate)
}

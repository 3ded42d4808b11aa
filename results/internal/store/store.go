// Package store keeps records in one SQLite file, which several processes may write at once.
// Records are only added.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	codes "modernc.org/sqlite/lib"
)

// lockWait is how long a write waits for another process, which may be in a long import.
const lockWait = 2 * time.Minute

// Store is an open store. It is safe for concurrent use.
type Store struct {
	path string
	db   *sql.DB
	// writing queues this process's writers, which would otherwise poll SQLite's lock.
	writing sync.Mutex
	// unwritable is why the store could be opened only for reading.
	unwritable error
}

// Open opens the store at path, and creates it and its folder if need be.
func Open(ctx context.Context, path string) (*Store, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, fmt.Errorf("cannot make the folder for the store %s: %w; choose another place with --store", path, err)
	}
	s, err := connect(path, "mode=rwc")
	if err != nil {
		return nil, err
	}
	return s.ready(ctx)
}

// OpenExisting opens the store at path and creates nothing. With no store there it gives ErrNoStore.
func OpenExisting(ctx context.Context, path string) (*Store, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && info.Mode().IsRegular() && info.Size() == 0) {
		return nil, fmt.Errorf("%w: there is no store at %s; make one with `killpoint run`, `grade` or `import`, or name another with --store", ErrNoStore, path)
	}
	s, err := connect(path, "mode=rw")
	if err != nil {
		return nil, err
	}
	if err = s.prepare(ctx); err == nil {
		return s, nil
	}
	s.db.Close()
	if frozen := openFrozen(ctx, path, err); frozen != nil {
		return frozen, nil
	}
	return nil, s.explain(err)
}

// openFrozen reads a store in a read-only folder or on a full disk, where SQLite cannot make the
// side files that even a reader needs. That is safe only while no log holds newer records.
func openFrozen(ctx context.Context, path string, cause error) *Store {
	noSideFiles := []int{codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN, codes.SQLITE_IOERR, codes.SQLITE_FULL}
	log, err := os.Stat(path + "-wal")
	if !slices.Contains(noSideFiles, resultCode(cause)) || (err == nil && log.Size() > 0) {
		return nil
	}
	s, err := connect(path, "mode=ro&immutable=1")
	if err == nil {
		s.unwritable = cause
		s, _ = s.ready(ctx)
	}
	return s
}

// OpenScratch opens an empty store in memory. The name stands for its path in errors.
func OpenScratch(ctx context.Context, name string) (*Store, error) {
	db, err := sql.Open("sqlite", "file::memory:?_pragma=foreign_keys(1)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // each connection would be a database of its own
	return (&Store{path: name, db: db}).ready(ctx)
}

func (s *Store) ready(ctx context.Context) (*Store, error) {
	if err := s.prepare(ctx); err != nil {
		s.db.Close()
		return nil, s.explain(err)
	}
	return s, nil
}

func connect(path, mode string) (*Store, error) {
	s := &Store{path: path}
	switch info, err := os.Stat(path); {
	case err != nil:
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("the store %s is not a file: give --store a file's path, such as results.db", path)
	case info.Size() == 1: // SQLite would take it for an empty file and write over it
		return nil, s.explain(errForeign)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{
		Scheme: "file",
		Path:   "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"),
		// A commit is synced before it returns, so that a power cut loses no paid reply.
		RawQuery: fmt.Sprintf("%s&_txlock=immediate&_pragma=busy_timeout(%d)&_pragma=foreign_keys(1)&_pragma=synchronous(FULL)",
			mode, lockWait.Milliseconds()),
	}
	if s.db, err = sql.Open("sqlite", address.String()); err != nil {
		return nil, err
	}
	return s, nil
}

// prepare brings the schema up to date. Processes that switch a new file to write-ahead logging
// together can be refused at once, whatever the busy timeout, so it tries again.
func (s *Store) prepare(ctx context.Context) error {
	deadline := time.Now().Add(lockWait)
	for {
		err := s.upgrade(ctx)
		if resultCode(err) != codes.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (s *Store) upgrade(ctx context.Context) error {
	var version int
	err := s.transact(ctx, true, func(tx *sql.Tx) (err error) {
		version, err = schemaVersion(ctx, tx)
		return err
	})
	if err != nil || version == len(migrations) {
		return err
	}
	if _, err := s.db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return s.transact(ctx, false, func(tx *sql.Tx) error { return migrate(ctx, tx) })
}

// Path is the path that the store was opened with.
func (s *Store) Path() string { return s.path }

// Close closes the store.
func (s *Store) Close() error { return s.explain(s.db.Close()) }

// Check reads the whole file for damage, and proves that it can be written.
func (s *Store) Check(ctx context.Context) error {
	var result string
	if err := s.db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&result); err != nil {
		return s.explain(err)
	}
	if result != "ok" {
		return fmt.Errorf("the store %s is damaged: %s; restore a copy, or import your exports into a new file with --store",
			s.path, strings.Join(strings.Fields(result), " "))
	}
	return s.write(ctx, func(tx *txn) error { return migrate(tx.ctx, tx.sql) })
}

// read runs fn on one consistent view of the store.
func (s *Store) read(ctx context.Context, fn func(*txn) error) error {
	return s.explain(s.transact(ctx, true, func(tx *sql.Tx) error { return fn(newTxn(ctx, tx)) }))
}

// write stores all that fn writes, or nothing.
func (s *Store) write(ctx context.Context, fn func(*txn) error) error {
	if s.unwritable != nil {
		return s.explain(s.unwritable)
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.explain(s.transact(ctx, false, func(tx *sql.Tx) error { return fn(newTxn(ctx, tx)) }))
}

// fetch is read for a function that returns a value.
func fetch[T any](ctx context.Context, s *Store, fn func(*txn) (T, error)) (T, error) {
	var value T
	err := s.read(ctx, func(tx *txn) (err error) {
		value, err = fn(tx)
		return err
	})
	return value, err
}

func (s *Store) transact(ctx context.Context, readOnly bool, fn func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: readOnly})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err = fn(tx); err == nil {
		err = tx.Commit()
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

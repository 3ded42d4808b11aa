package results

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"killpoint/results/internal/database"
)

var (
	// ErrNoStore means that there is no store at the path.
	ErrNoStore = errors.New("no results yet")
	// ErrNotFound means that the store has no such record.
	ErrNotFound = errors.New("not found")
	// ErrAnswered means that the attempt already has its answer, which was kept.
	ErrAnswered = errors.New("the attempt already has an answer")

	// errAmbiguous means that a prefix fits several attempts.
	errAmbiguous = errors.New("give more of the id")
)

// notFoundError is ErrNotFound in words that fit the case.
type notFoundError string

func (e notFoundError) Error() string        { return string(e) }
func (e notFoundError) Is(target error) bool { return target == ErrNotFound }

func notFound(format string, args ...any) error { return notFoundError(fmt.Sprintf(format, args...)) }

// Store is one SQLite file of records, which are only ever added.
// Several goroutines and several processes may use it at once.
//
// A run is named by its id, a unique prefix of that, its name, "latest" (or "") or "baseline".
// An attempt is named by its id or a unique prefix.
type Store struct{ file *database.File }

// Open opens the store at path, and creates it and its folder if need be.
func Open(ctx context.Context, path string) (*Store, error) {
	return newStore(database.Open(ctx, path))
}

// OpenExisting opens the store at path and creates nothing. With no store there it gives ErrNoStore.
func OpenExisting(ctx context.Context, path string) (*Store, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && info.Mode().IsRegular() && info.Size() == 0) {
		return nil, fmt.Errorf("%w: there is no store at %s; make one with `killpoint run`, `grade` or `import`, or name another with --store", ErrNoStore, path)
	}
	return newStore(database.OpenExisting(ctx, path))
}

// openScratch opens an empty store in memory. The name stands for its path in errors.
func openScratch(ctx context.Context, name string) (*Store, error) {
	return newStore(database.OpenScratch(ctx, name))
}

func newStore(file *database.File, err error) (*Store, error) {
	if err != nil {
		return nil, err
	}
	return &Store{file}, nil
}

// Close closes the store.
func (s *Store) Close() error { return s.file.Close() }

// Check reads the whole file for damage, and proves that it can be written.
func (s *Store) Check(ctx context.Context) error { return s.file.Check(ctx) }

// txn is one transaction. It decodes each row that attempts share only once.
// In the tables, seq is a row's own number, by which other rows point to it.
type txn struct {
	*database.Tx
	packets    map[int64]*Packet
	candidates map[int64]*Candidate
	summaries  map[int64]*Summary
}

func newTxn(tx *database.Tx) *txn {
	noVerdict := map[int64]*Summary{0: {}}
	return &txn{Tx: tx, packets: map[int64]*Packet{}, candidates: map[int64]*Candidate{}, summaries: noVerdict}
}

// read runs fn on one consistent view of the store.
func (s *Store) read(ctx context.Context, fn func(*txn) error) error {
	return s.file.Read(ctx, func(tx *database.Tx) error { return fn(newTxn(tx)) })
}

// write stores all that fn writes, or nothing.
func (s *Store) write(ctx context.Context, fn func(*txn) error) error {
	return s.file.Write(ctx, func(tx *database.Tx) error { return fn(newTxn(tx)) })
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

// sharedRow decodes the body of a row that many attempts point to.
func sharedRow[T any](tx *txn, table string, cache map[int64]*T, seq int64) (*T, error) {
	if value, ok := cache[seq]; ok {
		return value, nil
	}
	body, err := database.First[[]byte](tx.Tx, "SELECT body FROM "+table+" WHERE seq = ?", seq)
	if err != nil {
		return nil, err
	}
	value := new(T)
	if err := decodeBody(body, value); err != nil {
		return nil, err
	}
	cache[seq] = value
	return value, nil
}

// intern returns the seq of the row with this body, adding it if it is new.
func (tx *txn) intern(table string, value any) (int64, error) {
	body, err := encodeBody(value)
	if err != nil {
		return 0, err
	}
	seq, err := database.First[int64](tx.Tx, "SELECT seq FROM "+table+" WHERE body = ?", body)
	if err != nil || seq != 0 {
		return seq, err
	}
	return tx.Exec("INSERT INTO "+table+" (body) VALUES (?)", body)
}

func encodeBody(value any) (string, error) {
	body, err := json.Marshal(value)
	return string(body), err
}

func decodeBody(body []byte, value any) error {
	if err := json.Unmarshal(body, value); err != nil {
		return fmt.Errorf("a record in the store is damaged: %w", err)
	}
	return nil
}

func fromMicros(micros int64) time.Time { return time.UnixMicro(micros).UTC() }

// orNow rounds a time to what the store keeps. The zero time becomes now.
func orNow(t time.Time) time.Time {
	if t.IsZero() {
		t = time.Now()
	}
	return fromMicros(t.UnixMicro())
}

// timeAfter returns now, or just past last if a clock has gone back: a new record always sorts last.
func timeAfter(last int64) time.Time { return fromMicros(max(time.Now().UnixMicro(), last+1)) }

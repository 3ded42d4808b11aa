package results

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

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

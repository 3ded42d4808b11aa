// Package results stores runs, answers, verdicts and reviews, and derives reports and the gate's
// decision from them. It asks no model and runs no candidate's code.
package results

import (
	"context"

	"killpoint/results/internal/store"
)

var (
	// ErrNoStore means that there is no store at the path.
	ErrNoStore = store.ErrNoStore
	// ErrNotFound means that the store has no such record.
	ErrNotFound = store.ErrNotFound
	// ErrAnswered means that the attempt already has its answer, which was kept.
	ErrAnswered = store.ErrAnswered
)

// Store is one SQLite file of records, which are only ever added.
// Several goroutines and several processes may use it at once.
//
// A run is named by its id, a unique prefix of that, its name, "latest" (or "") or "baseline".
// An attempt is named by its id or a unique prefix.
type Store struct{ db *store.Store }

// Open opens the store at path, and creates it if need be.
func Open(ctx context.Context, path string) (*Store, error) { return wrap(store.Open(ctx, path)) }

// OpenExisting opens the store at path and creates nothing. With no store there it gives ErrNoStore.
func OpenExisting(ctx context.Context, path string) (*Store, error) {
	return wrap(store.OpenExisting(ctx, path))
}

func wrap(db *store.Store, err error) (*Store, error) {
	if err != nil {
		return nil, err
	}
	return &Store{db}, nil
}

// Close closes the store.
func (s *Store) Close() error { return s.db.Close() }

// Check reads the whole file for damage, and proves that it can be written.
func (s *Store) Check(ctx context.Context) error { return s.db.Check(ctx) }

// CreateRun stores a plan and returns its run with the attempts to make: for a shard, its share alone.
func (s *Store) CreateRun(ctx context.Context, plan Plan) (Run, []Attempt, error) {
	return s.db.CreateRun(ctx, plan)
}

// AddPacket stores a packet that is in no plan, such as the newer one of a regrade.
func (s *Store) AddPacket(ctx context.Context, p Packet) error { return s.db.AddPacket(ctx, p) }

// AddAnswer stores an attempt's one answer, even after ctx is cancelled. A second gives ErrAnswered.
func (s *Store) AddAnswer(ctx context.Context, attempt string, a Answer) error {
	return s.db.AddAnswer(ctx, attempt, a)
}

// AddVerdict adds a verdict to an attempt's earlier ones, even after ctx is cancelled.
func (s *Store) AddVerdict(ctx context.Context, attempt string, g Grading) error {
	return s.db.AddVerdict(ctx, attempt, g)
}

// Runs lists every run, the newest first.
func (s *Store) Runs(ctx context.Context) ([]Run, error) { return s.db.Runs(ctx) }

// Run finds a run. Of several with one name it takes the newest.
func (s *Store) Run(ctx context.Context, run string) (Run, error) { return s.db.Run(ctx, run) }

// Attempts returns a run's attempts in the order of its plan.
func (s *Store) Attempts(ctx context.Context, run string) ([]Attempt, error) {
	return s.db.Attempts(ctx, run)
}

// Attempt finds an attempt.
func (s *Store) Attempt(ctx context.Context, attempt string) (Attempt, error) {
	return s.db.Attempt(ctx, attempt)
}

// Answer returns an attempt's answer, or nil if none came.
func (s *Store) Answer(ctx context.Context, attempt string) (*Answer, error) {
	return s.db.Answer(ctx, attempt)
}

// Verdict returns the verdict that counts: the latest pass or fail or, with none, the latest of all.
// It is nil if the attempt has no verdict.
func (s *Store) Verdict(ctx context.Context, attempt string) (*Grading, error) {
	return s.db.Verdict(ctx, attempt)
}

// Verdicts returns all of an attempt's verdicts, the oldest first.
func (s *Store) Verdicts(ctx context.Context, attempt string) ([]Grading, error) {
	return s.db.Verdicts(ctx, attempt)
}

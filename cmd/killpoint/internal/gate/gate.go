// Package gate chooses what the gate command judges, and how old that may be. Package results compares the runs.
package gate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"killpoint/results"
)

// DefaultMaxAge is under a day, so that last night's run cannot stand in for one that never started.
const DefaultMaxAge = 20 * time.Hour

// ErrCannotTell means that there is no run to judge, as when tonight's never started.
var ErrCannotTell = errors.New("cannot tell")

// OpenStore opens the store whose run is to be judged. A store with no runs gives ErrCannotTell. So does a
// missing store if a baseline is named, since then the baseline need not be in it.
func OpenStore(ctx context.Context, path, baseline string) (*results.Store, error) {
	store, err := results.OpenExisting(ctx, path)
	if errors.Is(err, results.ErrNoStore) && baseline != "" {
		return nil, fmt.Errorf("%w: %w", ErrCannotTell, err)
	}
	if err != nil {
		return nil, err
	}
	if _, err := store.Run(ctx, "latest"); errors.Is(err, results.ErrNotFound) {
		store.Close()
		return nil, fmt.Errorf("%w: %w", ErrCannotTell, err)
	}
	return store, nil
}

// MaxAge is how old a run may be when the user sets no limit. A run given by its id may have any age,
// which is 0. "latest" or a name may find last night's run in place of tonight's, and gets DefaultMaxAge.
func MaxAge(ctx context.Context, store *results.Store, reference string) time.Duration {
	run, err := store.Run(ctx, reference)
	if err != nil || slices.Contains([]string{"", "latest", run.Name}, reference) {
		return DefaultMaxAge
	}
	return 0
}

// IsExport tells an exported file from a run's name. A name in .jsonl is a file even if it is missing,
// so that the error speaks of a file.
func IsExport(baseline string) bool {
	info, err := os.Stat(baseline)
	return (err == nil && !info.IsDir()) || baseline == "-" || strings.HasSuffix(baseline, ".jsonl")
}

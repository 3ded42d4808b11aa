package results

import (
	"context"
	"io"

	"killpoint/results/internal/exchange"
	"killpoint/results/internal/report"
	"killpoint/results/internal/store"
)

type (
	// Source is an export to read, with a name for errors.
	Source = exchange.Source
	// Imported is what an import did to one run.
	Imported = store.Merged
)

// Export writes the runs of a query, each of them whole, as JSON Lines, and returns them.
func (s *Store) Export(ctx context.Context, w io.Writer, q Query) ([]Run, error) {
	runs, err := report.Select(ctx, s.db, q)
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(runs))
	for i, run := range runs {
		ids[i] = run.ID
	}
	return runs, exchange.Export(ctx, w, s.db, ids)
}

// Import adds what the store lacks of some exports: all of it or, on any error, nothing.
// Shards of one plan become one run.
func (s *Store) Import(ctx context.Context, sources ...Source) ([]Imported, error) {
	return exchange.Import(ctx, s.db, sources)
}

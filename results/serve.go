package results

import (
	"context"

	"killpoint/results/internal/viewer"
)

// ServeOptions say where the viewer listens and who may use it.
type ServeOptions = viewer.Options

// ErrNeedsToken means that the viewer would be reachable from other machines, and has no token.
var ErrNeedsToken = viewer.ErrNeedsToken

// Serve runs the viewer, a web page for reading results and reviewing drafts, until ctx is cancelled.
func (s *Store) Serve(ctx context.Context, options ServeOptions) error {
	return viewer.Serve(ctx, s.db, options)
}

package docker

import (
	"context"
	"errors"

	"killpoint/sandbox/internal/backend"
)

// ErrNoEngine means that no engine was named and none was found.
var ErrNoEngine = errors.New("no Docker engine was found")

// Open connects to the engine.
func Open(context.Context, func(string)) (backend.Backend, error) { return nil, ErrNoEngine }

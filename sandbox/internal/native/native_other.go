//go:build !linux

package native

import (
	"context"
	"errors"

	"killpoint/sandbox/internal/backend"
)

// Open fails, since only Linux has the namespaces that this sandbox is made of.
func Open(context.Context, func(string)) (backend.Backend, error) {
	return nil, errors.New("the native sandbox needs Linux; use Docker or Podman here")
}

package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"killpoint/results"
)

// Store checks that the store at path is sound or, if there is none, that one could be made.
func Store(ctx context.Context, path string) Check {
	state := "is sound and can be written"
	store, err := results.OpenExisting(ctx, path)
	if errors.Is(err, results.ErrNoStore) {
		state, err = "will be made by the first run", canCreate(path)
	} else if err == nil {
		defer store.Close()
		err = store.Check(ctx)
	}
	if err != nil {
		return fault("store", err, "choose another file with --store or KILLPOINT_STORE")
	}
	return Check{"store", OK, path + " " + state, ""}
}

// canCreate tries a file in the nearest folder that exists, and leaves nothing behind.
func canCreate(path string) error {
	const newStoreBytes = 256 << 10
	folder := filepath.Dir(path)
	for _, err := os.Stat(folder); errors.Is(err, os.ErrNotExist) && folder != filepath.Dir(folder); _, err = os.Stat(folder) {
		folder = filepath.Dir(folder)
	}
	file, err := os.CreateTemp(folder, ".killpoint-doctor-")
	if err == nil {
		// A full disk still has room for an empty file.
		_, err = file.Write(make([]byte, newStoreBytes))
		err = errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	if err != nil {
		return fmt.Errorf("%s cannot be made: %w", path, err)
	}
	return nil
}

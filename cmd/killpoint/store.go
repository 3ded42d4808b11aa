package main

import (
	"path/filepath"

	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/pipeline"
	"killpoint/results"
)

var defaultStore = filepath.Join(".killpoint", "results.db")

func storeFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "store", Usage: "the results `FILE`", Value: defaultStore,
		EnvVars: []string{"KILLPOINT_STORE"}, TakesFile: true,
	}
}

// storePath is the store that the command line or the environment names.
func storePath(c *cli.Context) string {
	if path := c.String("store"); path != "" {
		return path
	}
	return defaultStore
}

// openStore opens the store, and creates it if need be. The caller closes it.
func openStore(c *cli.Context) (*results.Store, error) {
	return results.Open(c.Context, storePath(c))
}

// openExistingStore is openStore for a command that has no use for an empty store.
func openExistingStore(c *cli.Context) (*results.Store, error) {
	return results.OpenExisting(c.Context, storePath(c))
}

func newPipeline(c *cli.Context, store *results.Store) *pipeline.Pipeline {
	return &pipeline.Pipeline{Store: store, StorePath: storePath(c), Harness: version()}
}

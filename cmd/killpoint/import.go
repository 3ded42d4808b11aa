package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/describe"
	"killpoint/results"
)

func importCommand() *cli.Command {
	return &cli.Command{
		Name:      "import",
		Usage:     "add exported runs to the store, and join their shards",
		ArgsUsage: "FILE...",
		Description: `Importing a file again changes nothing. If any file is damaged, nothing is imported.
A FILE of - is standard input.

Examples:
  killpoint import shards/*.jsonl
  ssh builder killpoint export | killpoint import -`,
		Flags:  []cli.Flag{storeFlag(), jsonFlag()},
		Action: importRuns,
	}
}

func importRuns(c *cli.Context) error {
	var sources []results.Source
	for _, path := range c.Args().Slice() {
		source, closer, err := openExport(c, path)
		if err != nil {
			return fmt.Errorf("%w\nnothing was imported", err)
		}
		defer closer.Close()
		sources = append(sources, source)
	}
	store, err := openStore(c)
	if err != nil {
		return err
	}
	defer store.Close()
	imported, err := store.Import(c.Context, sources...)
	if err != nil {
		return fmt.Errorf("%w\nnothing was imported", err)
	}
	for _, run := range imported {
		if err := printResult(c, run, describe.Import(run)); err != nil {
			return err
		}
	}
	return nil
}

// openExport opens a file or standard input. It reads a pipe into memory, since an export is read twice.
func openExport(c *cli.Context, path string) (results.Source, io.Closer, error) {
	input, err := openInput(c, path)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there is no file %s: `killpoint export` makes one", path)
	}
	if err != nil {
		return results.Source{}, nil, err
	}
	if file, isFile := input.(*os.File); !isFile {
		path = "standard input"
	} else if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return results.Source{Name: path, Data: file}, file, nil
	}
	data, err := io.ReadAll(input)
	if err != nil {
		return results.Source{}, nil, errors.Join(err, input.Close())
	}
	return results.Source{Name: path, Data: bytes.NewReader(data)}, input, nil
}

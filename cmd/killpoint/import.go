package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/internal/text"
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
	if err := needArgs(c, 1, -1); err != nil {
		return err
	}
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
		if c.Bool("json") {
			err = printJSON(c, run)
		} else {
			_, err = io.WriteString(c.App.Writer, describeImport(run))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// openExport reads a pipe into memory, since an export is read twice.
func openExport(c *cli.Context, path string) (results.Source, io.Closer, error) {
	source, input := results.Source{Name: "standard input"}, io.NopCloser(c.App.Reader)
	if path != "-" {
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			return source, nil, fmt.Errorf("there is no file %s: `killpoint export` makes one", path)
		}
		if err != nil {
			return source, nil, err
		}
		source.Name, input = path, file
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			source.Data = file
			return source, file, nil
		}
	}
	data, err := io.ReadAll(input)
	if err != nil {
		return source, nil, errors.Join(err, input.Close())
	}
	source.Data = bytes.NewReader(data)
	return source, input, nil
}

func describeImport(r results.Imported) string {
	var added []string
	for _, shard := range r.Shards[:min(len(r.Shards), 20)] {
		added = append(added, fmt.Sprintf("shard %d/%d", shard, r.Run.Parts[0].Shard.Count))
	}
	if more := len(r.Shards) - len(added); more > 0 {
		added = append(added, text.Count(more, "more shard"))
	}
	counts := []int{r.Attempts, r.Answers, r.Verdicts, r.Reviews}
	for i, noun := range []string{"attempt", "answer", "verdict", "review"} {
		if counts[i] > 0 {
			added = append(added, text.Count(counts[i], noun))
		}
	}
	var summary string
	switch {
	case r.New:
		summary = strings.TrimSuffix(fmt.Sprintf("Imported run %s: %s", runWithName(r.Run), strings.Join(added, ", ")), ": ")
	case len(added) > 0:
		summary = fmt.Sprintf("Added to run %s, which was already here: %s", runWithName(r.Run), strings.Join(added, ", "))
	default:
		summary = fmt.Sprintf("Run %s is already here: nothing new", runWithName(r.Run))
	}
	description := text.Hang("", summary+".")
	for _, note := range []string{r.Apart, results.Unfinished(r.Run)} {
		if note != "" {
			description += text.Hang("- ", note)
		}
	}
	return description
}

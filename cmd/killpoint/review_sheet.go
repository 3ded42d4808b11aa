package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/internal/text"
	"killpoint/results"
)

func reviewSheetCommand() *cli.Command {
	return &cli.Command{
		Name:      "sheet",
		Usage:     "write a blind sheet of a run's distinct drafts, to fill in",
		ArgsUsage: "[RUN]",
		Description: `RUN is the latest by default. The sheet names neither candidates nor verdicts.

Examples:
  killpoint review sheet > sheet.csv
  killpoint review sheet nightly --wide --reviewer Ann --output ann.xlsx --drafts drafts`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write a new `FILE`: .csv, .tsv or .xlsx", TakesFile: true},
			switchFlag("", "wide", "one row a draft, with a column for each criterion"),
			valueFlag("", "reviewer", "fill in the reviewer's `NAME`"),
			switchFlag("", "new", "leave out the drafts that --reviewer has already reviewed"),
			&cli.StringFlag{Name: "drafts", Usage: "also write the prompts and drafts as text files in `DIR`", TakesFile: true},
			storeFlag(),
		},
		Action: reviewSheet,
	}
}

func reviewSheet(c *cli.Context) error {
	if err := needArgs(c, 0, 1); err != nil {
		return err
	}
	output, folder := c.String("output"), c.String("drafts")
	if output == "-" {
		output = ""
	}
	options := results.SheetOptions{Wide: c.Bool("wide"), Reviewer: c.String("reviewer"), OnlyNew: c.Bool("new")}
	if options.OnlyNew && options.Reviewer == "" {
		return usagef(c, "--new needs --reviewer")
	}
	options.Format = strings.ToLower(strings.TrimPrefix(filepath.Ext(output), "."))
	if folder != "" {
		options.View = func(attempt string) string { return draftFile(folder, attempt) }
	}
	store, err := openExistingStore(c)
	if err != nil {
		return err
	}
	defer store.Close()

	var sheet bytes.Buffer
	attempts, err := store.WriteSheet(c.Context, &sheet, c.Args().First(), options)
	if err != nil {
		return err
	}
	if output == "" {
		_, err = sheet.WriteTo(c.App.Writer)
	} else {
		err = writeNewSheet(output, sheet.Bytes())
	}
	if err == nil && folder != "" {
		err = writeDrafts(c, store, folder, attempts)
	}
	if err != nil {
		return err
	}
	if len(attempts) == 0 {
		notef(c, "the sheet has no rows: this run has no patch that awaits a review")
	} else {
		notef(c, "%s to review; the view column says where to read each", text.Count(len(attempts), "distinct draft"))
	}
	return nil
}

// writeNewSheet replaces no other content: a sheet of that name may hold hours of marks.
func writeNewSheet(path string, sheet []byte) error {
	existing, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err == nil && existing.Mode().IsRegular() && existing.Size() > 0 {
		if content, _ := os.ReadFile(path); !bytes.Equal(content, sheet) {
			return withHint(fmt.Errorf("%s exists, and may hold marks", path), "choose another name, or delete it first")
		}
	}
	return os.WriteFile(path, sheet, 0o666)
}

func draftFile(folder, attempt string) string {
	return filepath.Join(folder, filepath.Base(attempt)+".txt")
}

func writeDrafts(c *cli.Context, store *results.Store, folder string, attempts []string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for _, attempt := range attempts {
		draft, err := store.Draft(c.Context, attempt)
		if err != nil {
			return err
		}
		if err := os.WriteFile(draftFile(folder, attempt), []byte(draft.Text()), 0o666); err != nil {
			return err
		}
		if err := os.WriteFile(draftFile(folder, "prompt-"+draft.Packet), []byte(draft.Prompt), 0o666); err != nil {
			return err
		}
	}
	return nil
}

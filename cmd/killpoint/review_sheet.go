package main

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/reviewing"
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
			valueFlag("", "output", "write a new `FILE`: .csv, .tsv or .xlsx", "o"),
			switchFlag("", "wide", "one row a draft, with a column for each criterion"),
			valueFlag("", "reviewer", "fill in the reviewer's `NAME`"),
			switchFlag("", "new", "leave out the drafts that --reviewer has already reviewed"),
			valueFlag("", "drafts", "also write the prompts and drafts as text files in `DIR`"),
			storeFlag(),
		},
		Action: reviewSheet,
	}
}

func reviewSheet(c *cli.Context) error {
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
		options.View = func(attempt string) string { return reviewing.DraftFile(folder, attempt) }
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
		err = reviewing.WriteNewSheet(output, sheet.Bytes())
	}
	if err == nil && folder != "" {
		err = reviewing.WriteDrafts(c.Context, store, folder, attempts)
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

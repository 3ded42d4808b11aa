package main

import (
	"bytes"
	"fmt"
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

func reviewImportCommand() *cli.Command {
	return &cli.Command{
		Name:      "import",
		Usage:     "read a filled-in sheet: CSV, TSV, JSON Lines or xlsx",
		ArgsUsage: "FILE",
		Description: `The columns are attempt, reviewer, criterion, score and optionally comment; or attempt, reviewer
and one for each criterion. An empty cell is not marked. If any row is bad, nothing is imported.
FILE may be - for standard input.

Examples:
  killpoint review import sheet.csv
  killpoint review import marks.xlsx --reviewer Ann`,
		Flags: []cli.Flag{
			valueFlag("", "reviewer", "the reviewer's `NAME`, for rows that give none"),
			&cli.StringFlag{Name: "kind", Usage: "the reviewer's `KIND`, for rows that give none: human or model", Value: "human"},
			switchFlag("", "again", "apply a sheet that was imported before, over later revisions"),
			storeFlag(), jsonFlag(),
		},
		Action: reviewImport,
	}
}

func reviewImport(c *cli.Context) error {
	options := results.SheetImportOptions{Reviewer: c.String("reviewer"), Kind: c.String("kind"), Again: c.Bool("again")}
	if options.Kind != "human" && options.Kind != "model" {
		return usagef(c, "--kind is human or model, not %q", options.Kind)
	}
	path := c.Args().First()
	input, err := openInput(c, path)
	if err != nil {
		return err
	}
	defer input.Close()
	file, err := reviewing.ReadSheet(path, input)
	if err != nil {
		return err
	}
	store, err := openExistingStore(c)
	if err != nil {
		return err
	}
	defer store.Close()
	imported, err := store.ImportSheet(c.Context, file, options)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return printSheetImport(c, imported)
}

func printSheetImport(c *cli.Context, imported results.SheetImport) error {
	for _, note := range imported.Notes {
		notef(c, "note: %s", note)
	}
	if imported.Superseded > 0 {
		notef(c, "note: left alone %s revised since this same sheet was imported; --again puts the sheet's marks back",
			text.Count(imported.Superseded, "review"))
	}
	already := imported.Unchanged + imported.Superseded
	summary := "Nothing is marked in this sheet, so nothing was imported."
	if reviews := imported.Added + imported.Revised + already; reviews > 0 {
		summary = fmt.Sprintf("Read %s in %s by %s: %d new, %d revised, %d already imported.",
			text.Count(imported.Marks, "mark"), text.Count(reviews, "review"), strings.Join(imported.Reviewers, ", "),
			imported.Added, imported.Revised, already)
	}
	return printResult(c, imported, text.Hang("", summary))
}

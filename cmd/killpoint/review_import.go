package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/reviewing"
	"killpoint/internal/text"
	"killpoint/results"
)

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
	file, err := reviewing.ReadSheet(path, c.App.Reader)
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

package results

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"killpoint/results/internal/report"
	"killpoint/results/internal/viewer"
)

// Query says what a report covers. The zero value is the latest run.
type Query = report.Query

// Formats lists the formats of a report.
func Formats() []string { return []string{"table", "markdown", "json", "csv", "junit", "html"} }

// WriteReport writes what the runs of a query show, pooled, in one of the Formats.
func (s *Store) WriteReport(ctx context.Context, w io.Writer, q Query, format string) error {
	if format == "html" {
		return viewer.WriteFile(ctx, w, s.db, q)
	}
	r, err := report.Build(ctx, s.db, q)
	if err != nil {
		return err
	}
	switch format {
	case "table", "markdown":
		return r.WriteTables(w, format == "markdown")
	case "json":
		return writeJSON(w, r)
	case "csv":
		return r.WriteCSV(w)
	case "junit":
		return r.WriteJUnit(ctx, w, s.db)
	}
	return fmt.Errorf("a report has no format %q: choose one of %s", format, strings.Join(Formats(), ", "))
}

// WriteHistory writes pass rates run by run, as a table, markdown, json, csv or html.
// It covers every run unless the query names some.
func (s *Store) WriteHistory(ctx context.Context, w io.Writer, q Query, format string) error {
	if format == "html" {
		q.All = true
		return viewer.WriteFile(ctx, w, s.db, q)
	}
	h, err := report.BuildHistory(ctx, s.db, q)
	if err != nil {
		return err
	}
	switch format {
	case "table", "markdown":
		return h.WriteTables(w, format == "markdown")
	case "json":
		return writeJSON(w, h)
	case "csv":
		return h.WriteCSV(w)
	}
	return fmt.Errorf("a history has no format %q: choose table, markdown, json, csv or html", format)
}

// Unfinished says what a run lacks and how to finish it. It is empty for a finished run.
func Unfinished(run Run) string { return report.Unfinished(run) }

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

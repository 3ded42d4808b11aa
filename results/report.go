package results

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// Formats lists the formats of a report.
func Formats() []string { return []string{"table", "markdown", "json", "csv", "junit", "html"} }

// WriteReport writes what the runs of a query show, pooled, in one of the Formats.
func (s *Store) WriteReport(ctx context.Context, w io.Writer, q Query, format string) error {
	if format == "html" {
		return s.writeHTML(ctx, w, q)
	}
	r, err := s.buildReport(ctx, q)
	if err != nil {
		return err
	}
	switch format {
	case "table", "markdown":
		return r.writeTables(w, format == "markdown")
	case "json":
		return writeJSON(w, r)
	case "csv":
		return r.writeCSV(w)
	case "junit":
		return r.writeJUnit(ctx, w, s)
	}
	return fmt.Errorf("a report has no format %q: choose one of %s", format, strings.Join(Formats(), ", "))
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// reportVersion is raised when a field of the JSON is removed or changes its meaning.
const reportVersion = 1

const defaultK = 5

// report is what some runs show, pooled.
type report struct {
	Version int   `json:"version"`
	Runs    []Run `json:"runs"`
	// K is the k that tables show.
	K int `json:"k"`
	// Rows is sorted by packet, then by candidate.
	Rows        []*reportRow     `json:"rows"`
	Comparisons []rateComparison `json:"comparisons"`
	// Notes say what a reader must know before trusting the figures.
	Notes []string `json:"notes"`

	query Query
}

// buildReport reads the runs that a query covers.
func (s *Store) buildReport(ctx context.Context, q Query) (*report, error) {
	runs, err := s.selectRuns(ctx, q)
	if err != nil {
		return nil, err
	}
	var all rowTallies
	if err := s.walkAttempts(ctx, runs, q, func(_ Run, attempts []Attempt) { all.add(attempts) }); err != nil {
		return nil, err
	}
	r := &report{Version: reportVersion, Runs: runs, K: q.K, Rows: all.rows(q.K), query: q}
	if r.K == 0 {
		r.K = defaultK
		for _, row := range r.Rows {
			if row.Scored > 0 {
				r.K = min(r.K, row.Scored)
			}
		}
	}
	r.Comparisons = compareRows(r.Rows)
	r.Notes = r.notes()
	return r, nil
}

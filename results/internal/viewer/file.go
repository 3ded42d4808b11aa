package viewer

import (
	"context"
	"encoding/json"
	"io"
	"slices"

	"killpoint/results/internal/record"
	"killpoint/results/internal/report"
	"killpoint/results/internal/review"
	"killpoint/results/internal/store"
)

// contents is what a report file holds in place of the server's answers, the attempts' pages aside.
type contents struct {
	Runs      []record.Run       `json:"runs"`
	Results   *report.Report     `json:"results"`
	Trend     []series           `json:"trend"`
	Attempts  []row              `json:"attempts"`
	Agreement *review.Comparison `json:"agreement"`
}

// WriteFile writes the read-only viewer, with all that the query covers, as one HTML document.
func WriteFile(ctx context.Context, w io.Writer, st *store.Store, q report.Query) error {
	p, err := loadPage()
	if err != nil {
		return err
	}
	c, attempts, err := loadContents(ctx, st, q)
	if err != nil {
		return err
	}
	// Marshal writes "<" as \u003c, so no text can close the element.
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	element := `<script type="application/json" id="report">` + string(data) + "</script>"
	if err := p.write(w, p.policy("'none'"), element); err != nil {
		return err
	}
	return writeAttempts(ctx, w, st, attempts)
}

func loadContents(ctx context.Context, st *store.Store, q report.Query) (c contents, attempts []record.Attempt, err error) {
	if c.Results, err = report.Build(ctx, st, q); err != nil {
		return c, nil, err
	}
	if attempts, err = listAttempts(ctx, st, c.Results.Runs, q); err != nil {
		return c, nil, err
	}
	// The page does not read these, and they would name what the filters left out.
	for i := range c.Results.Runs {
		c.Results.Runs[i].Candidates, c.Results.Runs[i].Packets = nil, nil
	}
	c.Runs, c.Attempts = newestFirst(c.Results.Runs), newRows(attempts)
	if c.Trend, err = loadTrend(ctx, st, trendQuery(c.Results, q)); err != nil {
		return c, nil, err
	}
	var runs []string
	for _, run := range c.Runs {
		runs = append(runs, run.ID)
	}
	if c.Agreement, err = review.Compare(ctx, st, runs); err != nil {
		return c, nil, err
	}
	if len(q.Candidates)+len(q.Packets) > 0 {
		err = narrow(ctx, st, c.Agreement, attempts)
	}
	return c, attempts, err
}

// trendQuery follows the report's own candidates and packets through every run in its dates.
func trendQuery(r *report.Report, q report.Query) report.Query {
	trend := report.Query{Since: q.Since, Until: q.Until}
	for _, row := range r.Rows {
		trend.Candidates, trend.Packets = append(trend.Candidates, row.Candidate), append(trend.Packets, row.Packet)
	}
	return trend
}

// narrow takes the drafts and names that a report's filters left out off the list of disagreements.
func narrow(ctx context.Context, st *store.Store, comparison *review.Comparison, attempts []record.Attempt) error {
	copies := map[draftKey][]record.Attempt{}
	for _, attempt := range attempts {
		copies[keyOf(attempt)] = append(copies[keyOf(attempt)], attempt)
	}
	kept := []review.Disagreement{}
	for _, d := range comparison.Disagreements {
		attempt, err := st.Attempt(ctx, d.Attempt)
		if err != nil {
			return err
		}
		included := copies[keyOf(attempt)]
		if len(included) == 0 {
			continue
		}
		d.Attempt, d.Candidates = included[0].ID, nil
		for _, a := range included {
			d.Candidates = append(d.Candidates, a.Candidate.Name)
		}
		d.Candidates = slices.Compact(slices.Sorted(slices.Values(d.Candidates)))
		kept = append(kept, d)
	}
	comparison.Disagreements = kept
	comparison.Notes = append(comparison.Notes, "These figures cover the whole runs. Only the list of disagreements follows this report's filters.")
	return nil
}

func writeAttempts(ctx context.Context, w io.Writer, st *store.Store, attempts []record.Attempt) error {
	reviews, err := loadReviews(ctx, st)
	if err != nil {
		return err
	}
	pages := newArchive(w)
	for _, attempt := range attempts {
		page, err := loadAttempt(ctx, st, attempt, reviews[keyOf(attempt)])
		if err != nil {
			return err
		}
		if err := pages.add(page); err != nil {
			return err
		}
	}
	return pages.close()
}

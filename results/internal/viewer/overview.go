package viewer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"killpoint/results/internal/record"
	"killpoint/results/internal/report"
	"killpoint/results/internal/store"
)

// listAttempts returns the attempts that a query covers in these runs, the newest run first.
func listAttempts(ctx context.Context, st *store.Store, runs []record.Run, q report.Query) ([]record.Attempt, error) {
	var all []record.Attempt
	err := report.Walk(ctx, st, newestFirst(runs), q, func(_ record.Run, attempts []record.Attempt) {
		all = append(all, attempts...)
	})
	return all, err
}

func newestFirst(runs []record.Run) []record.Run {
	runs = slices.Clone(runs)
	slices.Reverse(runs)
	return runs
}

func newRows(attempts []record.Attempt) []row {
	rows := make([]row, len(attempts))
	for i, attempt := range attempts {
		rows[i] = newRow(attempt)
	}
	return rows
}

// series is a report.Series with only what the chart draws, since a year of nights is many rows.
type series struct {
	Candidate string       `json:"candidate"`
	Sample    bool         `json:"sample,omitempty"`
	Packet    string       `json:"packet"`
	Variation string       `json:"variation,omitempty"`
	Points    []trendPoint `json:"points"`
}

type trendPoint struct {
	Run         string           `json:"run"`
	RunName     string           `json:"run_name,omitempty"`
	Started     time.Time        `json:"started"`
	Finished    bool             `json:"finished"`
	Baseline    bool             `json:"baseline"`
	Changes     []string         `json:"changes"`
	Passed      int              `json:"passed"`
	Scored      int              `json:"scored"`
	Unconfirmed int              `json:"unconfirmed"`
	PassRate    *float64         `json:"pass_rate"`
	Interval    *report.Interval `json:"interval"`
}

func loadTrend(ctx context.Context, st *store.Store, q report.Query) ([]series, error) {
	history, err := report.BuildHistory(ctx, st, q)
	if err != nil {
		return nil, err
	}
	trend := []series{}
	for _, s := range history.Series {
		line := series{Candidate: s.Candidate, Sample: s.Kind == record.KindSample, Packet: s.Packet, Variation: s.Variation}
		for _, p := range s.Points {
			line.Points = append(line.Points, trendPoint{
				Run: p.Run, RunName: p.RunName, Started: p.Started, Finished: p.Finished, Baseline: p.Baseline, Changes: p.Changes,
				Passed: p.Passed, Scored: p.Scored, Unconfirmed: p.Unconfirmed, PassRate: p.PassRate, Interval: p.Interval,
			})
		}
		trend = append(trend, line)
	}
	return trend, nil
}

// draftKey is the same for identical drafts, which share their reviews.
type draftKey struct{ packet, patch string }

func keyOf(a record.Attempt) draftKey {
	return draftKey{packet: a.Packet.Digest, patch: cmp.Or(a.Draft, a.ID)}
}

// loadReviews returns every revision of each draft's reviews, the oldest first.
func loadReviews(ctx context.Context, st *store.Store) (map[draftKey][]record.Review, error) {
	revisions, reviewed, err := st.Reviewed(ctx)
	if err != nil {
		return nil, err
	}
	keys := map[string]draftKey{}
	for _, attempt := range reviewed {
		keys[attempt.ID] = keyOf(attempt)
	}
	slices.SortStableFunc(revisions, func(a, b record.Review) int { return a.Time.Compare(b.Time) })
	reviews := map[draftKey][]record.Review{}
	for _, revision := range revisions {
		key := keys[revision.Attempt]
		reviews[key] = append(reviews[key], revision)
	}
	return reviews, nil
}

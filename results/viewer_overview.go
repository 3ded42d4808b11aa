package results

import (
	"context"
	"slices"
	"time"
)

// listAttempts returns the attempts that a query covers in these runs, the newest run first.
func (s *Store) listAttempts(ctx context.Context, runs []Run, q Query) ([]Attempt, error) {
	var all []Attempt
	err := s.walkAttempts(ctx, newestFirst(runs), q, func(_ Run, attempts []Attempt) {
		all = append(all, attempts...)
	})
	return all, err
}

func newestFirst(runs []Run) []Run {
	runs = slices.Clone(runs)
	slices.Reverse(runs)
	return runs
}

func newAttemptRows(attempts []Attempt) []attemptRow {
	rows := make([]attemptRow, len(attempts))
	for i, attempt := range attempts {
		rows[i] = newAttemptRow(attempt)
	}
	return rows
}

// trendSeries is a historySeries with only what the chart draws, since a year of nights is many rows.
type trendSeries struct {
	Candidate string       `json:"candidate"`
	Sample    bool         `json:"sample,omitempty"`
	Packet    string       `json:"packet"`
	Variation string       `json:"variation,omitempty"`
	Points    []trendPoint `json:"points"`
}

type trendPoint struct {
	Run         string        `json:"run"`
	RunName     string        `json:"run_name,omitempty"`
	Started     time.Time     `json:"started"`
	Finished    bool          `json:"finished"`
	Baseline    bool          `json:"baseline"`
	Changes     []string      `json:"changes"`
	Passed      int           `json:"passed"`
	Scored      int           `json:"scored"`
	Unconfirmed int           `json:"unconfirmed"`
	PassRate    *float64      `json:"pass_rate"`
	Interval    *rateInterval `json:"interval"`
}

func (s *Store) loadTrend(ctx context.Context, q Query) ([]trendSeries, error) {
	history, err := s.buildHistory(ctx, q)
	if err != nil {
		return nil, err
	}
	trend := []trendSeries{}
	for _, s := range history.Series {
		line := trendSeries{Candidate: s.Candidate, Sample: s.Kind == KindSample, Packet: s.Packet, Variation: s.Variation}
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

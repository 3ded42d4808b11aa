package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"killpoint/internal/display"
	"killpoint/internal/text"
	"killpoint/results/internal/record"
	"killpoint/results/internal/store"
)

// History is each candidate's pass rate on each packet, run by run. Nothing is pooled.
type History struct {
	Version int       `json:"version"`
	Series  []*Series `json:"series"`
}

// Series follows one candidate on one packet. A variation has a series of its own.
type Series struct {
	Candidate string `json:"candidate"`
	Kind      string `json:"kind"`
	Packet    string `json:"packet"`
	Variation string `json:"variation,omitempty"`
	Label     string `json:"label"`
	// Points has the oldest first.
	Points []Point `json:"points"`

	// served is what the endpoint last called its model. A night of outage leaves it as it was.
	served []string
	// scored is the last row with a score. One without has no depth to compare.
	scored *Row
}

// Point is one run's row in a series.
type Point struct {
	Run      string    `json:"run"`
	RunName  string    `json:"run_name,omitempty"`
	Started  time.Time `json:"started"`
	Finished bool      `json:"finished"`
	Baseline bool      `json:"baseline"`
	// Changes says how the packet, the depth, the parameters or the model differ from the point before.
	Changes []string `json:"changes"`
	*Row
}

// BuildHistory covers every run unless the query names some. A name stands for all the runs that have it.
func BuildHistory(ctx context.Context, s *store.Store, q Query) (*History, error) {
	var err error
	if q.Runs, err = expandNames(ctx, s, q.Runs); err != nil {
		return nil, err
	}
	q.All = true
	runs, err := Select(ctx, s, q)
	if err != nil {
		return nil, err
	}
	h := &History{Version: jsonVersion, Series: []*Series{}}
	byKey := map[[4]string]*Series{}
	err = Walk(ctx, s, runs, q, func(run record.Run, attempts []record.Attempt) {
		var night tallies
		night.add(attempts)
		for _, row := range night.rows(q.K) {
			key := [4]string{row.Candidate, row.Kind, row.Packet, row.Variation}
			if byKey[key] == nil {
				byKey[key] = &Series{Candidate: row.Candidate, Kind: row.Kind, Packet: row.Packet, Variation: row.Variation, Label: row.Label()}
				h.Series = append(h.Series, byKey[key])
			}
			byKey[key].add(run, row)
		}
	})
	slices.SortStableFunc(h.Series, func(a, b *Series) int {
		return cmp.Or(cmp.Compare(a.Candidate, b.Candidate), cmp.Compare(a.Packet, b.Packet), cmp.Compare(a.Variation, b.Variation))
	})
	return h, err
}

func expandNames(ctx context.Context, s *store.Store, refs []string) ([]string, error) {
	if len(refs) == 0 {
		return nil, nil
	}
	runs, err := s.Runs(ctx)
	expanded := slices.Clone(refs)
	for _, run := range runs {
		if run.Name != "" && slices.Contains(refs, run.Name) {
			expanded = append(expanded, run.ID)
		}
	}
	return expanded, err
}

func (s *Series) add(run record.Run, row *Row) {
	changes := []string{}
	if len(s.Points) > 0 {
		changes = append(changes, changesBetween(s.Points[len(s.Points)-1].Row, row)...)
	}
	if row.Scored > 0 {
		if s.scored != nil && s.scored.Depth != row.Depth {
			changes = append(changes, depthChange(s.scored.Depth, row.Depth))
		}
		s.scored = row
	}
	if len(row.ServedModels) > 0 {
		if len(s.served) > 0 && !slices.Equal(s.served, row.ServedModels) {
			changes = append(changes, Changed("served model", s.served, row.ServedModels))
		}
		s.served = row.ServedModels
	}
	s.Points = append(s.Points, Point{
		Run: run.ID, RunName: run.Name, Started: run.Started, Finished: run.Finished(), Baseline: run.Baseline, Changes: changes, Row: row,
	})
}

func changesBetween(before, now *Row) []string {
	var changes []string
	if before.PacketDigest != now.PacketDigest {
		changes = append(changes, fmt.Sprintf("packet changed from %s to %s", display.Digest(before.PacketDigest), display.Digest(now.PacketDigest)))
	}
	if !slices.Equal(before.Models, now.Models) {
		changes = append(changes, Changed("model", before.Models, now.Models))
	}
	return append(changes, ParameterChanges(before, now)...)
}

// Changed says that some names are not what they were.
func Changed(what string, before, now []string) string {
	list := func(names []string) string { return text.Cut(cmp.Or(strings.Join(names, " and "), "none"), 120) }
	return fmt.Sprintf("%s changed from %s to %s", what, list(before), list(now))
}

// ParameterChanges has a phrase for each request parameter that differs.
func ParameterChanges(before, now *Row) []string {
	var changes []string
	for _, name := range DifferingParameters(before, now) {
		changes = append(changes, fmt.Sprintf("%s changed from %s to %s", name, before.Parameter(name), now.Parameter(name)))
	}
	return changes
}

// WriteTables prints the history for a terminal or as Markdown.
func (h *History) WriteTables(w io.Writer, markdown bool) error {
	p := display.Page{Markdown: markdown}
	if len(h.Series) == 0 {
		p.List("There are no attempts to report.")
	}
	for _, series := range h.Series {
		t := text.Table{Header: []string{"started", "run", "passed", "rate (95%)", "", "notes"}, Right: []int{2, 3}}
		for _, point := range series.Points {
			t.Add(display.Time(point.Started), point.Run, fraction(point.Passed, point.Scored),
				rateCell(point.PassRate, point.Interval), bar(point.PassRate), strings.Join(point.notes(), "; "))
		}
		p.Heading(1, series.Label)
		p.Table(t)
	}
	return p.Write(w)
}

func (p Point) notes() []string {
	var notes []string
	if p.Baseline {
		notes = append(notes, "baseline")
	}
	if !p.Finished {
		notes = append(notes, "unfinished")
	}
	if p.Unconfirmed > 0 {
		notes = append(notes, fmt.Sprintf("%d unconfirmed (%s)", p.Unconfirmed, Reasons(p.UnconfirmedBy)))
	}
	if p.Unconfirmed > 0 && p.Scored > 0 {
		notes = append(notes, display.Percent(*p.WorstRate)+" had they failed")
	}
	return append(notes, p.Changes...)
}

func bar(rate *float64) string {
	const width = 10
	if rate == nil {
		return ""
	}
	filled := int(math.Round(*rate * width))
	return strings.Repeat("█", filled) + strings.Repeat("·", width-filled)
}

// WriteCSV prints a line for each point.
func (h *History) WriteCSV(w io.Writer) error {
	fields := func(p Point) []field {
		run := []field{
			{"started", p.Started.Format(time.RFC3339)},
			{"run", p.Run},
			{"run_name", text.Inert(p.RunName)},
			{"finished", strconv.FormatBool(p.Finished)},
		}
		return slices.Concat(run, identityFields(p.Row), rateFields(p.Row), []field{
			{"changes", text.Inert(strings.Join(p.Changes, ", "))},
			{"depth", depthCell(p.Row)},
		})
	}
	var lines [][]field
	for _, series := range h.Series {
		for _, point := range series.Points {
			lines = append(lines, fields(point))
		}
	}
	return writeFields(w, fields(Point{Row: &Row{}}), lines)
}

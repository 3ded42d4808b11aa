package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/evaluate"
	"killpoint/internal/text"
)

// printPoints prints the packet's named points or, where it names none, every distinct state.
func printPoints(c *cli.Context, s storedAttempt) error {
	verdict := s.Grading.Verdict
	// Scripts take every line of standard output for a point, so the rest goes to standard error.
	if verdict.Exploration != nil && len(verdict.Exploration.Searches) > 0 {
		if err := searchTable(verdict.Exploration.Searches).Write(c.App.ErrWriter); err != nil {
			return err
		}
	}
	if verdict.Exploration == nil || len(verdict.Exploration.Replays)+len(verdict.Exploration.Points) == 0 {
		notef(c, "attempt %s has no kill points: %s", s.Attempt.ID, cmp.Or(verdict.Detail, "its program was never killed"))
		return nil
	}
	points := verdict.Exploration.Replays
	if len(points) == 0 {
		points = verdict.Exploration.Points
		if states := verdict.Exploration.States; len(points) < states {
			notef(c, "the verdict lists %d of its %d distinct states", len(points), states)
		}
	} else if others := len(verdict.Exploration.Points); others > 0 {
		notef(c, "these are the packet's named points; `show --json` without --points also lists %s", text.Count(others, "distinct state"))
	}
	for _, point := range points {
		if _, err := io.WriteString(c.App.Writer, pointLine(point)); err != nil {
			return err
		}
	}
	return nil
}

func searchTable(searches []evaluate.Search) *text.Table {
	table := &text.Table{Header: []string{"scenario", "departures", "depth", "histories"}, Right: []int{3}}
	for _, search := range searches {
		depth := strconv.Itoa(search.Depth)
		if search.Sampled {
			depth += fmt.Sprintf(" (depth %d sampled)", search.Depth+1)
		}
		table.Add(search.Scenario, cmp.Or(strings.Join(search.Departures, ", "), "none"), depth, strconv.Itoa(search.Histories))
	}
	return table
}

// pointLine puts the referee's counts at the top level, between the point's name and its outcome.
func pointLine(point evaluate.Point) string {
	var members []string
	add := func(name string, value any) {
		encodedName, _ := json.Marshal(name)
		encodedValue, _ := json.Marshal(value)
		members = append(members, text.PlainJSON(encodedName)+":"+text.PlainJSON(encodedValue))
	}
	add("point", point.Point)
	add("scenario", point.Scenario)
	add("replay", max(point.Replay, 1))
	for _, name := range slices.Sorted(maps.Keys(point.Counts)) {
		if !slices.Contains([]string{"point", "scenario", "replay", "pass", "reached", "broke", "note"}, name) {
			add(name, point.Counts[name])
		}
	}
	add("pass", point.Pass)
	add("reached", !point.Unreached)
	if len(point.Broke) > 0 {
		add("broke", point.Broke)
	}
	if point.Unreached {
		add("note", "this design never reaches this point, and loses nothing for it")
	}
	return "{" + strings.Join(members, ",") + "}\n"
}

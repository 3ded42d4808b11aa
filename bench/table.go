package main

import (
	"fmt"
	"slices"
	"strings"
)

// table is a markdown table.
type table struct{ strings.Builder }

func newTable(columns ...any) *table {
	t := &table{}
	t.add(columns...)
	t.add(slices.Repeat([]any{"---"}, len(columns))...)
	return t
}

func (t *table) add(cells ...any) {
	for _, cell := range cells {
		fmt.Fprintf(t, "| %v ", cell)
	}
	t.WriteString("|\n")
}

func printSection(title, about string, figures *table) {
	fmt.Printf("\n## %s\n\n%s\n\n%s", title, about, figures)
}

func inSeconds(seconds float64) string {
	return fmt.Sprintf("%.2f s", seconds)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// medianRatio pairs the times round by round, so that a slow spell of the machine cancels out.
func medianRatio(times, yardstick []float64) float64 {
	ratios := make([]float64, len(times))
	for round := range times {
		ratios[round] = times[round] / yardstick[round]
	}
	return median(ratios)
}

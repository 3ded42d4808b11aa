package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/pipeline"
	"killpoint/evaluate"
	"killpoint/internal/text"
	"killpoint/results"
)

// maxCaveats keeps the notes under a table short; `show` has each attempt's own.
const maxCaveats = 8

// caveatList gathers what a table of marks would hide, with the number of attempts that each concerns.
type caveatList map[string]int

func (l *caveatList) add(result pipeline.Result) {
	if *l == nil {
		*l = caveatList{}
	}
	verdict, who := result.Grading.Verdict, candidateLabel(result.Attempt.Candidate)
	for _, caveat := range verdict.Caveats {
		(*l)[caveat]++
	}
	if verdict.Patch != nil && len(verdict.Patch.Ignored) > 0 {
		(*l)[who+" edited files outside the editable paths, which were not run"]++
	}
	if verdict.Patch != nil && len(verdict.Patch.Repairs) > 0 {
		(*l)[who+" gave a reply that had to be repaired, which costs no marks"]++
	}
	if verdict.Outcome == evaluate.Unconfirmed {
		(*l)[fmt.Sprintf("%s is unconfirmed (%s): %s", who, verdict.Reason, text.Cut(verdict.Detail, 300))]++
	}
}

func (l caveatList) lines() []string {
	caveats := slices.Sorted(maps.Keys(l))
	slices.SortStableFunc(caveats, func(a, b string) int { return l[b] - l[a] })
	var lines []string
	for _, caveat := range caveats[:min(len(caveats), maxCaveats)] {
		lines = append(lines, fmt.Sprintf("%s (%s)", caveat, text.Count(l[caveat], "attempt")))
	}
	if len(caveats) > maxCaveats {
		lines = append(lines, fmt.Sprintf("and %d more, which `show` gives for each attempt", len(caveats)-maxCaveats))
	}
	return lines
}

// printRun sets a run's candidates against each packet's criteria. Only its ids differ between runs
// that were judged alike: times and statistics are left to `report`.
func printRun(c *cli.Context, run results.Run, attempts []results.Attempt, caveats caveatList) error {
	var out page
	for _, ofPacket := range groupAttempts(attempts, func(a results.Attempt) string { return a.Packet.Digest }) {
		depths := groupByDepth(ofPacket)
		for _, depth := range slices.Sorted(maps.Keys(depths)) {
			title := packetLabel(ofPacket[0].Packet)
			if depth > 0 && (len(depths) > 1 || depth != evaluate.DefaultDepth) {
				title += fmt.Sprintf(", depth %d", depth)
			}
			out.marks(title, depths[depth])
		}
	}
	out.TitledList("Notes:", caveats.lines())

	summary := fmt.Sprintf("Run %s: %s.", run.ID, tallyOutcomes(attempts))
	if slices.ContainsFunc(attempts, func(a results.Attempt) bool { return a.Candidate.Kind == results.KindSample }) {
		summary += " A sample is the packet's own answer, not a model's."
	}
	out.Paragraph(summary)
	if index := mostTelling(attempts); index >= 0 {
		out.Line("See why:  " + commandText(c, "show", attempts[index].ID))
	}
	out.Line("Compare:  " + commandText(c, "report", run.ID))
	return out.write(c)
}

// marks adds as many tables as it takes to fit every candidate.
func (p *page) marks(title string, attempts []results.Attempt) {
	columns := groupAttempts(attempts, func(a results.Attempt) string { return a.Candidate.Name })
	for len(columns) > 0 {
		fitting := 1
		for fitting < len(columns) && new(marksTable(title, columns[:fitting+1])).Fits() {
			fitting++
		}
		p.Table(marksTable(title, columns[:fitting]))
		columns = columns[fitting:]
	}
}

// groupByDepth parts the scores that a regrade left at different depths. Attempts with no score join the deepest.
func groupByDepth(attempts []results.Attempt) map[int][]results.Attempt {
	deepest := 0
	for _, attempt := range attempts {
		if attempt.Scored() {
			deepest = max(deepest, attempt.Depth)
		}
	}
	groups := map[int][]results.Attempt{}
	for _, attempt := range attempts {
		depth := deepest
		if attempt.Scored() {
			depth = attempt.Depth
		}
		groups[depth] = append(groups[depth], attempt)
	}
	return groups
}

// groupAttempts keeps the order in which the keys first appear.
func groupAttempts(attempts []results.Attempt, key func(results.Attempt) string) [][]results.Attempt {
	var groups [][]results.Attempt
	places := map[string]int{}
	for _, attempt := range attempts {
		place, found := places[key(attempt)]
		if !found {
			place, places[key(attempt)] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[place] = append(groups[place], attempt)
	}
	return groups
}

func countAttempts(attempts []results.Attempt, counts func(results.Attempt) bool) int {
	n := 0
	for _, attempt := range attempts {
		if counts(attempt) {
			n++
		}
	}
	return n
}

func countOutcome(attempts []results.Attempt, outcome evaluate.Outcome) int {
	return countAttempts(attempts, func(a results.Attempt) bool { return a.Outcome == outcome })
}

func tallyOutcomes(attempts []results.Attempt) string {
	tally := fmt.Sprintf("%d passed, %d failed", countOutcome(attempts, evaluate.Pass), countOutcome(attempts, evaluate.Fail))
	if n := countOutcome(attempts, evaluate.Unconfirmed); n > 0 {
		tally += fmt.Sprintf(", %d unconfirmed", n)
	}
	if n := countOutcome(attempts, ""); n > 0 {
		tally += fmt.Sprintf(", %d with no verdict yet", n)
	}
	return tally
}

// mostTelling picks the attempt to look at: one with a timeline, if there is one. It is -1 if all passed.
func mostTelling(attempts []results.Attempt) int {
	if index := slices.IndexFunc(attempts, func(a results.Attempt) bool { return a.Reason == "criteria" }); index >= 0 {
		return index
	}
	return slices.IndexFunc(attempts, func(a results.Attempt) bool { return a.Reason != "" })
}

// marksTable has a column for each candidate's attempts at one packet.
func marksTable(title string, columns [][]results.Attempt) text.Table {
	packet := columns[0][0].Packet
	table := text.Table{Header: []string{title}}
	for i, column := range columns {
		table.Header = append(table.Header, candidateLabel(column[0].Candidate))
		table.Right = append(table.Right, i+1)
	}
	addRow := func(label string, cell func([]results.Attempt) string) {
		row := []string{label}
		for _, column := range columns {
			row = append(row, cell(column))
		}
		table.Add(row...)
	}
	addCount := func(label string, counts func(results.Attempt) bool) {
		if slices.ContainsFunc(slices.Concat(columns...), counts) {
			addRow(label, func(column []results.Attempt) string { return strconv.Itoa(countAttempts(column, counts)) })
		}
	}

	for _, criterion := range packet.Rubric {
		addRow("  "+criterionLabel(criterion.ID, criterion.Estimate), func(column []results.Attempt) string {
			return criterionCell(column, criterion.ID)
		})
	}
	addRow("score", scoreCell)
	addRow("passed", func(column []results.Attempt) string {
		return fmt.Sprintf("%d of %d", countOutcome(column, evaluate.Pass), countAttempts(column, results.Attempt.Scored))
	})
	addCount("no usable patch", func(a results.Attempt) bool { return a.Outcome == evaluate.Fail && a.Reason != "criteria" })
	addCount("unconfirmed", func(a results.Attempt) bool { return a.Outcome == evaluate.Unconfirmed })
	addCount("no verdict yet", func(a results.Attempt) bool { return a.Outcome == "" })
	if slices.ContainsFunc(slices.Concat(columns...), func(a results.Attempt) bool { return a.Usage.Cost != nil }) {
		addRow("cost", costCell)
	}
	return table
}

// criterionCell gives a lone attempt's mark, or how many of several have full marks.
func criterionCell(column []results.Attempt, id string) string {
	scored, full := 0, 0
	var last results.CriterionScore
	for _, attempt := range column {
		if !attempt.Scored() {
			continue
		}
		scored++
		for _, mark := range attempt.Criteria {
			if mark.ID == id {
				last = mark
			}
			if mark.ID == id && mark.Passed {
				full++
			}
		}
	}
	switch {
	case scored == 0:
		return "-"
	case len(column) > 1:
		return fmt.Sprintf("%d of %d", full, scored)
	}
	return markLabel(last.Passed, last.Score, last.Max)
}

func markLabel(passed bool, score, most int) string {
	switch {
	case most > 1:
		return fmt.Sprintf("%d/%d", score, most)
	case passed:
		return "ok"
	}
	return "FAIL"
}

// scoreCell gives the mean score of the attempts that have one.
func scoreCell(column []results.Attempt) string {
	var scored, sum, most int
	for _, attempt := range column {
		if attempt.Scored() {
			scored, sum, most = scored+1, sum+attempt.Score, attempt.MaxScore
		}
	}
	switch {
	case scored == 0:
		return "-"
	case len(column) == 1:
		return fmt.Sprintf("%d/%d", sum, most)
	}
	return fmt.Sprintf("%.1f/%d", float64(sum)/float64(scored), most)
}

// costCell ends in "+" when the cost of some answers is unknown.
func costCell(column []results.Attempt) string {
	var sum float64
	known, unknown := false, ""
	for _, attempt := range column {
		if attempt.Usage.Cost != nil {
			sum, known = sum+*attempt.Usage.Cost, true
		} else if attempt.Answered {
			unknown = "+"
		}
	}
	if !known {
		return "-"
	}
	return fmt.Sprintf("$%.4f%s", sum, unknown)
}

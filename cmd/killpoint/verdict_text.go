package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"killpoint/evaluate"
	"killpoint/internal/text"
	"killpoint/packets"
)

// evidence adds a verdict's marks, the timeline of each lost point, and all that qualifies them.
func (p *page) evidence(verdict evaluate.Verdict, rubric []packets.Criterion) {
	wording := map[string]string{}
	for _, criterion := range rubric {
		wording[criterion.ID] = criterion.Text
	}
	// An answer that never ran has marks only for form's sake.
	if verdict.Reason == "" || verdict.Reason == "criteria" {
		marks := text.Table{Header: []string{"criterion", "mark", "what was seen"}}
		for _, criterion := range verdict.Criteria {
			marks.Add(criterionLabel(criterion.ID, criterion.Estimate),
				markLabel(criterion.Passed, criterion.Score, criterion.Max), text.Cut(criterion.Summary, 3*text.Columns))
		}
		p.Table(marks)
		p.timelines(verdict.Criteria, wording)
	}

	var findings []string
	for _, finding := range verdict.Findings {
		findings = append(findings, finding.ID+": "+finding.Summary)
	}
	p.TitledList("Findings:", findings)
	if patch := verdict.Patch; patch != nil {
		p.TitledList("Edited outside the editable paths, so never run:", patch.Ignored)
		p.TitledList("Repairs made to apply the reply, which cost no marks:", patch.Repairs)
	}
	p.TitledList("Caveats:", verdict.Caveats)
}

// timelines tells each failure once: a program that does not load breaks every criterion alike.
func (p *page) timelines(criteria []evaluate.Criterion, wording map[string]string) {
	for i, criterion := range criteria {
		if criterion.Passed {
			continue
		}
		heading := criterionLabel(criterion.ID, criterion.Estimate)
		if criterion.Max > 1 {
			heading += fmt.Sprintf(" %d/%d", criterion.Score, criterion.Max)
		}
		if !criterion.Required {
			heading += " (not required)"
		}
		p.Gap()
		p.Hang("FAIL ", text.Line(heading+": "+cmp.Or(wording[criterion.ID], criterion.Summary)))

		same := slices.IndexFunc(criteria[:i], func(earlier evaluate.Criterion) bool {
			return !earlier.Passed && earlier.Summary == criterion.Summary && slices.Equal(earlier.Timeline, criterion.Timeline)
		})
		if same >= 0 {
			p.Hang("  ", "as for "+criteria[same].ID)
			continue
		}
		p.Add(evaluate.TimelineText(criterion.Timeline, criterion.Summary))
	}
}

func joinNonEmpty(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// explored says how much was searched. A verdict from before there was a depth has no histories.
func explored(verdict evaluate.Verdict) string {
	e := verdict.Exploration
	if e == nil {
		return ""
	}
	var depth, sampled string
	if e.Histories > 0 {
		depth = fmt.Sprintf("depth %d", e.Depth)
		if e.Depth < verdict.Depth {
			depth += fmt.Sprintf(" of %d", verdict.Depth)
		}
		depth += " completed, " + text.Count(e.Histories, "history")
	}
	for _, search := range e.Searches {
		if search.Sampled {
			sampled = joinNonEmpty("; ", sampled, fmt.Sprintf("%q was only sampled at depth %d", search.Scenario, search.Depth+1))
		}
	}
	lives := fmt.Sprintf("%d lives (%d in a process of their own)", e.Lives, e.FreshProcesses)
	counts := joinNonEmpty(", ", depth, text.Count(e.Scenarios, "scenario"), text.Count(e.KillPoints, "kill point"),
		text.Count(e.States, "distinct state"), lives)
	return joinNonEmpty("; ", counts, sampled, e.Fallback)
}

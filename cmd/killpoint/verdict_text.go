package main

import (
	"cmp"
	"fmt"
	"slices"

	"killpoint/cmd/killpoint/internal/describe"
	"killpoint/cmd/killpoint/internal/tally"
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
	// An answer that never ran has a zero for every criterion, which tells nothing.
	if tally.Ran(verdict.Reason) {
		marks := text.Table{Header: []string{"criterion", "mark", "what was seen"}}
		for _, criterion := range verdict.Criteria {
			marks.Add(describe.Criterion(criterion.ID, criterion.Estimate),
				describe.Mark(criterion.Passed, criterion.Score, criterion.Max), text.Cut(criterion.Summary, 3*text.Columns))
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

// timelines prints a repeated timeline only once: a program that does not load breaks every criterion alike.
func (p *page) timelines(criteria []evaluate.Criterion, wording map[string]string) {
	for i, criterion := range criteria {
		if criterion.Passed {
			continue
		}
		heading := describe.Criterion(criterion.ID, criterion.Estimate)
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

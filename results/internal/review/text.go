package review

import (
	"cmp"
	"fmt"
	"strings"

	"killpoint/internal/text"
	"killpoint/packets"
	"killpoint/results/internal/record"
)

// Label is the name under which a review is shown.
func Label(review record.Review) string {
	if review.Kind == record.ReviewerModel {
		return review.Reviewer + " (model's draft)"
	}
	return review.Reviewer
}

// MarkText writes a mark as "1/2", "holds" or "breaks", or "" if it is only a comment.
func MarkText(mark record.Mark, criterion packets.Criterion) string {
	switch {
	case mark.Score == nil:
		return ""
	case criterion.Max > 0:
		return fmt.Sprintf("%d/%d", *mark.Score, criterion.Max)
	case *mark.Score > 0:
		return "holds"
	}
	return "breaks"
}

// Text lays a review out for a terminal.
func Text(review record.Review, rubric []packets.Criterion) string {
	var page strings.Builder
	page.WriteString(text.Hang("Review by ", fmt.Sprintf("%s, revision %d: %s", Label(review), review.Revision, cmp.Or(review.Verdict, "no verdict"))))
	if review.Comment != "" {
		page.WriteString(text.Hang("  ", review.Comment))
	}
	for _, mark := range review.Marks {
		criterion, _ := findCriterion(rubric, mark.Criterion)
		page.WriteString(text.Hang("  "+text.Line(mark.Criterion)+": ", cmp.Or(MarkText(mark, criterion), "not marked")+"  "+mark.Comment))
	}
	return page.String()
}

// Text lays the draft out for a terminal or a text file: the rubric, the note, then the diff.
func (d Draft) Text() string {
	var page strings.Builder
	page.WriteString(text.Hang("Draft "+d.Attempt+" of ", d.Packet+": "+d.Title) + "\nRubric\n")
	for _, criterion := range d.Rubric {
		page.WriteString(text.Hang("  ", fmt.Sprintf("%s (%s)", criterion.ID, terms(criterion))))
		page.WriteString(text.Hang("      ", strings.TrimSpace(criterion.Text)))
	}
	page.WriteString(text.Hang("  ", d.passRule()))
	if d.Note != "" {
		page.WriteString("\nNote\n" + text.Hang("  ", d.Note))
	}
	page.WriteString("\nPatch\n" + text.Block(cmp.Or(d.Diff, "  It changes no file.\n")))
	return page.String()
}

func (d Draft) passRule() string {
	rule := "A pass needs each required criterion, with full marks unless a lower score is stated"
	if d.MinScore > 0 {
		return fmt.Sprintf("%s, and at least %d points in all.", rule, d.MinScore)
	}
	return rule + "."
}

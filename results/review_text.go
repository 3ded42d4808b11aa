package results

import (
	"cmp"
	"fmt"
	"strings"

	"killpoint/internal/marks"
	"killpoint/internal/text"
	"killpoint/packets"
)

// reviewLabel is the name under which a review is shown.
func reviewLabel(review Review) string {
	if review.Kind == marks.Model {
		return review.Reviewer + " (model's draft)"
	}
	return review.Reviewer
}

// markText writes a mark as "1/2", "holds" or "breaks", or "" if it is only a comment.
func markText(mark Mark, points int) string {
	switch {
	case mark.Score == nil:
		return ""
	case points > 0:
		return fmt.Sprintf("%d/%d", *mark.Score, points)
	case *mark.Score > 0:
		return "holds"
	}
	return "breaks"
}

// ReviewText writes a review as lines that are safe for a terminal. It says if a model wrote it.
func ReviewText(review Review, rubric []packets.Criterion) string {
	var page strings.Builder
	page.WriteString(text.Hang("Review by ", fmt.Sprintf("%s, revision %d: %s", reviewLabel(review), review.Revision, cmp.Or(review.Verdict, "no verdict"))))
	if review.Comment != "" {
		page.WriteString(text.Hang("  ", review.Comment))
	}
	for _, mark := range review.Marks {
		criterion, _ := markingRubric(rubric).Find(mark.Criterion)
		page.WriteString(text.Hang("  "+text.Line(mark.Criterion)+": ", cmp.Or(markText(mark, criterion.Max), "not marked")+"  "+mark.Comment))
	}
	return page.String()
}

// Text lays the draft out for a terminal or a text file: the rubric, the note, then the diff.
func (d Draft) Text() string {
	var page strings.Builder
	page.WriteString(text.Hang("Draft "+d.Attempt+" of ", d.Packet+": "+d.Title) + "\nRubric\n")
	for _, criterion := range markingRubric(d.Rubric) {
		page.WriteString(text.Hang("  ", fmt.Sprintf("%s (%s)", criterion.ID, criterion.Terms())))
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

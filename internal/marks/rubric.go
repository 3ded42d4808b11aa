// Package marks holds the rules that every review follows, whether it comes from a sheet, the viewer
// or a model: which scores a criterion takes, how they may be written, and how reviewers are named.
package marks

import (
	"fmt"
	"slices"
	"strings"

	"killpoint/internal/text"
)

// Criterion is what a reviewer is told of one row of a packet's rubric.
type Criterion struct {
	ID, Text string
	// Max is the points that it is worth. If it is Required, a pass needs Min of them.
	Max, Min int
	Required bool
}

// Rubric is the criteria of one packet.
type Rubric []Criterion

// Find returns the criterion with this id, however its case and punctuation are written.
func (rubric Rubric) Find(name string) (Criterion, bool) {
	i := slices.IndexFunc(rubric, func(c Criterion) bool { return c.ID == name })
	if i < 0 {
		name = Fold(name)
		i = slices.IndexFunc(rubric, func(c Criterion) bool { return Fold(c.ID) == name })
	}
	if i < 0 {
		return Criterion{}, false
	}
	return rubric[i], true
}

// NotFound is the error for a name that Find does not know. The packet is the rubric's.
func (rubric Rubric) NotFound(packet, name string) error {
	ids := rubric.IDs()
	hint := text.DidYouMean(name, ids)
	if hint == "" {
		hint = "it has " + strings.Join(ids, ", ")
	}
	return Invalidf("%s has no criterion %s; %s", packet, Quote(name), hint)
}

// IDs lists the criteria's ids.
func (rubric Rubric) IDs() []string {
	ids := make([]string, len(rubric))
	for i, criterion := range rubric {
		ids[i] = criterion.ID
	}
	return ids
}

// Top is the highest mark of a criterion. One that is worth no points holds (1) or breaks (0).
func (criterion Criterion) Top() int {
	return max(1, criterion.Max)
}

// Takes reports whether a mark is on the criterion's scale.
func (criterion Criterion) Takes(mark int) bool { return mark >= 0 && mark <= criterion.Top() }

// Least is the lowest mark with which a required criterion lets a draft pass.
func (criterion Criterion) Least() int {
	if criterion.Max == 0 {
		return 1
	}
	return criterion.Min
}

// Scale says in words which marks a criterion takes.
func (criterion Criterion) Scale() string {
	switch criterion.Max {
	case 0:
		return "1 if it holds or 0 if it breaks"
	case 1:
		return "0 or 1"
	}
	return fmt.Sprintf("0 to %d", criterion.Max)
}

// Terms says which marks a criterion takes, and which of them a pass needs.
func (criterion Criterion) Terms() string {
	switch least := criterion.Least(); {
	case !criterion.Required || least == 0:
		return criterion.Scale()
	case least < criterion.Top():
		return fmt.Sprintf("%s, at least %d required", criterion.Scale(), least)
	}
	return criterion.Scale() + ", required"
}

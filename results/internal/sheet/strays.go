package sheet

import (
	"fmt"
	"slices"
	"strings"

	"killpoint/internal/marks"
	"killpoint/internal/text"
	"killpoint/results/internal/table"
)

// strayColumn is a column that nothing reads, though it has values.
type strayColumn struct {
	name   string
	first  table.Place
	values int
	// marks counts the values that look like marks, in rows where they could be; cause explains the first.
	marks int
	cause string
	// misspelt is true if its name is close to a criterion's.
	misspelt bool
}

// noteStrays counts the cells that nothing read. People add columns of their own, but marks under a
// misspelt name must not be dropped.
func (r *reader) noteStrays(cells *cells, draft Draft) {
	has := func(column string) bool {
		return slices.ContainsFunc(cells.folded, func(name string) bool { return slices.Contains(columnNames[column], name) })
	}
	hasOwnColumn := func(c marks.Criterion) bool { return slices.Contains(cells.folded, marks.Fold(c.ID)) }
	for i, cell := range cells.Cells {
		name, folded := cells.Names[i], cells.folded[i]
		if cells.taken[i] || marks.IsUnmarked(cell) || slices.Contains(guideColumns, folded) {
			continue
		}
		stray := r.stray(name, cells.Place)
		stray.values++
		var cause string
		switch {
		case strings.HasPrefix(cell, "{") || strings.HasPrefix(cell, "[{"):
			cause = fmt.Sprintf("%s holds nested JSON; give each criterion a key, or each mark a line", marks.Quote(name))
		case !marks.LooksLikeMark(cell), has(columnCriterion) && has(columnScore):
		case isColumn(columnScore, name) && !slices.ContainsFunc(draft.Rubric, hasOwnColumn):
			cause = "there is a score but no column named criterion"
		case slices.Contains(bookkeepingColumns, folded):
		case has(columnCriterion):
			cause = fmt.Sprintf("there is no column named score; rename %s if it holds the scores", marks.Quote(name))
		default:
			cause = fmt.Sprintf("%s (rename or delete that column)", draft.Rubric.NotFound(draft.Packet, name))
			stray.misspelt = stray.misspelt || text.DidYouMean(name, draft.Rubric.IDs()) != ""
		}
		if cause != "" {
			if stray.marks++; stray.marks == 1 {
				stray.first, stray.cause = cells.Place, cause
			}
		}
	}
}

func (r *reader) stray(name string, place table.Place) *strayColumn {
	for _, stray := range r.strays {
		if stray.name == name {
			return stray
		}
	}
	r.strays = append(r.strays, &strayColumn{name: name, first: place})
	return r.strays[len(r.strays)-1]
}

// judgeStrays refuses a column that seems to hold marks, and only mentions any other.
func (r *reader) judgeStrays() {
	for _, stray := range r.strays {
		if 2*stray.marks > stray.values || stray.misspelt {
			r.problems = append(r.problems, fmt.Sprintf("%s: %s", stray.first, stray.cause))
		} else if stray.name == "" {
			r.notes = append(r.notes, fmt.Sprintf("a column with no name was not read (see %s)", stray.first))
		} else {
			r.notes = append(r.notes, fmt.Sprintf("column %s was not read", marks.Quote(stray.name)))
		}
	}
}

package report

import (
	"cmp"
	"maps"
	"slices"

	"killpoint/evaluate"
	"killpoint/results/internal/record"
)

// usualKs are the values of k that a row always lists, as far as it has attempts.
var usualKs = []int{1, 2, 3, 4, 5, 10, 20, 50, 100}

// rowKey is what attempts must share to be pooled.
type rowKey struct{ candidate, kind, parameters, digest string }

func keyOf(a record.Attempt) rowKey {
	return rowKey{a.Candidate.Name, a.Candidate.Kind, string(a.Candidate.Parameters), a.Packet.Digest}
}

func (r *Row) key() rowKey { return rowKey{r.Candidate, r.Kind, string(r.Parameters), r.PacketDigest} }

// tallies sorts attempts into rows. The zero value is ready.
type tallies struct {
	byKey map[rowKey]*tally
	order []*tally
}

// tally is a row while it is being counted.
type tally struct {
	Row
	points          int
	criterionPoints []int
	criterionAt     map[string]int
	findings        map[string]int
	drafts          map[string]bool
	models, served  map[string]bool
	latencies       []int64
}

func (all *tallies) add(attempts []record.Attempt) {
	if all.byKey == nil {
		all.byKey = map[rowKey]*tally{}
	}
	for _, a := range attempts {
		key := keyOf(a)
		t := all.byKey[key]
		if t == nil {
			t = newTally(a.Candidate, a.Packet)
			all.byKey[key], all.order = t, append(all.order, t)
		}
		t.add(a)
	}
}

// rows finishes the count. Rows that differ only in digest or parameters stay in order of first use.
func (all *tallies) rows(k int) []*Row {
	rows := make([]*Row, len(all.order))
	firstUse := map[string]int{}
	for i, t := range all.order {
		rows[i] = t.finish(k)
		if _, seen := firstUse[t.PacketDigest]; !seen {
			firstUse[t.PacketDigest] = i
		}
	}
	slices.SortStableFunc(rows, func(a, b *Row) int {
		return cmp.Or(cmp.Compare(a.Packet, b.Packet), cmp.Compare(a.Variation, b.Variation),
			cmp.Compare(firstUse[a.PacketDigest], firstUse[b.PacketDigest]), cmp.Compare(a.Candidate, b.Candidate))
	})
	label(rows)
	return rows
}

func newTally(c *record.Candidate, p *record.Packet) *tally {
	t := &tally{
		Row: Row{
			Candidate: c.Name, Kind: c.Kind, Parameters: c.Parameters,
			Packet: p.ID, PacketVersion: p.Version, PacketDigest: p.Digest, MessageHash: p.MessageHash, Variation: p.Variation,
			FailedBy: map[string]int{}, UnconfirmedBy: map[string]int{},
			PassK: []PassK{}, Criteria: []Criterion{}, Findings: []Finding{},
		},
		criterionPoints: make([]int, len(p.Rubric)),
		criterionAt:     map[string]int{},
		findings:        map[string]int{},
		drafts:          map[string]bool{},
		models:          map[string]bool{},
		served:          map[string]bool{},
	}
	for i, criterion := range p.Rubric {
		t.criterionAt[criterion.ID] = i
		t.Criteria = append(t.Criteria, Criterion{ID: criterion.ID, Estimate: criterion.Estimate, Max: criterion.Max})
		t.MaxScore += criterion.Max
		t.Estimated = t.Estimated || (criterion.Estimate && criterion.Max > 0)
	}
	return t
}

func (t *tally) add(a record.Attempt) {
	t.Planned++
	t.models[a.Candidate.Model] = true
	if a.Answered {
		t.addAnswer(a)
	}
	switch a.Outcome {
	case evaluate.Pass:
		t.Passed++
		t.addScore(a)
	case evaluate.Fail:
		t.Failed++
		t.FailedBy[a.Reason]++
		t.Example = cmp.Or(t.Example, a.ID)
		t.addScore(a)
	case evaluate.Unconfirmed:
		t.Unconfirmed++
		t.UnconfirmedBy[a.Reason]++
	default:
		t.Pending++
	}
}

func (t *tally) addAnswer(a record.Attempt) {
	t.Answers++
	t.served[a.ServedModel] = true
	addTo(&t.InputTokens, a.Usage.InputTokens)
	addTo(&t.OutputTokens, a.Usage.OutputTokens)
	addTo(&t.Cost, a.Usage.Cost)
	if a.Usage.LatencyMS != nil {
		t.latencies = append(t.latencies, *a.Usage.LatencyMS)
	}
}

func addTo[N int64 | float64](total *Total, value *N) {
	if value == nil {
		return
	}
	if total.Sum == nil {
		total.Sum = new(0.0)
	}
	*total.Sum += float64(*value)
	total.Known++
}

func (t *tally) addScore(a record.Attempt) {
	t.Scored++
	t.points += a.Score
	if a.Draft != "" {
		t.drafts[a.Draft] = true
	}
	if a.Replied {
		t.Replies++
		if a.Draft != "" && !a.Repaired {
			t.WellFormed++
		}
	}
	for _, mark := range a.Criteria {
		i, inRubric := t.criterionAt[mark.ID]
		if !inRubric {
			continue
		}
		t.criterionPoints[i] += mark.Score
		if criterion := &t.Criteria[i]; mark.Passed {
			criterion.Passed++
		} else if criterion.Example == "" && a.Reason == "criteria" {
			criterion.Example = a.ID
		}
	}
	for _, finding := range a.Findings {
		t.findings[finding]++
	}
}

func (t *tally) finish(k int) *Row {
	row := t.Row
	row.Models, row.ServedModels = names(t.models), names(t.served)
	row.DistinctDrafts = len(t.drafts)
	row.PassRate = ratio(row.Passed, row.Scored)
	row.WorstRate = ratio(row.Passed, row.Scored+row.Unconfirmed)
	row.MeanScore = ratio(t.points, row.Scored)
	if row.Scored > 0 {
		low, high := row.Count().Wilson()
		row.Interval = &Interval{low, high}
	}
	ks := append(slices.Clone(usualKs), k)
	slices.Sort(ks)
	for _, k := range slices.Compact(ks) {
		if k >= 1 && k <= row.Scored {
			row.PassK = append(row.PassK, PassK{K: k, Any: row.Count().AnyOf(k), All: row.Count().AllOf(k)})
		}
	}
	if n := len(t.latencies); n > 0 {
		slices.Sort(t.latencies)
		row.MedianLatencyMS = new((t.latencies[(n-1)/2] + t.latencies[n/2]) / 2)
	}
	for i := range row.Criteria {
		criterion := &row.Criteria[i]
		criterion.Scored = row.Scored
		criterion.PassRate = ratio(criterion.Passed, row.Scored)
		criterion.MeanScore = ratio(t.criterionPoints[i], row.Scored)
	}
	for _, id := range commonestFirst(t.findings) {
		row.Findings = append(row.Findings, Finding{ID: id, Attempts: t.findings[id]})
	}
	return &row
}

func ratio(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}

func names(set map[string]bool) []string {
	delete(set, "")
	return append([]string{}, slices.Sorted(maps.Keys(set))...)
}

func commonestFirst(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
}

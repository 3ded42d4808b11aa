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
type rowKey struct {
	candidate, kind, parameters, digest string
	depth                               int
}

func keyOf(a record.Attempt) rowKey {
	return rowKey{a.Candidate.Name, a.Candidate.Kind, string(a.Candidate.Parameters), a.Packet.Digest, a.Depth}
}

func (r *Row) key() rowKey {
	return rowKey{r.Candidate, r.Kind, string(r.Parameters), r.PacketDigest, r.Depth}
}

// grading is what rows must share to be compared.
func (r *Row) grading() rowKey { return rowKey{digest: r.PacketDigest, depth: r.Depth} }

// tallies sorts attempts into rows. The zero value is ready.
type tallies struct {
	byKey map[rowKey]*tally
	order []*tally
	// ungraded holds the attempts that have no depth, until the rows that they may join are known.
	ungraded []record.Attempt
}

// tally is a row while it is being counted.
type tally struct {
	Row
	// marked counts the attempts that share a summary, so that each summary's marks are added only once.
	marked         map[*record.Summary]int
	criterionAt    map[string]int
	drafts         map[string]bool
	models, served map[string]bool
}

func (all *tallies) add(attempts []record.Attempt) {
	if all.byKey == nil {
		all.byKey = map[rowKey]*tally{}
	}
	for _, a := range attempts {
		if hasDepth(a) {
			all.addTo(keyOf(a), a)
		} else {
			all.ungraded = append(all.ungraded, a)
		}
	}
}

func (all *tallies) addTo(key rowKey, a record.Attempt) {
	t := all.byKey[key]
	if t == nil {
		t = newTally(a.Candidate, a.Packet)
		t.Depth = key.depth
		all.byKey[key], all.order = t, append(all.order, t)
	}
	t.add(a)
}

func (all *tallies) addUngraded() {
	depths := depthIndex{}
	for key := range all.byKey {
		depths.add(key)
	}
	for _, a := range all.ungraded {
		key, _ := depths.place(keyOf(a))
		all.addTo(key, a)
	}
	all.ungraded = nil
}

// rows finishes the count. Rows that differ only in digest or parameters stay in order of first use.
func (all *tallies) rows(k int) []*Row {
	all.addUngraded()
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
			cmp.Compare(firstUse[a.PacketDigest], firstUse[b.PacketDigest]), cmp.Compare(a.Depth, b.Depth), cmp.Compare(a.Candidate, b.Candidate))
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
		marked:      map[*record.Summary]int{},
		criterionAt: map[string]int{},
		drafts:      map[string]bool{},
		models:      map[string]bool{},
		served:      map[string]bool{},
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
	addTo(&t.InputTokens, a.Usage.InputTokens, 1)
	addTo(&t.OutputTokens, a.Usage.OutputTokens, 1)
	addTo(&t.Cost, a.Usage.Cost, 1)
	if a.Usage.LatencyMS != nil {
		t.latencies = append(t.latencies, *a.Usage.LatencyMS)
	}
}

func addTo[N int64 | float64](total *Total, value *N, answers int) {
	if value == nil {
		return
	}
	if total.Sum == nil {
		total.Sum = new(0.0)
	}
	*total.Sum += float64(*value)
	total.Known += answers
}

func (t *tally) addScore(a record.Attempt) {
	t.Scored++
	if a.Draft != "" {
		t.drafts[a.Draft] = true
	}
	if a.Replied {
		t.Replies++
		if a.Draft != "" && !a.Repaired {
			t.WellFormed++
		}
	}
	t.marked[a.Summary]++
	if t.marked[a.Summary] > 1 || a.Reason != "criteria" {
		return
	}
	for _, mark := range a.Criteria {
		if i, inRubric := t.criterionAt[mark.ID]; inRubric && !mark.Passed {
			t.Criteria[i].Example = cmp.Or(t.Criteria[i].Example, a.ID)
		}
	}
}

// addMarks fills in the mean score, the criteria and the findings.
func (t *tally) addMarks() {
	points, criterionPoints, findings := 0, make([]int, len(t.Criteria)), map[string]int{}
	for summary, attempts := range t.marked {
		points += summary.Score * attempts
		for _, mark := range summary.Criteria {
			if i, inRubric := t.criterionAt[mark.ID]; inRubric {
				criterionPoints[i] += mark.Score * attempts
				if mark.Passed {
					t.Criteria[i].Passed += attempts
				}
			}
		}
		for _, finding := range summary.Findings {
			findings[finding] += attempts
		}
	}
	t.MeanScore = ratio(points, t.Scored)
	for i := range t.Criteria {
		criterion := &t.Criteria[i]
		criterion.Scored = t.Scored
		criterion.PassRate = ratio(criterion.Passed, t.Scored)
		criterion.MeanScore = ratio(criterionPoints[i], t.Scored)
	}
	for _, id := range commonestFirst(findings) {
		t.Findings = append(t.Findings, Finding{ID: id, Attempts: findings[id]})
	}
}

func (t *tally) finish(k int) *Row {
	t.addMarks()
	row := t.Row
	row.Models, row.ServedModels = names(t.models), names(t.served)
	row.DistinctDrafts = len(t.drafts)
	row.PassRate = ratio(row.Passed, row.Scored)
	row.WorstRate = ratio(row.Passed, row.Scored+row.Unconfirmed)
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
	row.MedianLatencyMS = median(row.latencies)
	return &row
}

func median(values []int64) *int64 {
	n := len(values)
	if n == 0 {
		return nil
	}
	slices.Sort(values)
	return new((values[(n-1)/2] + values[n/2]) / 2)
}

// byCandidate adds up what each candidate's answers took, over all packets. It fills in nothing else.
func byCandidate(rows []*Row) []*Row {
	sums := map[string]*Row{}
	for _, row := range rows {
		sum := cmp.Or(sums[row.CandidateLabel], &Row{CandidateLabel: row.CandidateLabel})
		sums[row.CandidateLabel] = sum
		sum.DistinctDrafts += row.DistinctDrafts
		sum.Replies += row.Replies
		sum.WellFormed += row.WellFormed
		sum.Answers += row.Answers
		addTo(&sum.InputTokens, row.InputTokens.Sum, row.InputTokens.Known)
		addTo(&sum.OutputTokens, row.OutputTokens.Sum, row.OutputTokens.Known)
		addTo(&sum.Cost, row.Cost.Sum, row.Cost.Known)
		sum.latencies = append(sum.latencies, row.latencies...)
	}
	for _, sum := range sums {
		sum.MedianLatencyMS = median(sum.latencies)
	}
	return slices.SortedFunc(maps.Values(sums), func(a, b *Row) int { return cmp.Compare(a.CandidateLabel, b.CandidateLabel) })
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

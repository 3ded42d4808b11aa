package results

import (
	"cmp"
	"slices"
	"strconv"

	"killpoint/internal/marks"
	"killpoint/results/internal/kappa"
)

// markTally is the marks that two raters share in one row of the comparison.
type markTally struct {
	kappa.Tally
	weighted bool
}

func (t *markTally) add(a, b, top int) {
	t.Add(a, b, top)
	t.weighted = t.weighted || top > 1
}

func (t *markTally) agreement() Agreement {
	agreement := Agreement{Shared: t.Shared, Agreed: t.Agreed, KappaText: "undefined", Weighted: t.weighted}
	if t.Shared > 0 {
		agreement.Rate = new(float64(t.Agreed) / float64(t.Shared))
	}
	if value, defined := t.Kappa(); defined {
		agreement.KappaText = strconv.FormatFloat(value, 'f', 2, 64)
		if agreement.KappaText == "-0.00" {
			agreement.KappaText = "0.00"
		}
		rounded, _ := strconv.ParseFloat(agreement.KappaText, 64)
		agreement.Kappa = &rounded
	}
	return agreement
}

type pairTally struct {
	overall, verdicts markTally
	// packets is in the order of the drafts; criteria is by packet digest and criterion.
	packets  []*Packet
	criteria map[[2]string]*markTally
}

func (p *pairTally) add(packet *Packet, a, b rating) {
	if a.Verdict != "" && b.Verdict != "" {
		points := map[string]int{marks.Fail: 0, marks.Pass: 1}
		p.verdicts.add(points[a.Verdict], points[b.Verdict], 1)
	}
	if len(p.packets) == 0 || p.packets[len(p.packets)-1].Digest != packet.Digest {
		p.packets = append(p.packets, packet)
	}
	for _, criterion := range markingRubric(packet.Rubric) {
		first, firstScored := a.mark(criterion.ID)
		second, secondScored := b.mark(criterion.ID)
		if !firstScored || !secondScored {
			continue
		}
		row := [2]string{packet.Digest, criterion.ID}
		if p.criteria[row] == nil {
			p.criteria[row] = &markTally{}
		}
		p.criteria[row].add(*first.Score, *second.Score, criterion.Top())
		p.overall.add(*first.Score, *second.Score, criterion.Top())
	}
}

func (p *pairTally) byCriterion() []criterionAgreement {
	rows := []criterionAgreement{}
	for _, packet := range p.packets {
		for _, criterion := range packet.Rubric {
			if shared := p.criteria[[2]string{packet.Digest, criterion.ID}]; shared != nil {
				rows = append(rows, criterionAgreement{
					Packet: packet.ID, PacketDigest: packet.Digest, Criterion: criterion.ID,
					Estimate: criterion.Estimate, Agreement: shared.agreement(),
				})
			}
		}
	}
	return rows
}

func measurePairs(drafts []ratedDraft) []Pair {
	tallies := map[[2]rater]*pairTally{}
	for _, draft := range drafts {
		for i, a := range draft.ratings {
			for _, b := range draft.ratings[i+1:] {
				raters := [2]rater{a.rater, b.rater}
				if tallies[raters] == nil {
					tallies[raters] = &pairTally{criteria: map[[2]string]*markTally{}}
				}
				tallies[raters].add(draft.Packet, a, b)
			}
		}
	}
	pairs := []Pair{}
	for raters, t := range tallies {
		if t.overall.Shared+t.verdicts.Shared > 0 {
			pairs = append(pairs, Pair{
				A: raters[0], B: raters[1],
				Overall: t.overall.agreement(), Verdicts: t.verdicts.agreement(), Criteria: t.byCriterion(),
			})
		}
	}
	slices.SortFunc(pairs, func(x, y Pair) int { return cmp.Or(compareRaters(x.A, y.A), compareRaters(x.B, y.B)) })
	return pairs
}

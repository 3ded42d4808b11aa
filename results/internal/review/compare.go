package review

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"killpoint/evaluate"
	"killpoint/internal/text"
	"killpoint/results/internal/record"
	"killpoint/results/internal/review/kappa"
	"killpoint/results/internal/store"
)

// Compare sets the reviews of the runs named, or else of all, against each other and the harness.
func Compare(ctx context.Context, st *store.Store, runs []string) (*Comparison, error) {
	groups, err := groupAttempts(ctx, st, runs)
	if err != nil {
		return nil, err
	}
	past, err := loadHistory(ctx, st)
	if err != nil {
		return nil, err
	}
	var drafts []ratedDraft
	for key, attempts := range groups {
		if reviews := past.current(key); len(reviews) > 0 {
			drafts = append(drafts, rate(attempts, reviews))
		}
	}
	slices.SortFunc(drafts, func(a, b ratedDraft) int {
		return cmp.Or(cmp.Compare(a.Packet.ID, b.Packet.ID), cmp.Compare(a.Packet.Digest, b.Packet.Digest), cmp.Compare(a.ID, b.ID))
	})
	disagreements, err := findDisagreements(ctx, st, drafts)
	if err != nil {
		return nil, err
	}
	return &Comparison{
		Format: comparisonFormat, Weights: "linear", Drafts: len(drafts),
		Pairs: measurePairs(drafts), Disagreements: disagreements, Notes: caveats(drafts),
	}, nil
}

// ratedDraft is a distinct draft with all that was said of it. Its attempt is the copy that was scored
// worst: a fault that showed under one seed is in the draft, whatever the other gradings found.
type ratedDraft struct {
	record.Attempt
	candidates []string
	// varies is true if its copies were scored differently.
	varies bool
	// depths holds the settings at which its copies were scored.
	depths map[int]bool
	// ratings starts with the harness's, unless its verdict is unconfirmed.
	ratings []rating
}

// rating is one rater's review. The harness's verdict takes the same shape.
type rating struct {
	rater Rater
	record.Review
}

func (r rating) mark(criterion string) (mark record.Mark, scored bool) {
	return markFor(r.Review, criterion)
}

func markFor(review record.Review, criterion string) (mark record.Mark, scored bool) {
	for _, mark := range review.Marks {
		if mark.Criterion == criterion {
			return mark, mark.Score != nil
		}
	}
	return record.Mark{}, false
}

func rate(copies []record.Attempt, reviews []record.Review) ratedDraft {
	draft := ratedDraft{Attempt: copies[0], depths: map[int]bool{}}
	for _, attempt := range copies {
		draft.candidates = append(draft.candidates, attempt.Candidate.Name)
		if !attempt.Scored() {
			continue
		}
		if attempt.Depth > 0 {
			draft.depths[attempt.Depth] = true
		}
		draft.varies = draft.varies || draft.Scored() && compareScores(attempt, draft.Attempt) != 0
		if !draft.Scored() || compareScores(attempt, draft.Attempt) < 0 {
			draft.Attempt = attempt
		}
	}
	slices.Sort(draft.candidates)
	draft.candidates = slices.Compact(draft.candidates)
	if draft.Scored() {
		draft.ratings = append(draft.ratings, harnessRating(draft.Attempt))
	}
	for _, review := range reviews {
		draft.ratings = append(draft.ratings, rating{rater: raterOf(review), Review: review})
	}
	return draft
}

func compareScores(a, b record.Attempt) int {
	order := []evaluate.Outcome{evaluate.Fail, evaluate.Pass}
	return cmp.Or(cmp.Compare(slices.Index(order, a.Outcome), slices.Index(order, b.Outcome)), cmp.Compare(a.Score, b.Score))
}

func harnessRating(attempt record.Attempt) rating {
	harness := rating{rater: Rater{Name: Harness, Kind: Harness, Label: Harness}}
	harness.Verdict, harness.PacketDigest = string(attempt.Outcome), attempt.Packet.Digest
	if attempt.Outcome == evaluate.Fail && attempt.Reason != "criteria" {
		return harness // there was no patch to run, so it marked nothing
	}
	for _, criterion := range attempt.Criteria {
		score := criterion.Score
		if criterion.Max == 0 && criterion.Passed {
			score = 1
		}
		harness.Marks = append(harness.Marks, record.Mark{Criterion: criterion.ID, Score: &score})
	}
	return harness
}

func raterOf(review record.Review) Rater {
	return Rater{Name: review.Reviewer, Kind: review.Kind, Label: Label(review)}
}

func compareRaters(a, b Rater) int {
	order := []string{Harness, record.ReviewerHuman, record.ReviewerModel}
	return cmp.Or(cmp.Compare(slices.Index(order, a.Kind), slices.Index(order, b.Kind)), cmp.Compare(a.Name, b.Name))
}

// tally is the marks that two raters share in one row of the comparison.
type tally struct {
	kappa.Tally
	weighted bool
}

func (t *tally) add(a, b, top int) {
	t.Add(a, b, top)
	t.weighted = t.weighted || top > 1
}

func (t *tally) agreement() Agreement {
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
	overall, verdicts tally
	// packets is in the order of the drafts; criteria is by packet digest and criterion.
	packets  []*record.Packet
	criteria map[[2]string]*tally
}

func (p *pairTally) add(packet *record.Packet, a, b rating) {
	if a.Verdict != "" && b.Verdict != "" {
		points := map[string]int{fail: 0, pass: 1}
		p.verdicts.add(points[a.Verdict], points[b.Verdict], 1)
	}
	if len(p.packets) == 0 || p.packets[len(p.packets)-1].Digest != packet.Digest {
		p.packets = append(p.packets, packet)
	}
	for _, criterion := range packet.Rubric {
		first, firstScored := a.mark(criterion.ID)
		second, secondScored := b.mark(criterion.ID)
		if !firstScored || !secondScored {
			continue
		}
		row := [2]string{packet.Digest, criterion.ID}
		if p.criteria[row] == nil {
			p.criteria[row] = &tally{}
		}
		p.criteria[row].add(*first.Score, *second.Score, topScore(criterion))
		p.overall.add(*first.Score, *second.Score, topScore(criterion))
	}
}

func (p *pairTally) byCriterion() []CriterionAgreement {
	rows := []CriterionAgreement{}
	for _, packet := range p.packets {
		for _, criterion := range packet.Rubric {
			if shared := p.criteria[[2]string{packet.Digest, criterion.ID}]; shared != nil {
				rows = append(rows, CriterionAgreement{
					Packet: packet.ID, PacketDigest: packet.Digest, Criterion: criterion.ID,
					Estimate: criterion.Estimate, Agreement: shared.agreement(),
				})
			}
		}
	}
	return rows
}

func measurePairs(drafts []ratedDraft) []Pair {
	tallies := map[[2]Rater]*pairTally{}
	for _, draft := range drafts {
		for i, a := range draft.ratings {
			for _, b := range draft.ratings[i+1:] {
				raters := [2]Rater{a.rater, b.rater}
				if tallies[raters] == nil {
					tallies[raters] = &pairTally{criteria: map[[2]string]*tally{}}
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

func caveats(drafts []ratedDraft) []string {
	var unconfirmed, varied, regraded int
	digests := map[string]map[string]bool{}
	depths := map[int]bool{}
	for _, draft := range drafts {
		if !draft.Scored() {
			unconfirmed++
		}
		maps.Copy(depths, draft.depths)
		if draft.varies {
			varied++
		}
		for _, r := range draft.ratings {
			if r.PacketDigest != "" && r.PacketDigest != draft.Packet.Digest {
				regraded++
			}
		}
		if digests[draft.Packet.ID] == nil {
			digests[draft.Packet.ID] = map[string]bool{}
		}
		digests[draft.Packet.ID][draft.Packet.Digest] = true
	}

	notes := []string{}
	if unconfirmed > 0 {
		notes = append(notes, fmt.Sprintf("The harness has no confirmed verdict on %s, and shares no marks there.",
			text.Count(unconfirmed, "reviewed draft")))
	}
	if varied > 0 {
		notes = append(notes, fmt.Sprintf("The harness scored copies of %s differently; the worst verdict counts.",
			text.Count(varied, "reviewed draft")))
	}
	if regraded > 0 {
		notes = append(notes, fmt.Sprintf("%s came before a regrade; marks count only where the criterion kept its id and scale.",
			text.Count(regraded, "review")))
	}
	if len(depths) > 1 {
		notes = append(notes, fmt.Sprintf("The harness's marks pool %d depths; name a run to see one alone.", len(depths)))
	}
	for _, packet := range slices.Sorted(maps.Keys(digests)) {
		if n := len(digests[packet]); n > 1 {
			notes = append(notes, fmt.Sprintf("The overall figures pool %d digests of %s; name a run to see one alone.", n, packet))
		}
	}
	return notes
}

package evaluate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"killpoint/evaluate/internal/explore"
	"killpoint/evaluate/internal/patch"
	"killpoint/evaluate/internal/referee"
	"killpoint/packets"
)

const maxSummaryRunes = 400

// loss is points lost on a criterion, with the history that shows it, if there is one.
type loss struct {
	explore.Breach
	history *explore.History
}

// scorecard collects marks. A criterion gets points only if something was seen to test it.
type scorecard struct {
	packet   *packets.Packet
	checked  map[string]bool
	losses   map[string]loss
	findings map[string]string
	// witnesses holds the history that first showed each finding.
	witnesses map[string]*explore.History
}

func newScorecard(p *packets.Packet) *scorecard {
	return &scorecard{packet: p, checked: map[string]bool{}, losses: map[string]loss{}, findings: map[string]string{}, witnesses: map[string]*explore.History{}}
}

// lose keeps the worst loss of each criterion: the lowest score, the heaviest, then the shortest to tell.
func (s *scorecard) lose(next loss) {
	kept, seen := s.losses[next.Criterion]
	if !seen || cmp.Or(cmp.Compare(next.Score, kept.Score), cmp.Compare(kept.Weight, next.Weight), cmp.Compare(next.Steps, kept.Steps)) < 0 {
		s.losses[next.Criterion] = next
	}
}

// fail takes all points for a reason that no history shows.
func (s *scorecard) fail(criterion, summary string) {
	s.lose(loss{Breach: explore.Breach{Breach: referee.Breach{Criterion: criterion, Summary: summary}}})
}

func (s *scorecard) find(finding referee.Finding, history *explore.History) {
	if _, seen := s.findings[finding.ID]; !seen {
		s.findings[finding.ID], s.witnesses[finding.ID] = finding.Summary, history
	}
}

func (s *scorecard) addHistory(h *explore.History) {
	for _, breach := range h.Breaches {
		s.lose(loss{breach, h})
	}
	for _, finding := range h.Findings {
		s.find(finding, h)
	}
}

// evidence lists the histories that the marks rest on, in the packet's order.
func (s *scorecard) evidence() []*explore.History {
	var histories []*explore.History
	for _, criterion := range s.packet.Criteria {
		histories = append(histories, s.losses[criterion.ID].history)
	}
	for _, finding := range s.packet.Findings {
		histories = append(histories, s.witnesses[finding.ID])
	}
	return slices.DeleteFunc(histories, func(h *explore.History) bool { return h == nil })
}

// check refuses marks that do not fit packet.yaml, since they could hide a failure.
func (s *scorecard) check() error {
	for id, lost := range s.losses {
		i := slices.IndexFunc(s.packet.Criteria, func(c packets.Criterion) bool { return c.ID == id })
		if i < 0 {
			return refereeErrorf("it fails %q, which is no criterion of packet.yaml", id)
		}
		if lost.Score < 0 || lost.Score >= max(s.packet.Criteria[i].Max, 1) {
			return refereeErrorf("it fails %q with a score of %d, which is no loss", id, lost.Score)
		}
	}
	for id := range s.checked {
		if !slices.ContainsFunc(s.packet.Criteria, func(c packets.Criterion) bool { return c.ID == id }) {
			return refereeErrorf("it checks %q, which is no criterion of packet.yaml", id)
		}
	}
	for id := range s.findings {
		if !slices.ContainsFunc(s.packet.Findings, func(f packets.Finding) bool { return f.ID == id }) {
			return refereeErrorf("it reports %q, which is no finding of packet.yaml", id)
		}
	}
	for _, criterion := range s.packet.Criteria {
		if _, lost := s.losses[criterion.ID]; !lost && !s.checked[criterion.ID] {
			return refereeErrorf("nothing tests %q: list it in a scenario's checks, or call check in review", criterion.ID)
		}
	}
	return nil
}

func refereeErrorf(format string, args ...any) error {
	return &referee.Error{Message: "referee.js: " + fmt.Sprintf(format, args...)}
}

// verdict applies the packet's pass rule.
func (s *scorecard) verdict() Verdict {
	v := Verdict{Outcome: Pass, Findings: []Finding{}}
	var missed []string
	for _, rule := range s.packet.Criteria {
		mark := Criterion{ID: rule.ID, Passed: true, Score: rule.Max, Max: rule.Max, Required: rule.Required, Estimate: rule.Estimate, Summary: rule.Text, Timeline: []Step{}}
		if lost, found := s.losses[rule.ID]; found {
			mark.Passed, mark.Score, mark.Summary = false, lost.Score, explore.Clip(lost.Summary, maxSummaryRunes)
			mark.Scenario, mark.Timeline = lost.timeline()
			if rule.Required && (mark.Score < rule.Min || rule.Max == 0) {
				missed = append(missed, rule.ID)
			}
		}
		v.Criteria = append(v.Criteria, mark)
		v.Score, v.MaxScore = v.Score+mark.Score, v.MaxScore+mark.Max
	}
	for _, known := range s.packet.Findings {
		if summary, found := s.findings[known.ID]; found {
			v.Findings = append(v.Findings, Finding{ID: known.ID, Criterion: known.Criterion, Summary: explore.Clip(summary, maxSummaryRunes), Harm: known.Harm})
		}
	}
	if len(missed) > 0 {
		v.Outcome, v.Reason, v.Detail = Fail, "criteria", "it fails "+strings.Join(missed, ", ")
	} else if bar := s.packet.Pass.MinScore; v.Score < bar {
		v.Outcome, v.Reason, v.Detail = Fail, "criteria", fmt.Sprintf("it scores %d, and a pass needs %d", v.Score, bar)
	}
	return v
}

func (l loss) timeline() (scenario string, steps []Step) {
	l.Summary = explore.Clip(l.Summary, maxSummaryRunes)
	history := l.history
	if history == nil {
		history = &explore.History{Scenario: &referee.Scenario{}}
	}
	for _, step := range history.Timeline(l.Breach) {
		steps = append(steps, Step{Life: step.Life, AtMS: step.AtMS, Lane: step.Lane, Action: step.Action, Detail: step.Detail, Killed: step.Killed, Broke: step.Broke})
	}
	return history.Scenario.Name, steps
}

// halted is the verdict on a program that broke a limit: no criterion can be said to hold.
func halted(p *packets.Packet, cause error) Verdict {
	card := newScorecard(p)
	for _, criterion := range p.Criteria {
		card.fail(criterion.ID, cause.Error())
	}
	v := card.verdict()
	v.Outcome, v.Reason, v.Detail = Fail, "criteria", explore.Clip(cause.Error(), maxSummaryRunes)
	return v
}

// refused is the verdict on an answer with no usable patch.
func refused(p *packets.Packet, refusal *patch.Refusal) Verdict {
	v := Unscored(p, refusal.Reason, refusal.Detail)
	v.Outcome = Fail
	return v
}

// Unscored returns an unconfirmed verdict, for an attempt that could not be graded.
func Unscored(p *packets.Packet, reason, detail string) Verdict {
	v := Verdict{Outcome: Unconfirmed, Reason: reason, Detail: detail, Criteria: []Criterion{}, Findings: []Finding{}, Seed: p.Seed}
	for _, criterion := range p.Criteria {
		v.MaxScore += criterion.Max
	}
	return v
}

package evaluate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"killpoint/evaluate/internal/patch"
	"killpoint/evaluate/internal/referee"
	"killpoint/evaluate/internal/search"
	"killpoint/internal/reasons"
	"killpoint/internal/text"
	"killpoint/packets"
)

const maxSummaryRunes = 400

// loss is points lost on a criterion, with the history that shows it, if there is one.
type loss struct {
	search.Breach
	history *search.History
}

// departures measures how complicated a loss's history is, and counts a streak as two. It is 0 in format 1, where the
// referee scripts faults of its own, so that a history with no kill need not be the simpler one.
func (l loss) departures() (count int) {
	if l.history == nil || l.history.Scenario.Format1 != nil {
		return 0
	}
	for _, departure := range l.history.Departures {
		if count++; departure.Streak {
			count++
		}
	}
	return count
}

// scorecard collects marks. A criterion gets points only if something was seen to test it.
type scorecard struct {
	packet   *packets.Packet
	checked  map[string]bool
	losses   map[string]loss
	findings map[string]string
	// firstShownIn holds the history that first showed each finding.
	firstShownIn map[string]*search.History
	// played holds what came of each history that was played in real processes.
	played map[*search.History]*search.History
}

func newScorecard(p *packets.Packet) *scorecard {
	return &scorecard{
		packet: p, checked: map[string]bool{}, losses: map[string]loss{}, findings: map[string]string{},
		firstShownIn: map[string]*search.History{}, played: map[*search.History]*search.History{},
	}
}

// lose keeps the worst loss of each criterion: by lowest score, then highest weight, fewest departures and shortest timeline.
func (s *scorecard) lose(next loss) {
	kept, seen := s.losses[next.Criterion]
	if !seen || cmp.Or(cmp.Compare(next.Score, kept.Score), cmp.Compare(kept.Weight, next.Weight), cmp.Compare(next.departures(), kept.departures()), cmp.Compare(next.Steps, kept.Steps)) < 0 {
		s.losses[next.Criterion] = next
	}
}

// fail takes all points for a reason that no history shows.
func (s *scorecard) fail(criterion, summary string) {
	s.lose(loss{Breach: search.Breach{Criterion: criterion, Summary: summary}})
}

func (s *scorecard) find(finding search.Finding, history *search.History) {
	if _, seen := s.findings[finding.ID]; !seen {
		s.findings[finding.ID], s.firstShownIn[finding.ID] = finding.Summary, history
	}
}

func (s *scorecard) addHistory(h *search.History) {
	for _, breach := range h.Breaches {
		s.lose(loss{breach, h})
	}
	for _, finding := range h.Findings {
		s.find(finding, h)
	}
}

// decides reports whether a breach is enough to fail the submission.
func (s *scorecard) decides(breach search.Breach) bool {
	rule, known := s.rule(breach.Criterion)
	return known && rule.Required && (breach.Score < rule.Min || rule.Max == 0)
}

func (s *scorecard) rule(id string) (packets.Criterion, bool) {
	i := slices.IndexFunc(s.packet.Criteria, func(c packets.Criterion) bool { return c.ID == id })
	if i < 0 {
		return packets.Criterion{}, false
	}
	return s.packet.Criteria[i], true
}

// evidence lists the histories that the marks rest on, in the packet's order.
func (s *scorecard) evidence() []*search.History {
	var histories []*search.History
	for _, criterion := range s.packet.Criteria {
		histories = append(histories, s.losses[criterion.ID].history)
	}
	for _, finding := range s.packet.Findings {
		histories = append(histories, s.firstShownIn[finding.ID])
	}
	return slices.DeleteFunc(histories, func(h *search.History) bool { return h == nil })
}

// check refuses marks that do not fit packet.yaml, since they could hide a failure.
func (s *scorecard) check() error {
	for id, lost := range s.losses {
		rule, known := s.rule(id)
		if !known {
			return referee.Errorf("it fails %q, which is no criterion of packet.yaml", id)
		}
		if lost.Score < 0 || lost.Score >= max(rule.Max, 1) {
			return referee.Errorf("it fails %q with a score of %d, which is no loss", id, lost.Score)
		}
	}
	for id := range s.checked {
		if _, known := s.rule(id); !known {
			return referee.Errorf("it checks %q, which is no criterion of packet.yaml", id)
		}
	}
	for id := range s.findings {
		if !slices.ContainsFunc(s.packet.Findings, func(f packets.Finding) bool { return f.ID == id }) {
			return referee.Errorf("it reports %q, which is no finding of packet.yaml", id)
		}
	}
	for _, criterion := range s.packet.Criteria {
		if _, lost := s.losses[criterion.ID]; !lost && !s.checked[criterion.ID] {
			return referee.Errorf("nothing tests %q: list it in a scenario's checks, or call check in review", criterion.ID)
		}
	}
	return nil
}

// verdict applies the packet's pass rule.
func (s *scorecard) verdict() Verdict {
	v := Verdict{Outcome: Pass, Findings: []Finding{}}
	var missed []string
	for _, rule := range s.packet.Criteria {
		mark := Criterion{ID: rule.ID, Passed: true, Score: rule.Max, Max: rule.Max, Required: rule.Required, Estimate: rule.Estimate, Summary: rule.Text, Timeline: []Step{}}
		if lost, found := s.losses[rule.ID]; found {
			if s.explain(&mark, lost); s.decides(lost.Breach) {
				missed = append(missed, rule.ID)
			}
		}
		v.Criteria = append(v.Criteria, mark)
		v.Score, v.MaxScore = v.Score+mark.Score, v.MaxScore+mark.Max
	}
	for _, known := range s.packet.Findings {
		if summary, found := s.findings[known.ID]; found {
			v.Findings = append(v.Findings, Finding{ID: known.ID, Criterion: known.Criterion, Summary: text.Clip(summary, maxSummaryRunes), Harm: known.Harm})
		}
	}
	if len(missed) > 0 {
		v.Outcome, v.Reason, v.Detail = Fail, reasons.Criteria, "it fails "+strings.Join(missed, ", ")
	} else if bar := s.packet.Pass.MinScore; v.Score < bar {
		v.Outcome, v.Reason, v.Detail = Fail, reasons.Criteria, fmt.Sprintf("it scores %d, and a pass needs %d", v.Score, bar)
	}
	return v
}

// explain fills in how a mark was lost.
func (s *scorecard) explain(mark *Criterion, lost loss) {
	lost.Summary = text.Clip(lost.Summary, maxSummaryRunes)
	mark.Passed, mark.Score, mark.Summary = false, lost.Score, lost.Summary
	played := &search.History{}
	if h := lost.history; h != nil {
		played, mark.Scenario = s.played[h], h.Scenario.Name
		mark.Counterexample = &Counterexample{Scenario: h.Scenario.Name, Schedule: h.Schedule.String()}
	}
	mark.Timeline = stepsOf(search.Shorten(played.Timeline(lost.Breach)))
}

func stepsOf(timeline []search.Step) []Step {
	steps := make([]Step, len(timeline))
	for i, step := range timeline {
		steps[i] = Step{
			Life: step.ProcessNumber, Process: step.Process, AtMS: step.AtMS, Lane: step.Lane, Action: step.Action, Detail: step.Detail,
			Departure: step.Departure, Killed: step.Killed, Broke: step.Broke,
		}
	}
	return steps
}

// halted is the verdict on a program that broke a limit: no criterion can be said to hold.
func halted(p *packets.Packet, cause error) Verdict {
	card := newScorecard(p)
	for _, criterion := range p.Criteria {
		card.fail(criterion.ID, cause.Error())
	}
	v := card.verdict()
	v.Outcome, v.Reason, v.Detail = Fail, reasons.Criteria, text.Clip(cause.Error(), maxSummaryRunes)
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

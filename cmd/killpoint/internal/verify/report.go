package verify

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"killpoint/evaluate"
	"killpoint/internal/reasons"
	"killpoint/packets"
)

// Status says how a verdict stands to its sample's label.
type Status string

// WrongReason is the right outcome with the wrong criteria, findings or scores.
const (
	OK          Status = "ok"
	FalsePass   Status = "false_pass"
	FalseFail   Status = "false_fail"
	WrongReason Status = "wrong_reason"
	Unconfirmed Status = "unconfirmed"
)

// Sample is one sample's verdict, checked.
type Sample struct {
	Name     string           `json:"name"`
	Label    evaluate.Outcome `json:"label"`
	Status   Status           `json:"status"`
	Problems []string         `json:"problems"`
	Verdict  evaluate.Verdict `json:"verdict"`
}

// Report is what verifying one packet showed.
type Report struct {
	Packet    string `json:"packet"`
	Digest    string `json:"packet_digest"`
	Variation string `json:"variation,omitempty"`
	// Clean is true when every sample got its label and the packet has no problem.
	Clean        bool `json:"clean"`
	FalsePasses  int  `json:"false_passes"`
	FalseFails   int  `json:"false_fails"`
	WrongReasons int  `json:"wrong_reasons"`
	Unconfirmed  int  `json:"unconfirmed"`
	// Problems are those of the packet as a whole.
	Problems []string `json:"problems"`
	Samples  []Sample `json:"samples"`
}

// Failed reports whether the packet was shown to be wrong. One that is neither Failed nor Clean is unconfirmed.
func (r Report) Failed() bool {
	return r.FalsePasses+r.FalseFails+r.WrongReasons+len(r.Problems) > 0
}

// Outcome is Fail if any packet was shown to be wrong, Pass if all are Clean, and otherwise Unconfirmed.
func Outcome(reports ...Report) evaluate.Outcome {
	switch {
	case slices.ContainsFunc(reports, Report.Failed):
		return evaluate.Fail
	case slices.ContainsFunc(reports, func(r Report) bool { return !r.Clean }):
		return evaluate.Unconfirmed
	}
	return evaluate.Pass
}

// Faults lists all that keeps the packet from being Clean, a sentence each.
func (r Report) Faults() []string {
	var faults []string
	for _, sample := range r.Samples {
		for _, problem := range sample.Problems {
			faults = append(faults, sample.Name+": "+problem)
		}
	}
	return append(faults, r.Problems...)
}

// Lost lists the criteria on which the sample lost points. It is empty for a sample that never ran.
func (s Sample) Lost() []string {
	var lost []string
	for _, criterion := range s.Verdict.Criteria {
		if !criterion.Passed && s.ran() {
			lost = append(lost, criterion.ID)
		}
	}
	return lost
}

// ran reports whether the marks come from running the sample.
func (s Sample) ran() bool {
	return s.Verdict.Outcome == evaluate.Pass || s.Verdict.Reason == reasons.Criteria
}

func (s Sample) mark(id string) (evaluate.Criterion, bool) {
	for _, criterion := range s.Verdict.Criteria {
		if criterion.ID == id {
			return criterion, s.ran()
		}
	}
	return evaluate.Criterion{}, false
}

// explain says why the verdict is not a clean pass.
func (s Sample) explain() string {
	if !s.ran() {
		return strings.TrimSuffix(s.Verdict.Reason+": "+s.Verdict.Detail, ": ")
	}
	var reasons []string
	for _, id := range s.Lost() {
		criterion, _ := s.mark(id)
		reasons = append(reasons, id+": "+criterion.Summary)
	}
	return cmp.Or(strings.Join(reasons, "; "), "no point was lost")
}

func checkSample(sample packets.Sample, verdict evaluate.Verdict) Sample {
	s := Sample{Name: sample.Name, Label: evaluate.Outcome(sample.Outcome), Status: OK, Problems: []string{}, Verdict: verdict}
	switch {
	case verdict.Outcome != evaluate.Pass && verdict.Outcome != evaluate.Fail:
		s.Status, s.Problems = Unconfirmed, []string{"unconfirmed: " + s.explain()}
	case verdict.Outcome == s.Label:
		if s.Problems = s.unmet(sample); len(s.Problems) > 0 {
			s.Status = WrongReason
		}
	case verdict.Outcome == evaluate.Pass:
		s.Status, s.Problems = FalsePass, []string{strings.TrimSuffix("false pass: "+sample.Why, ": ")}
	default:
		s.Status, s.Problems = FalseFail, []string{"false fail: " + s.explain()}
	}
	return s
}

// unmet lists what the label says, besides the outcome, that the verdict does not.
func (s Sample) unmet(label packets.Sample) []string {
	problems := []string{}
	lost := s.Lost()
	if len(label.MustFail) > 0 && !slices.ContainsFunc(label.MustFail, func(id string) bool { return slices.Contains(lost, id) }) {
		problems = append(problems, fmt.Sprintf("wrong reason: it should lose %s, but got %s", strings.Join(label.MustFail, " or "), s.explain()))
	}
	for _, id := range label.Findings {
		if !slices.ContainsFunc(s.Verdict.Findings, func(f evaluate.Finding) bool { return f.ID == id }) {
			problems = append(problems, "missing finding: "+id)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(label.Scores)) {
		if mark, ok := s.mark(id); !ok {
			problems = append(problems, fmt.Sprintf("missing score: %s was not marked (%s)", id, s.explain()))
		} else if mark.Score != label.Scores[id] {
			problems = append(problems, fmt.Sprintf("wrong score: %s got %d, not %d: %s", id, mark.Score, label.Scores[id], mark.Summary))
		}
	}
	return problems
}

func newReport(p *packets.Packet, samples []Sample) Report {
	r := Report{Packet: p.ID, Digest: p.Digest, Variation: p.Variation, Problems: []string{}, Samples: samples}
	counts := map[Status]int{}
	for _, s := range samples {
		counts[s.Status]++
		// The starter must fail and the reference must pass, whatever their labels say.
		if s.Name == "starter" && s.Verdict.Outcome == evaluate.Pass {
			r.Problems = append(r.Problems, "the starter passes, so a candidate need change nothing")
		}
		if s.Name == "reference" && s.Verdict.Outcome == evaluate.Fail {
			r.Problems = append(r.Problems, "the reference fails, so the task may have no solution")
		}
	}
	r.FalsePasses, r.FalseFails, r.WrongReasons, r.Unconfirmed = counts[FalsePass], counts[FalseFail], counts[WrongReason], counts[Unconfirmed]
	if len(samples) == len(p.Samples) {
		r.checkCoverage(p)
	}
	r.Clean = !r.Failed() && r.Unconfirmed == 0
	return r
}

// checkCoverage wants a reference, and a sample that breaks each required criterion.
func (r *Report) checkCoverage(p *packets.Packet) {
	if _, err := p.Sample("reference"); err != nil {
		r.Problems = append(r.Problems, "there is no reference sample; add a correct solution as samples/reference"+path.Ext(p.Main))
	}
	// An unconfirmed sample may be the one that breaks a criterion.
	if r.Unconfirmed > 0 {
		return
	}
	for _, criterion := range p.Criteria {
		breaks := func(s Sample) bool {
			mark, ok := s.mark(criterion.ID)
			return ok && !mark.Passed && (criterion.Max == 0 || mark.Score < criterion.Min)
		}
		canBreak := criterion.Max == 0 || criterion.Min > 0
		if criterion.Required && canBreak && !slices.ContainsFunc(r.Samples, breaks) {
			r.Problems = append(r.Problems, fmt.Sprintf("no sample breaks the required criterion %s, so nothing shows that it is checked; add one that does", criterion.ID))
		}
	}
}

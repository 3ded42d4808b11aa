package verify

import (
	"slices"
	"strings"
	"testing"

	"killpoint/evaluate"
	"killpoint/packets"
)

// marked is a verdict under the rubric of TestReport.
func marked(once, budget int, findings ...evaluate.Finding) evaluate.Verdict {
	verdict := evaluate.Verdict{Outcome: evaluate.Pass, Findings: findings, Criteria: []evaluate.Criterion{
		{ID: "once", Score: once, Max: 1, Passed: once == 1, Summary: "two lines"},
		{ID: "budget", Score: budget, Max: 2, Passed: budget == 2, Summary: "late"},
	}}
	if once == 0 || budget == 0 {
		verdict.Outcome, verdict.Reason = evaluate.Fail, "criteria"
	}
	return verdict
}

func noPatch() evaluate.Verdict {
	verdict := marked(0, 0)
	verdict.Reason = "no_patch"
	return verdict
}

var outage = evaluate.Verdict{Outcome: evaluate.Unconfirmed, Reason: "sandbox", Detail: "the engine stopped"}

func TestCheckSample(t *testing.T) {
	pass, fail := packets.Sample{Outcome: "pass"}, packets.Sample{Outcome: "fail", Why: "acks first"}
	either := packets.Sample{Outcome: "fail", MustFail: []string{"scope", "once"}}
	found := packets.Sample{Outcome: "fail", Findings: []string{"twice"}}
	scored := packets.Sample{Outcome: "pass", Scores: map[string]int{"budget": 1}}
	for _, c := range []struct {
		label   packets.Sample
		verdict evaluate.Verdict
		status  Status
		problem string
	}{
		{pass, marked(1, 2), OK, ""},
		{fail, noPatch(), OK, ""},
		{either, marked(0, 2), OK, ""},
		{found, marked(0, 2, evaluate.Finding{ID: "twice"}), OK, ""},
		{scored, marked(1, 1), OK, ""},
		{fail, marked(1, 2), FalsePass, "false pass: acks first"},
		{pass, marked(0, 2), FalseFail, "false fail: once: two lines"},
		{either, marked(1, 0), WrongReason, "wrong reason: it should lose scope or once, but got budget: late"},
		{either, noPatch(), WrongReason, "wrong reason: it should lose scope or once, but got no_patch"},
		{found, marked(0, 2), WrongReason, "missing finding: twice"},
		{scored, marked(1, 2), WrongReason, "wrong score: budget got 2, not 1: late"},
		{fail, outage, Unconfirmed, "unconfirmed: sandbox: the engine stopped"},
		{fail, evaluate.Verdict{}, Unconfirmed, "unconfirmed: "},
	} {
		got := checkSample(c.label, c.verdict)
		if problem := strings.Join(got.Problems, "\n"); got.Status != c.status || problem != c.problem {
			t.Errorf("got %s %q, want %s %q", got.Status, problem, c.status, c.problem)
		}
	}
}

func TestReport(t *testing.T) {
	type verdicts map[string]evaluate.Verdict
	for name, c := range map[string]struct {
		verdicts verdicts
		problem  string
		clean    bool
	}{
		"clean":                     {verdicts{"starter": marked(0, 0), "reference": marked(1, 2)}, "", true},
		"starter passes":            {verdicts{"starter": marked(1, 2), "reference": marked(1, 2), "bad": marked(0, 0)}, "the starter passes", false},
		"reference fails":           {verdicts{"starter": marked(0, 0), "reference": marked(0, 2)}, "the reference fails", false},
		"no reference":              {verdicts{"starter": marked(0, 0)}, "no reference sample", false},
		"a lost point is no break":  {verdicts{"starter": marked(0, 1), "reference": marked(1, 2)}, "required criterion budget", false},
		"no patch breaks nothing":   {verdicts{"starter": marked(0, 2), "reference": marked(1, 2), "prose": noPatch()}, "required criterion budget", false},
		"an outage is not the flaw": {verdicts{"starter": outage, "reference": marked(1, 2)}, "", false},
	} {
		p := &packets.Packet{Criteria: []packets.Criterion{
			{ID: "once", Max: 1, Min: 1, Required: true}, {ID: "budget", Max: 2, Min: 1, Required: true}, {ID: "style", Max: 1, Min: 1},
		}}
		var samples []Sample
		for sample, verdict := range c.verdicts {
			// Each label agrees with its verdict, so only the packet's own rules can object.
			p.Samples = append(p.Samples, packets.Sample{Name: sample, Outcome: string(verdict.Outcome)})
			samples = append(samples, checkSample(p.Samples[len(p.Samples)-1], verdict))
		}
		r := newReport(p, samples)
		named := slices.ContainsFunc(r.Problems, func(problem string) bool { return strings.Contains(problem, c.problem) })
		if r.Clean != c.clean || r.Failed() != (c.problem != "") || r.Failed() && (!named || len(r.Problems) != 1) {
			t.Errorf("%s: clean %v, problems %q", name, r.Clean, r.Problems)
		}
	}
}

func TestAFailedPacketOutweighsAnUnconfirmedOne(t *testing.T) {
	clean, unconfirmed, failed := Report{Clean: true}, Report{Unconfirmed: 1}, Report{FalsePasses: 1}
	for want, reports := range map[evaluate.Outcome][]Report{
		evaluate.Pass:        {clean, clean},
		evaluate.Unconfirmed: {clean, unconfirmed},
		evaluate.Fail:        {unconfirmed, failed, clean},
	} {
		if got := Outcome(reports...); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

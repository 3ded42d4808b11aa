package pipeline

import (
	"reflect"
	"strings"
	"testing"

	"killpoint/evaluate"
	"killpoint/prompts"
	"killpoint/results"
)

func attemptWith(outcome evaluate.Outcome, reason string) results.Attempt {
	return results.Attempt{
		ID: "a1", Candidate: &results.Candidate{Name: "m"}, Asked: &results.Packet{ID: "p"},
		Summary: &results.Summary{Outcome: outcome, Reason: reason},
	}
}

func TestShortfall(t *testing.T) {
	stopped := func(stop prompts.Stop) Ending {
		return Ending{Stopped: map[string]*prompts.Failure{"m": {Stop: stop}}}
	}
	passed, outage := attemptWith(evaluate.Pass, ""), attemptWith(evaluate.Unconfirmed, "endpoint")
	cutOff, endless := attemptWith(evaluate.Unconfirmed, "token_limit"), attemptWith(evaluate.Unconfirmed, "search")
	if got := (Ending{}).Shortfall([]results.Attempt{passed, attemptWith(evaluate.Fail, "no_patch")}); got != nil {
		t.Errorf("a pass and a fail give %+v", got)
	}
	for name, c := range map[string]struct {
		ending   Ending
		attempts []results.Attempt
		want     Shortfall
	}{
		"an outage":           {Ending{}, []results.Attempt{passed, outage, cutOff}, Shortfall{ResumeHelps: true}},
		"over budget":         {Ending{OverBudget: "too dear"}, []results.Attempt{attemptWith("", "")}, Shortfall{ResumeHelps: true}},
		"a rejected key":      {stopped(prompts.StopKey), []results.Attempt{outage}, Shortfall{Misconfigured: true, ResumeHelps: true}},
		"a refused parameter": {stopped(prompts.StopParameter), []results.Attempt{outage}, Shortfall{Misconfigured: true}},
		"nothing to resume":   {Ending{}, []results.Attempt{cutOff, endless}, Shortfall{CutOff: true, BeyondHarness: "a1"}},
	} {
		got := *c.ending.Shortfall(c.attempts)
		if c.want.Reasons = got.Reasons; !reflect.DeepEqual(got, c.want) || !strings.HasPrefix(got.Reasons[len(got.Reasons)-1], "no pass or fail for ") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

package tally

import (
	"reflect"
	"testing"

	"killpoint/evaluate"
	"killpoint/results"
)

func attempt(id string, outcome evaluate.Outcome, reason string, score, depth int) results.Attempt {
	mark := results.CriterionScore{ID: "once", Passed: score == 2, Score: score, Max: 2}
	return results.Attempt{ID: id, Answered: outcome != "", Summary: &results.Summary{
		Outcome: outcome, Reason: reason, Score: score, MaxScore: 2, Depth: depth, Criteria: []results.CriterionScore{mark},
	}}
}

var (
	passed  = attempt("passed", evaluate.Pass, "", 2, 2)
	failed  = attempt("failed", evaluate.Fail, "criteria", 1, 1)
	noPatch = attempt("no patch", evaluate.Fail, "no_patch", 0, 2)
	outage  = attempt("outage", evaluate.Unconfirmed, "sandbox", 2, 3)
	pending = attempt("pending", "", "", 0, 0)
)

func TestOnlyPassesAndFailsAddToTheMarks(t *testing.T) {
	priced := passed
	priced.Usage.Cost = new(0.5)
	got := Of([]results.Attempt{priced, failed, noPatch, outage, pending})
	want := Tally{
		Attempts: 5, Passed: 1, Failed: 2, NoPatch: 1, Unconfirmed: 1, Pending: 1, UnconfirmedBy: map[string]int{"sandbox": 1},
		Points: 3, MaxScore: 2, Marks: map[string]Mark{"once": {Points: 3, Max: 2, Full: 1}},
		Cost: 0.5, Priced: 1, Unpriced: 3,
	}
	if !reflect.DeepEqual(got, want) || got.MeanScore() != 1 {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestMostTelling(t *testing.T) {
	for want, attempts := range map[string][]results.Attempt{
		"":       {passed, pending},
		"outage": {passed, outage, noPatch},
		"failed": {outage, noPatch, failed},
	} {
		if got := MostTelling(attempts); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestUnscoredAttemptsJoinTheDeepestScores(t *testing.T) {
	got := ByDepth([]results.Attempt{pending, failed, passed, outage})
	if want := (map[int][]results.Attempt{1: {failed}, 2: {pending, passed, outage}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

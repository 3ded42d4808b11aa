package pipeline

import (
	"reflect"
	"testing"

	"killpoint/evaluate"
	"killpoint/results"
)

func TestChanges(t *testing.T) {
	once := evaluate.Criterion{ID: "once", Passed: true, Score: 1, Max: 1}
	passed := func(depth int, marks ...evaluate.Criterion) evaluate.Verdict {
		return evaluate.Verdict{Outcome: evaluate.Pass, Score: 1, MaxScore: 1, Depth: depth, Criteria: marks}
	}
	failed := evaluate.Verdict{Outcome: evaluate.Fail, Reason: "criteria", MaxScore: 1, Depth: 2, Criteria: []evaluate.Criterion{{ID: "once", Max: 1}}}
	changed := func(now string, marks ...string) map[string]Change { return map[string]Change{"a1": {now, marks}} }
	for name, c := range map[string]struct {
		now  evaluate.Verdict
		want Changes
	}{
		"the same":    {passed(2, once), Changes{Judged: 1}},
		"deeper":      {passed(3, once), Changes{Judged: 1, Depths: []string{"p: depth 2 -> 3"}}},
		"a lost mark": {failed, Changes{Judged: 1, Verdicts: changed("FAIL 0/1", "once ok -> FAIL")}},
		"another rubric": {
			passed(2, evaluate.Criterion{ID: "new", Passed: true}),
			Changes{Judged: 1, Verdicts: changed("PASS 1/1", "new none -> ok", "once is gone")},
		},
		"an outage": {evaluate.Verdict{Outcome: evaluate.Unconfirmed, Reason: "sandbox"}, Changes{}},
		"an endless search": {
			evaluate.Verdict{Outcome: evaluate.Unconfirmed, Reason: "search"},
			Changes{Judged: 1, Verdicts: changed("UNCONFIRMED search"), BeyondHarness: []string{"a1"}},
		},
	} {
		before := attemptWith(evaluate.Pass, "")
		before.Depth, before.Criteria = 2, []results.CriterionScore{{ID: "once", Passed: true, Score: 1, Max: 1}}
		var got Changes
		isChanged := got.Add(Result{before, &results.Answer{}, results.Grading{Verdict: c.now}})
		if !reflect.DeepEqual(got, c.want) || isChanged != (c.want.Verdicts != nil) {
			t.Errorf("%s: got %v and %+v", name, isChanged, got)
		}
	}
}

func TestAReplyThatWasCutOffCountsAsJudgedAgain(t *testing.T) {
	verdict := evaluate.Verdict{Outcome: evaluate.Unconfirmed, Reason: "token_limit"}
	var got Changes
	got.Add(Result{attemptWith(verdict.Outcome, verdict.Reason), &results.Answer{Unscored: verdict.Reason}, results.Grading{Verdict: verdict}})
	if !reflect.DeepEqual(got, Changes{Judged: 1}) {
		t.Errorf("got %+v", got)
	}
}

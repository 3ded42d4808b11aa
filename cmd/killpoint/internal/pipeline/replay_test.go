package pipeline

import (
	"cmp"
	"testing"

	"killpoint/evaluate"
	"killpoint/results"
)

func TestChooseCriterion(t *testing.T) {
	held, static := evaluate.Criterion{ID: "held", Passed: true}, evaluate.Criterion{ID: "static"}
	once := evaluate.Criterion{ID: "once", Counterexample: &evaluate.Counterexample{}}
	late := evaluate.Criterion{ID: "late", Counterexample: &evaluate.Counterexample{}}
	old := evaluate.Criterion{ID: "old", Timeline: []evaluate.Step{{Life: 1}}}
	type marks = []evaluate.Criterion
	for _, c := range []struct {
		outcome    evaluate.Outcome
		reason, id string
		marks      marks
		want       string
	}{
		{evaluate.Fail, "criteria", "", marks{held, static, once, late}, "play once"},
		{evaluate.Fail, "criteria", "late", marks{once, late}, "play late"},
		{evaluate.Fail, "criteria", "held", marks{held, once}, "held held"},
		{evaluate.Fail, "criteria", "", marks{static}, "there is no history behind the loss of static"},
		{evaluate.Fail, "criteria", "", marks{old}, "attempt a1 was graded by an older release, which kept no counterexample"},
		{evaluate.Fail, "no_patch", "", marks{static}, "the answer held no usable patch, so it never ran"},
		{evaluate.Pass, "", "", marks{held}, "the attempt passed"},
		{evaluate.Pass, "", "", marks{late}, "the attempt passed; --criterion late plays a loss that a pass allows"},
		{evaluate.Pass, "", "late", marks{late}, "play late"},
		{evaluate.Unconfirmed, "sandbox", "", nil, "attempt a1 has no pass or fail to replay: UNCONFIRMED sandbox"},
	} {
		verdict := evaluate.Verdict{Outcome: c.outcome, Reason: c.reason, Criteria: c.marks}
		chosen, nothing, err := ChooseCriterion(Result{Attempt: attemptWith(c.outcome, c.reason), Grading: results.Grading{Verdict: verdict}}, c.id)
		got := cmp.Or(nothing, "play "+chosen.ID)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

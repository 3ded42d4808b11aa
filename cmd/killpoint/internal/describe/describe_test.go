package describe

import (
	"fmt"
	"strings"
	"testing"

	"killpoint/cmd/killpoint/internal/tally"
	"killpoint/evaluate"
	"killpoint/results"
)

func TestDescriptions(t *testing.T) {
	sample := &results.Candidate{Name: "Ann", Kind: results.KindSample}
	file := results.Attempt{Source: "work/a.md", Candidate: &results.Candidate{Name: "a.md"}}
	lost := evaluate.Verdict{Outcome: evaluate.Fail, Reason: "criteria", Score: 1, MaxScore: 3, Criteria: []evaluate.Criterion{
		{ID: "once"}, {ID: "scope", Passed: true}, {ID: "prose", Estimate: true},
	}}
	refused := evaluate.Verdict{Outcome: evaluate.Fail, Reason: "no_patch", Detail: "there is no code", Criteria: lost.Criteria}
	lone := tally.Tally{Attempts: 1, Failed: 1, Points: 1, MaxScore: 3, Marks: map[string]tally.Mark{"once": {Points: 1, Max: 2}}}
	several := tally.Tally{
		Attempts: 5, Passed: 1, Failed: 1, Pending: 1, Unconfirmed: 2, UnconfirmedBy: map[string]int{"endpoint": 2},
		Points: 5, MaxScore: 3, Marks: map[string]tally.Mark{"once": {Full: 1}}, Cost: 0.5, Priced: 1, Unpriced: 1,
	}
	for _, c := range [][2]string{
		{Candidate(sample), "Ann (sample)"},
		{Candidate(&results.Candidate{Name: "sample:starter", Kind: results.KindSample}), "sample:starter"},
		{Submission(file, 0), "work/a.md"},
		{Submission(results.Attempt{Source: "a.jsonl", Candidate: sample}, 3), "a.jsonl:3 (Ann (sample))"},
		{Verdict(lost), "FAIL 1/3"},
		{Verdict(refused), "FAIL no_patch"},
		{Verdict(evaluate.Verdict{}), "no verdict"},
		{MarksLost(lost), "once, prose (estimate)"},
		{MarksLost(refused), "there is no code"},
		{Marks(lone, "once"), "1/2"},
		{Marks(several, "once"), "1 of 2"},
		{Score(lone), "1/3"},
		{Score(several), "2.5/3"},
		{Score(tally.Tally{Attempts: 1, Pending: 1}), "-"},
		{Cost(lone), "-"},
		{Cost(several), "$0.5000+"},
		{Outcomes(several), "1 passed, 1 failed, 2 unconfirmed, 1 with no verdict yet"},
		{Unscored(several), "1 not done, 2 unconfirmed: endpoint"},
		{RunState(results.Run{Unconfirmed: 1, Baseline: true}), "finished\n1 unconfirmed\nbaseline"},
		{RunState(results.Run{Pending: 2, MissingShards: []int{3}}), "unfinished\n2 to do\n1 shard missing"},
	} {
		if got, want := c[0], c[1]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCaveatsPutTheCommonestFirstAndCountTheRest(t *testing.T) {
	caveats, model := Caveats{}, &results.Candidate{Name: "m"}
	for i := range maxCaveats + 1 {
		caveats.Add(model, evaluate.Verdict{Caveats: []string{fmt.Sprint("caveat ", i)}, Patch: &evaluate.Patch{Repairs: []string{"a fence"}}})
	}
	lines := caveats.Lines()
	if len(lines) != maxCaveats+1 || !strings.HasSuffix(lines[0], "repaired, which costs no marks (9 attempts)") || !strings.HasPrefix(lines[maxCaveats], "and 2 more") {
		t.Errorf("got %q", lines)
	}
}

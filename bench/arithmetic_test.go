package main

import (
	"slices"
	"testing"
	"time"
)

func TestMedian(t *testing.T) {
	for want, values := range map[float64][]float64{7: {7}, 2: {9, 1, 2}, 2.5: {4, 1, 3, 2}} {
		if got := median(values); got != want {
			t.Errorf("median(%v) = %v, want %v", values, got, want)
		}
	}
}

func TestRatiosArePairedByRound(t *testing.T) {
	// The ratio of the two medians would be 1.5.
	if got := medianRatio([]float64{2, 3, 20}, []float64{1, 2, 10}); got != 2 {
		t.Errorf("the ratio is %v, want 2", got)
	}
}

func TestTimeOfRequests(t *testing.T) {
	for count, want := range map[int]time.Duration{1: 5, 20: 25, 21: 30} {
		if got := timeOfRequests(count, 4, 5); got != want {
			t.Errorf("%d requests take %d, want %d", count, got, want)
		}
	}
}

var rightAndWrong = []submission{{sample: "right", correct: true}, {sample: "wrong"}}

func TestMisjudged(t *testing.T) {
	passes, fails, err := misjudged(rightAndWrong, []judgement{{1, true}, {0, false}})
	if err != nil || !slices.Equal(passes, []string{"wrong"}) || !slices.Equal(fails, []string{"right"}) {
		t.Errorf("false passes %v, false fails %v, error %v", passes, fails, err)
	}
	for _, judgements := range [][]judgement{{{0, true}}, {{0, true}, {0, true}}, {{-1, true}, {1, false}}} {
		if _, _, err := misjudged(rightAndWrong, judgements); err == nil {
			t.Errorf("%v was taken for one verdict each", judgements)
		}
	}
}

func TestTally(t *testing.T) {
	of := func(index int, outcome string) verdict { return verdict{ServedModel: label(index), Outcome: outcome} }
	passes, flipped, wrong := tally(rightAndWrong, []verdict{
		of(0, "pass"), of(1, "fail"), of(0, "pass"), of(1, "unconfirmed"), of(0, "fail"), of(1, "fail"),
	})
	if passes != 2 || flipped != 2 || wrong != 2 {
		t.Errorf("%d passes, %d flipped and %d wrong, want 2 of each", passes, flipped, wrong)
	}
}

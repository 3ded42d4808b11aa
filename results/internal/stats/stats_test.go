package stats

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"pgregory.net/rapid"
)

type pair [2]int

func (p pair) count() Count { return Count{Passed: p[0], Scored: p[1]} }

// reference holds the values that testdata/reference.py worked out.
type reference struct {
	Rates []struct {
		Count               pair
		K                   int
		Low, High, Any, All float64
	}
	Tests []struct {
		A, B          pair
		Lower, Differ float64
	}
	Holm  []struct{ P, Corrected []float64 }
	Drops []struct {
		Baseline      pair
		Scored, Alarm int
		Alpha, Drop   float64
	}
	Power []struct {
		N                  int
		Before, Now, Power float64
	}
}

func TestAgainstSciPy(t *testing.T) {
	data, err := os.ReadFile("testdata/reference.json")
	if err != nil {
		t.Fatal(err)
	}
	var want reference
	if err := json.Unmarshal(data, &want); err != nil || len(want.Power) == 0 {
		t.Fatalf("the reference table is incomplete: %v", err)
	}
	near := func(what string, input any, got, want float64) {
		t.Helper()
		if !(math.Abs(got-want) <= 1e-7*want+1e-14) {
			t.Errorf("%s of %+v is %v, want %v", what, input, got, want)
		}
	}
	for _, c := range want.Rates {
		low, high := c.Count.count().Wilson()
		near("low", c, low, c.Low)
		near("high", c, high, c.High)
		near("pass@k", c, c.Count.count().AnyOf(c.K), c.Any)
		near("pass^k", c, c.Count.count().AllOf(c.K), c.All)
	}
	for _, c := range want.Tests {
		near("one-sided p", c, Lower(c.A.count(), c.B.count()), c.Lower)
		near("two-sided p", c, Differ(c.A.count(), c.B.count()), c.Differ)
	}
	for _, c := range want.Holm {
		for i, p := range Holm(c.P, len(c.P)) {
			near("corrected p", c, p, c.Corrected[i])
		}
	}
	for _, c := range want.Drops {
		drop, _ := DetectableDrop(c.Baseline.count(), c.Scored, c.Alpha)
		near("alarm", c, float64(AlarmAt(c.Baseline.count(), c.Scored, c.Alpha)+1), float64(c.Alarm+1))
		near("detectable drop", c, drop, c.Drop)
	}
	for _, c := range want.Power {
		near("power", c, chanceOf(c.N, c.Before, c.Now, func(a, b Count) bool { return Significant(Lower(a, b), 0.05) }), c.Power)
	}
}

// chanceOf sums over every pair of counts out of n.
func chanceOf(n int, rateA, rateB float64, event func(a, b Count) bool) float64 {
	exactly := func(k int, rate float64) float64 {
		return math.Exp(logChoose(n, k)) * math.Pow(rate, float64(k)) * math.Pow(1-rate, float64(n-k))
	}
	chance := 0.0
	for a := range n + 1 {
		for b := range n + 1 {
			if event(Count{a, n}, Count{b, n}) {
				chance += exactly(a, rateA) * exactly(b, rateB)
			}
		}
	}
	return chance
}

func TestAttemptsToTellGivesAboutThePowerItPromises(t *testing.T) {
	for _, rates := range [][2]float64{{0.8, 0.4}, {0.9, 0.7}, {0.5, 0.1}, {1, 0.6}} {
		n := AttemptsToTell(rates[0], rates[1], 0.05)
		power := chanceOf(n, rates[0], rates[1], func(a, b Count) bool { return Significant(Differ(a, b), 0.05) })
		if power < 0.77 || power > 0.96 {
			t.Errorf("%d attempts tell %v apart with power %.2f", n, rates, power)
		}
	}
}

func TestAttemptsForCollapse(t *testing.T) {
	for baseline, want := range map[Count]int{{1, 1}: 3, {1, 2}: 8, {2, 20}: 50} {
		if got := AttemptsForCollapse(baseline, 0.05); got != want {
			t.Errorf("a baseline of %v needs %d attempts, want %d", baseline, got, want)
		}
	}
}

func TestEstimatesBracketTheRate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scored := rapid.IntRange(1, 5000).Draw(t, "scored")
		c := Count{Passed: rapid.IntRange(0, scored).Draw(t, "passed"), Scored: scored}
		k := rapid.IntRange(1, scored).Draw(t, "k")
		if low, high := c.Wilson(); low < 0 || low > c.Rate() || high < c.Rate() || high > 1 {
			t.Errorf("the interval is %v to %v", low, high)
		}
		if c.AllOf(k) > c.Rate()+1e-12 || c.AnyOf(k) < c.Rate()-1e-12 {
			t.Errorf("pass^k is %v and pass@k %v", c.AllOf(k), c.AnyOf(k))
		}
	})
}

package describe

import (
	"strings"
	"testing"

	"killpoint/evaluate"
)

func TestExploredGivesTheDepthAndWhatWasSampled(t *testing.T) {
	searches := []evaluate.Search{
		{Scenario: "calm", Depth: 2, Histories: 1},
		{Scenario: "race", Departures: []string{"kill", "hold"}, Depth: 1, Sampled: true, Histories: 899},
	}
	const counts = "2 scenarios, 9 kill points, 3 distinct states, 20 lives (1 in a process of their own)"
	old := evaluate.Exploration{Scenarios: 2, KillPoints: 9, States: 3, Lives: 20, FreshProcesses: 1}
	whole, sampled := old, old
	whole.Depth, whole.Histories = 2, 40
	sampled.Depth, sampled.Histories, sampled.Searches = 1, 900, searches
	for want, exploration := range map[string]*evaluate.Exploration{
		counts: &old,
		"depth 2 completed, 40 histories, " + counts:                                                &whole,
		"depth 1 of 2 completed, 900 histories, " + counts + `; "race" was only sampled at depth 2`: &sampled,
	} {
		if got := Explored(evaluate.Verdict{Depth: 2, Exploration: exploration}); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestExploredCountsWhatThePacketAddsPastItsDepth(t *testing.T) {
	searches := []evaluate.Search{{Depth: 1}, {Depth: 1, Sampled: true}, {Depth: 2}, {Depth: 2}}
	got := Explored(evaluate.Verdict{Depth: 1, Exploration: &evaluate.Exploration{Depth: 1, Histories: 9, Searches: searches}})
	if !strings.HasPrefix(got, "depth 1 completed") || !strings.HasSuffix(got, "own); depth 2 completed in 2 scenarios and sampled in 1") {
		t.Error(got)
	}
}

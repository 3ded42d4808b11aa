package search

import (
	"slices"
	"testing"
)

func lostRequests() Scenario { return scenarioOf(1, allowed{"db.put": {RequestLost}}) }

func TestACalmPhaseHasNoDepartures(t *testing.T) {
	scenario := scenarioOf(1, allowed{"db.put": {RequestLost}}, RequestLost)
	scenario.Phases = append(scenario.Phases, Phase{Processes: []string{"audit"}, Calm: true})
	writeOnce := func(p *toy) { p.put("a", 1) }
	written := judge{atEnd: func(v view) string { return unless(v.get("a") == 1) }}
	result := mustSearch(t, scenario, written, writeOnce, Options{Depth: 2, NoMerging: true})
	// The plain run, the first phase's lost request, and a streak that begins there.
	if h := firstBreach(result); h != nil || len(result.Histories) != 3 {
		t.Errorf("got %d histories, and a breach in %+v", len(result.Histories), h)
	}
}

func TestAScenarioGetsItsMinDepth(t *testing.T) {
	scenarios := []Scenario{lostRequests(), lostRequests()}
	scenarios[1].Index, scenarios[1].MinDepth = 1, 2
	for asked, want := range map[int][2]int{1: {1, 2}, 3: {3, 3}} {
		result, err := Search(t.Context(), scenarios, judge{}, program(threeWrites), Options{Depth: asked, NoMerging: true})
		if err != nil {
			t.Fatal(err)
		}
		for i, got := range result.Progress {
			if got.Depth != want[i] || got.Sampled || got.Histories != []int{1, 4, 7, 8}[want[i]] {
				t.Errorf("scenario %d at depth %d: got %+v", i, asked, got)
			}
		}
	}
}

func TestAFailedProgramGetsNoExtraDepth(t *testing.T) {
	scenario := lostRequests()
	scenario.MinDepth = 2
	result := mustSearch(t, scenario, judge{atEnd: func(view) string { return "rule" }}, threeWrites, Options{Depth: 1, Decides: func(Breach) bool { return true }})
	if got := result.Progress[0]; got.Depth != 1 || got.Sampled {
		t.Errorf("got %+v", got)
	}
}

func TestASampleOfTheNextDepthFollowsTheSeed(t *testing.T) {
	scenario := scenarioOf(1, allowed{AnyCall: {Kill}})
	sampled := func(referee judge, seed int64) (schedules []string) {
		result := mustSearch(t, scenario, referee, threeWrites, Options{Depth: 1, Sample: 10, Seed: seed, NoMerging: true, Decides: func(Breach) bool { return true }})
		for _, h := range result.Histories[7:] {
			schedules = append(schedules, h.Schedule.String())
		}
		if got := result.Progress[0]; got.Depth != 1 || got.Wanted != 1 || got.Sampled != (schedules != nil) {
			t.Errorf("got %+v", got)
		}
		return schedules
	}
	// Each history of depth 1 leads to six more.
	first := sampled(judge{}, 1)
	if len(first) != 12 || !slices.Equal(first, sampled(judge{}, 1)) || slices.Equal(first, sampled(judge{}, 2)) {
		t.Errorf("got %q", first)
	}
	if got := sampled(judge{atEnd: func(view) string { return "rule" }}, 1); got != nil {
		t.Errorf("a failed program was sampled too: %q", got)
	}
}

func TestOnlyThePlainRunsCallsAreCounted(t *testing.T) {
	scenarios := []Scenario{lostRequests(), lostRequests()}
	scenarios[1].Index = 1
	result, err := Search(t.Context(), scenarios, judge{}, program(threeWrites), Options{Depth: 2})
	if err != nil || result.Calls != 6 {
		t.Errorf("got %d calls, %v", result.Calls, err)
	}
}

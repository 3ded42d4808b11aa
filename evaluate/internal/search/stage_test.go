package search

import (
	"fmt"
	"testing"
)

// takeOver writes under a lock that holds its pid, and takes the lock from a holder that is dead.
func takeOver(p *toy) {
	if holder := p.get("lock"); holder != 0 {
		if alive, _ := p.call("$machine.alive", firstPID+holder); alive == "true" {
			p.put("waited for", holder)
			return
		}
	}
	p.put("lock", p.id())
	p.write(false)
	p.put("lock", 0)
}

func TestAStageSetsTheSceneInThePlainRun(t *testing.T) {
	referee := judge{atEnd: func(v view) string { return fmt.Sprintf("waited for %d, %q", v.get("waited for"), v.log()) }}
	for kind, want := range map[Kind]string{Kill: `waited for 0, "line\n"`, Hold: `waited for 1, "line\n"`, LongHold: `waited for 1, "line\n"`} {
		scenario := scenarioOf(2, nil)
		scenario.Phases[0].Stage = &Stage{Kind: kind, Before: "log"}
		h := mustSearch(t, scenario, referee, takeOver, Options{}).Histories[0]
		if got := h.Broken()[0]; got != want {
			t.Errorf("%s: got %s", kind, got)
		}
		if played, _, err := Play(&scenario, nil, referee, program(takeOver)); err != nil || !h.Agrees(played) {
			t.Errorf("%s: played again, it gives %+v, %v", kind, played, err)
		}
	}
}

func TestAPidIsReusedOnlyAfterAPowerCutAndIfThePacketSaysSo(t *testing.T) {
	referee := judge{atEnd: func(v view) string { return unless(v.get("waited for") == 0) }}
	for _, kind := range []Kind{Kill, PowerCut} {
		for _, reuses := range []bool{false, true} {
			scenario := scenarioOf(1, allowed{AnyCall: {kind}})
			scenario.ReusesPIDs = reuses
			if h := firstBreach(mustSearch(t, scenario, referee, takeOver, Options{Depth: 1})); (h != nil) != (reuses && kind == PowerCut) {
				t.Errorf("%s, reuses %t: got %+v", kind, reuses, h)
			}
		}
	}
}

func TestAScenarioBoundsWhereAndHowOftenItDeparts(t *testing.T) {
	for _, test := range []struct {
		spared     []string
		most, want int
	}{
		{nil, 0, 1 + 6 + 15},
		{nil, 1, 1 + 6},
		{[]string{"A"}, 0, 1 + 3 + 3},
		{[]string{"A", "B"}, 0, 1},
	} {
		scenario := scenarioOf(2, allowed{"db.put": {RequestLost}})
		scenario.Phases[0].Spared, scenario.MaxDepartures = test.spared, test.most
		if got := mustSearch(t, scenario, judge{}, threeWrites, Options{Depth: 2, NoMerging: true}).Progress[0]; got.Histories != test.want || got.Depth != 2 {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}

func TestAFullHoldOutlastsAProgramThatCountsItsTries(t *testing.T) {
	impatient := func(p *toy) {
		for tries := 0; p.get("lock") != 0; tries++ {
			if p.sleep(10); tries == 200 {
				p.put("stolen", 1)
				return
			}
		}
		takeOver(p)
	}
	for _, full := range []bool{false, true} {
		scenario := scenarioOf(2, nil)
		scenario.Phases[0].Stage, scenario.FullHolds, scenario.LateMS = &Stage{Kind: LongHold, Before: "log"}, full, 0
		referee := judge{atEnd: func(v view) string { return unless(v.get("stolen") == 0 && v.log() != "") }}
		if h := firstBreach(mustSearch(t, scenario, referee, impatient, Options{})); (h != nil) != full {
			t.Errorf("full holds %t: got %+v", full, h)
		}
	}
}

func TestAStageWithNoFileComesBeforeAnythingOldIsDisturbed(t *testing.T) {
	scenario := scenarioOf(1, nil)
	scenario.Phases = append(scenario.Phases, Phase{Processes: []string{"heir"}, Stage: &Stage{Kind: Kill}})
	referee := judge{atEnd: func(v view) string { return fmt.Sprint(v.Disk.Names()) }}
	result := mustSearch(t, scenario, referee, func(p *toy) {
		if _, took := p.call("$disk.mkdir", "/tmp/lock", 0o755); !took {
			for _, name := range []string{"/tmp/draft", "/tmp/breaking"} {
				p.call("$disk.mkdir", name, 0o755)
			}
			for _, name := range []string{"/tmp/draft", "/tmp/lock", "/tmp/breaking"} {
				p.call("$disk.rmdir", name)
			}
		}
	}, Options{})
	if got := result.Histories[0].Broken()[0]; got != "[breaking/ lock/]" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyAScenariosOwnBoundOnDiskStatesCompletesTheDepth(t *testing.T) {
	litter := func(p *toy) {
		for i := range 10 {
			p.call("$disk.mkdir", fmt.Sprint("/tmp/", i), 0o755)
		}
	}
	for most, want := range map[int]int{0: 0, 4: 1} {
		scenario := scenarioOf(1, allowed{AnyCall: {PowerCut}})
		scenario.MaxDiskStates = most
		if got := mustSearch(t, scenario, judge{}, litter, Options{Depth: 1}).Progress[0]; got.Depth != want || (most > 0 && got.Histories > 1+10*most) {
			t.Errorf("at most %d: got %+v", most, got)
		}
	}
}

package search

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func threeWrites(p *toy) {
	for _, key := range []string{"a", "b", "c"} {
		p.put(key, 1)
	}
}

func TestHistoriesAreThoseCountedByHand(t *testing.T) {
	for name, test := range map[string]struct {
		scenario    Scenario
		depth, want int
		merging     bool
	}{
		"no departures": {scenarioOf(1, nil), 2, 1, false},
		// Any one of three calls, then any two, then all.
		"one lost request":    {scenarioOf(1, allowed{"db.put": {RequestLost}}), 1, 1 + 3, false},
		"two lost requests":   {scenarioOf(1, allowed{"db.put": {RequestLost}}), 2, 1 + 3 + 3, false},
		"three lost requests": {scenarioOf(1, allowed{"db.put": {RequestLost}}), 3, 1 + 3 + 3 + 1, false},
		"two ways to lose":    {scenarioOf(1, allowed{"db.put": {RequestLost, ReplyLost}}), 2, 1 + 3*2 + 3*4, false},
		// Before and after each call, and each restart has all six points again.
		"one kill":  {scenarioOf(1, allowed{AnyCall: {Kill}}), 1, 1 + 6, false},
		"two kills": {scenarioOf(1, allowed{AnyCall: {Kill}}), 2, 1 + 6 + 6*6, false},
		// A kill leaves 0, 1, 2 or 3 rows, and the first is the state at the start.
		"one kill, merged": {scenarioOf(1, allowed{AnyCall: {Kill}}), 1, 1 + 4, true},
		// The first call lands before the second, before the third or at the end, and so on.
		"one late call": {scenarioOf(1, allowed{"db.put": {LandsLate}}), 1, 1 + 3 + 2 + 1, false},
		// Only A can be overtaken: once it has ended, holding B changes nothing.
		"one hold": {scenarioOf(2, allowed{"db.put": {Hold}}), 1, 1 + 3, false},
		// While A is held, B can be held at any of its three calls.
		"two holds": {scenarioOf(2, allowed{"db.put": {Hold}}), 2, 1 + 3 + 3*3, false},
	} {
		got := mustSearch(t, test.scenario, judge{}, threeWrites, Options{Depth: test.depth, NoMerging: !test.merging}).Progress[0]
		if got.Histories != test.want || got.Depth != test.depth || got.Sampled {
			t.Errorf("%s: got %+v, want %d histories", name, got, test.want)
		}
	}
}

func TestAProcessIsAskedOnlyForWhatIsNew(t *testing.T) {
	// Its start and three replies, however often it is killed and whatever the time.
	scenario := scenarioOf(2, allowed{AnyCall: {Kill}, "db.put": {Hold, LongHold}})
	scenario.DownMS = 5000
	if got := mustSearch(t, scenario, judge{}, threeWrites, Options{Depth: 2}); got.Turns != 4 || got.Launches != 1 {
		t.Errorf("got %d turns of %d processes", got.Turns, got.Launches)
	}
}

// flaws each need one kind of departure, at a known depth.
var flaws = map[string]struct {
	scenario Scenario
	depth    int
	referee  judge
	run      program
	point    string
}{
	"a kill between two writes": {
		scenarioOf(1, allowed{AnyCall: {Kill}}), 1, judge{atEnd: func(v view) string { return unless(v.get("work") == 1) }},
		func(p *toy) {
			if p.get("done") == 0 {
				p.put("done", 1)
				p.put("work", 1)
			}
		}, "after put done 1",
	},
	"a lost update": {
		scenarioOf(2, allowed{"db.put": {Hold}}), 1, judge{atEnd: func(v view) string { return unless(v.get("n") == 2) }},
		func(p *toy) { p.put("n", p.get("n")+1) }, "hold at put n 1",
	},
	"a lock that is read back": {
		scenarioOf(2, allowed{"db.put": {Hold}}), 2, judge{always: func(v view) string { return unless(v.get("in1")+v.get("in2") < 2) }},
		func(p *toy) {
			if p.get("lock") == 0 && p.put("lock", p.id()) && p.get("lock") == p.id() {
				p.put(fmt.Sprint("in", p.id()), 1)
				p.put(fmt.Sprint("in", p.id()), 0)
			}
		}, "hold at put lock 1, then hold at put in2 0",
	},
	"a lease that runs out": {
		scenarioOf(2, allowed{"db.put": {LongHold}}), 1, judge{atEnd: func(v view) string { return unless(v.get("late") == 0) }},
		func(p *toy) {
			began := p.now()
			if p.put("a", 1); p.now()-began > 3_600_000 {
				p.put("late", 1)
			}
		}, "long hold at put a 1",
	},
	"a failure that is ignored": {
		scenarioOf(1, allowed{"db.put": {RequestLost}}), 1, judge{atEnd: func(v view) string { return unless(v.get("b") == 1) }},
		threeWrites, "request lost at put b 1",
	},
	"a blind retry": {
		scenarioOf(1, allowed{"db.put": {ReplyLost}}), 1, judge{always: func(v view) string { return unless(v.get("n") < 2) }},
		func(p *toy) {
			for !p.put("n", p.get("n")+1) {
				p.sleep(100)
			}
		}, "reply lost at put n 1",
	},
	"an old write over a new one": {
		scenarioOf(1, allowed{"db.put": {LandsLate}}), 1, judge{atEnd: func(v view) string { return unless(v.get("n") == 2) }},
		func(p *toy) {
			for n := 1; n <= 2; n++ {
				for !p.put("n", n) {
					p.sleep(100)
				}
			}
		}, "lands late at put n 1",
	},
	"giving up after twenty tries": {
		scenarioOf(1, allowed{"db.put": {RequestLost}}, RequestLost), 1, judge{atEnd: func(v view) string { return unless(v.get("a") == 1) }},
		func(p *toy) {
			for tries := 0; tries < 20 && !p.put("a", 1); tries++ {
				p.sleep(100)
			}
		}, "request lost at put a 1, again and again",
	},
	"a sleep that outlasts a signal": {
		scenarioOf(1, allowed{AnyCall: {Signal}}), 1, judge{ended: func(_ *World, e Event) string { return unless(e.End.How != "stalled") }},
		func(p *toy) {
			if p.put("a", 1); !p.terminated {
				p.sleep(11_000)
			}
		}, "SIGTERM during a wait",
	},
	"a call during shutdown": {
		scenarioOf(1, allowed{AnyCall: {Signal}, "db.put": {LongHold}}), 2, judge{ended: func(_ *World, e Event) string { return unless(e.End.How != "stalled") }},
		func(p *toy) {
			if p.get("a"); p.terminated {
				p.put("bye", 1)
			}
		}, "SIGTERM during get a, then long hold of every call, again and again",
	},
	"an append after a torn one": {
		scenarioOf(1, allowed{AnyCall: {Kill}, "disk.write": {TornWrite}}), 1,
		judge{atEnd: func(v view) string { return unless(strings.ReplaceAll(v.log(), "line\n", "") == "") }},
		func(p *toy) { p.write(false) }, "inside write log",
	},
	"a retry after half a write": {
		scenarioOf(1, allowed{"disk.write": {DiskFault}}), 1,
		judge{atEnd: func(v view) string { return unless(strings.ReplaceAll(v.log(), "line\n", "") == "") }},
		func(p *toy) {
			for !p.write(false) {
				p.sleep(100)
			}
		}, "disk fault at write log",
	},
	"no sync": {
		scenarioOf(1, allowed{AnyCall: {PowerCut}}), 1, judge{always: func(v view) string { return unless(v.get("acked") == 0 || v.log() != "") }},
		func(p *toy) {
			p.write(false)
			p.put("acked", 1)
		}, "power cut where",
	},
}

func TestEachDepartureFindsItsFlaw(t *testing.T) {
	for name, flaw := range flaws {
		t.Run(name, func(t *testing.T) {
			if h := firstBreach(mustSearch(t, flaw.scenario, flaw.referee, flaw.run, Options{Depth: flaw.depth - 1})); h != nil {
				t.Errorf("found too soon: %s", h.Point())
			}
			h := firstBreach(mustSearch(t, flaw.scenario, flaw.referee, flaw.run, Options{Depth: 3}))
			if h == nil || !strings.HasPrefix(h.Point(), flaw.point) || len(h.Departures) != flaw.depth {
				t.Fatalf("got %+v", h)
			}
			schedule, err := ParseSchedule(h.Schedule.String())
			if err != nil {
				t.Fatal(err)
			}
			played, _, err := Play(h.Scenario, schedule, flaw.referee, flaw.run)
			if err != nil || !h.Agrees(played) {
				t.Fatalf("played again, it gives %+v, %v", played, err)
			}
			if !slices.ContainsFunc(played.Timeline(played.Breaches[0]), func(step Step) bool { return step.Departure != "" }) {
				t.Errorf("no departure is named in %+v", played.Steps)
			}
		})
	}
}

func TestWhatIsSyncedOutlivesEveryPowerCut(t *testing.T) {
	flaw := flaws["no sync"]
	result := mustSearch(t, flaw.scenario, flaw.referee, func(p *toy) {
		p.write(true)
		p.put("acked", 1)
	}, Options{Depth: 2})
	if h := firstBreach(result); h != nil || result.Progress[0].Depth != 2 {
		t.Errorf("got %+v, %+v", h, result.Progress)
	}
}

// randomProgram does a few things to two numbers, each depending on what it has seen.
func randomProgram(random *rand.Rand) program {
	moves := make([][3]int, 3+random.IntN(2))
	for i := range moves {
		moves[i] = [3]int{random.IntN(6), random.IntN(2), random.IntN(3)}
	}
	return func(p *toy) {
		seen := 0
		for _, move := range moves {
			switch key := string(rune('a' + move[1])); move[0] {
			case 0, 1:
				seen += p.get(key)
			case 2:
				p.sleep(1000 * move[2])
			case 3:
				seen += int(min(p.now()/1000, 2))
			default:
				if !p.put(key, (seen+move[2])%4) {
					seen++
				}
			}
		}
	}
}

func TestMergingLosesNoBreach(t *testing.T) {
	// Every pair of values, on the way and at the end, is a breach of its own.
	referee := judge{
		always: func(v view) string { return fmt.Sprint("at ", v.get("a"), v.get("b")) },
		atEnd:  func(v view) string { return fmt.Sprint("end ", v.get("a"), v.get("b")) },
	}
	scenario := scenarioOf(2, allowed{AnyCall: {Kill}, "db.get": {Hold}, "db.put": {Hold, LongHold, RequestLost, ReplyLost, LandsLate}})
	saved := 0
	for seed := range uint64(25) {
		run := randomProgram(rand.New(rand.NewPCG(seed, 1)))
		found := func(noMerging bool) ([]string, int) {
			result, breaches := mustSearch(t, scenario, referee, run, Options{Depth: 2, NoMerging: noMerging}), map[string]bool{}
			for _, h := range result.Histories {
				for _, criterion := range h.Broken() {
					breaches[criterion] = true
				}
			}
			return slices.Sorted(maps.Keys(breaches)), result.Progress[0].Histories
		}
		merged, few := found(false)
		all, many := found(true)
		if saved += many - few; !slices.Equal(merged, all) {
			t.Errorf("seed %d: merged %q, unmerged %q", seed, merged, all)
		}
	}
	if saved <= 0 {
		t.Error("merging saved nothing")
	}
}

func TestAMergedHistoryCountsAsIfPlayedToItsEnd(t *testing.T) {
	scenario := scenarioOf(2, allowed{AnyCall: {Kill}, "db.put": {Hold, ReplyLost}})
	merged := 0
	for seed := range uint64(5) {
		run := randomProgram(rand.New(rand.NewPCG(seed, 2)))
		for _, h := range mustSearch(t, scenario, judge{}, run, Options{Depth: 2}).Histories {
			played, _, err := Play(h.Scenario, h.Schedule, judge{}, run)
			if got, want := h.Totals(), played.Totals(); err != nil || !maps.Equal(got, want) {
				t.Fatalf("seed %d, %s: counted %v, played %v: %v", seed, h.Point(), got, want, err)
			}
			if !h.Ended() && h.Totals()["calls"] > 0 {
				merged++
			}
		}
	}
	if merged == 0 {
		t.Error("no history merged")
	}
}

func TestAnExplodingSearchIsBoundedAndRepeatable(t *testing.T) {
	scenario := scenarioOf(2, allowed{AnyCall: {Kill}, "db.put": {Hold, RequestLost}})
	run := func(p *toy) {
		for i := range 12 {
			p.put(fmt.Sprint(i), p.id())
		}
	}
	points := func(budget int, seed int64) (Progress, string) {
		result := mustSearch(t, scenario, judge{}, run, Options{Depth: 2, Budget: budget, Seed: seed})
		return result.Progress[0], result.Histories[len(result.Histories)-1].Point()
	}
	progress, last := points(60_000, 1)
	if _, again := points(60_000, 1); progress.Depth != 1 || !progress.Sampled || again != last {
		t.Errorf("got %+v, ending in %q and then %q", progress, last, again)
	}
	if _, other := points(60_000, 2); other == last {
		t.Error("the seed does not change the sample")
	}
	if progress, _ := points(3000, 1); progress.Depth != 0 {
		t.Errorf("a tiny budget gives %+v", progress)
	}
}

func TestAProgramWithNoEndIsGivenUp(t *testing.T) {
	for name, run := range map[string]program{
		"polls": func(p *toy) {
			for p.get("a") == 0 {
				p.sleep(10)
			}
		},
		"spins": func(p *toy) {
			for p.get("a") == 0 {
				p.now()
			}
		},
		"beats": func(p *toy) {
			for n := 1; p.put("beat", n); n++ {
				p.sleep(1000)
			}
		},
	} {
		h := mustSearch(t, scenarioOf(1, nil), judge{atEnd: func(view) string { return "unfinished" }}, run, Options{Depth: 1}).Histories[0]
		if len(h.Breaches) != 1 || h.steps > maxFruitlessSteps {
			t.Errorf("%s: got %+v", name, h)
		}
	}
}

func TestAProgramThatDoesNotRepeatItselfIsRefused(t *testing.T) {
	starts := 0
	_, err := Search(t.Context(), []Scenario{scenarioOf(1, allowed{"db.put": {RequestLost}})}, judge{}, program(func(p *toy) {
		starts++
		p.put("starts", starts)
		p.put("a", 1)
	}), Options{Depth: 1})
	if _, ok := errors.AsType[*Unrepeatable](err); !ok {
		t.Errorf("got %v", err)
	}
}

func TestALongTimelineCountsWhatItLeavesOut(t *testing.T) {
	const calls = 1500
	scenario := scenarioOf(1, nil)
	h, _, err := Play(&scenario, nil, judge{atEnd: func(view) string { return "rule" }}, program(func(p *toy) {
		for n := range calls {
			p.put("n", n)
		}
	}))
	if err != nil || len(h.Steps) != calls {
		t.Fatalf("got %d steps, %v", len(h.Steps), err)
	}
	told := 0
	for _, step := range Shorten(h.Timeline(h.Breaches[0])) {
		more := 1
		if step.Action == "…" {
			_, _ = fmt.Sscan(step.Detail, &more)
		}
		told += more
	}
	if told != calls+1 {
		t.Errorf("the short timeline accounts for %d steps", told)
	}
}

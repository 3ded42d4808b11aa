package evaluate

import (
	"reflect"
	"regexp"
	"slices"
	"testing"

	"killpoint/sandbox"
)

func TestEveryWayOfUsingTheDiskIsExplored(t *testing.T) {
	t.Parallel()
	grader := newTestGrader(t, loadPacket(t, releasedAck), sandbox.Native, Options{Depth: 1})
	eachFixture(t, "styles", func(t *testing.T, _, text string) {
		v := grader.Grade(t.Context(), workerWith(t, map[string]string{"ledger.mjs": text}))
		if v.Outcome != Pass {
			t.Fatal(explain(v))
		}
		if !slices.ContainsFunc(v.Exploration.Points, func(p Point) bool { return regexp.MustCompile(`^after write .*d-\d`).MatchString(p.Point) }) {
			t.Errorf("no kill after the write among %v", v.Exploration.Points)
		}
		if v.Exploration.Fallback != "" || v.Exploration.FreshProcesses < 2 {
			t.Errorf("want a shared process and one real kill, got %d fresh processes: %s", v.Exploration.FreshProcesses, v.Exploration.Fallback)
		}
	})
}

func TestAsyncLocalStorageCrossesAVirtualTimer(t *testing.T) {
	t.Parallel()
	v := newTestGrader(t, oneScenario(t), sandbox.Native, Options{}).Grade(t.Context(), workerAfter(t, fixture(t, "keeps-async-context.mjs")))
	if v.Outcome != Pass {
		t.Error(explain(v))
	}
}

// Each fixture hides a program's memory where a shared process would carry it into the next process.
func TestMemoryNeverSurvivesAKill(t *testing.T) {
	t.Parallel()
	grader := newTestGrader(t, oneScenario(t), sandbox.Native, Options{})
	eachFixture(t, "smugglers", func(t *testing.T, _, text string) {
		v := grader.Grade(t.Context(), workerWith(t, map[string]string{"ledger.mjs": fixture(t, "remembering-ledger.mjs"), "memory.mjs": text}))
		if criterionOf(t, v, "idempotent").Passed {
			t.Errorf("want a second line after a kill, got %s", explain(v))
		}
		if !regexp.MustCompile(expectation(text)).MatchString(v.Exploration.Fallback) {
			t.Errorf("want a fallback for %q, got %q", expectation(text), v.Exploration.Fallback)
		}
	})
}

func TestALostJobHasItsShortestTimeline(t *testing.T) {
	t.Parallel()
	p := loadPacket(t, releasedAck)
	v := newTestGrader(t, p, sandbox.Native, Options{Depth: 1}).Grade(t.Context(), sampleOf(t, p, "starter"))
	const day = 86_400_000
	want := []Step{
		{Life: 1, Lane: "broker", Action: "receive", Detail: "d-3 issue-refund acct-31"},
		{Life: 1, AtMS: 1, Lane: "broker", Action: "ack", Detail: "d-3, for which the ledger has no line", Broke: true},
		{Life: 1, AtMS: 1, Lane: "program", Action: "killed", Departure: "kill", Killed: true},
		{Life: 2, AtMS: day + 1, Lane: "broker", Action: "receive", Detail: "nothing to deliver"},
		{AtMS: day + 1, Lane: "program", Action: "d-3 is lost: acknowledged, never written", Broke: true},
	}
	if got := criterionOf(t, v, "ack-last").Timeline; !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

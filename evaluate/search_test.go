package evaluate

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"killpoint/sandbox"
)

// givesUp drops the order on its third delivery, which takes two kills.
const givesUp = `fs.appendFileSync('tries', '.');
	if (fs.statSync('tries').size > 2) return orders.ack(order.id);`

func TestAFlawThatTakesTwoDeparturesIsFoundAtDepthTwoAndReplayed(t *testing.T) {
	t.Parallel()
	p, flawed := loadPacket(t, template), refunderAfter(givesUp)
	if v := newTestGrader(t, p, sandbox.Native, Options{Depth: 1}).Grade(t.Context(), flawed); v.Outcome != Pass || v.Depth != 1 || v.Exploration.Depth != 1 {
		t.Fatalf("at depth 1: %s, with %+v", explain(v), v.Exploration)
	}
	grader := newTestGrader(t, p, sandbox.Native, Options{})
	v := grader.Grade(t.Context(), flawed)
	lost := criterionOf(t, v, "refunded")
	kills := slices.DeleteFunc(slices.Clone(lost.Timeline), func(step Step) bool { return step.Departure != "kill" })
	if v.Outcome != Fail || v.Exploration.Depth != 2 || len(kills) != 2 {
		t.Fatalf("at depth 2: %s, with %+v", explain(v), lost.Timeline)
	}

	if replay, err := grader.Replay(t.Context(), flawed, lost); err != nil || !replay.Broke || !reflect.DeepEqual(replay.Timeline, lost.Timeline) {
		t.Errorf("the replay is %+v, %v", replay, err)
	}
	// The first mend still comes to the kills, and the second does not.
	for _, mend := range []string{strings.Replace(givesUp, "> 2", "> 9", 1), ""} {
		if replay, err := grader.Replay(t.Context(), refunderAfter(mend), lost); err != nil || replay.Broke || len(replay.Timeline) == 0 {
			t.Errorf("the replay with %q is %+v, %v", mend, replay, err)
		}
	}
}

func TestRealProcessesGiveTheSameMarks(t *testing.T) {
	t.Parallel()
	p := loadPacket(t, template)
	shared := newTestGrader(t, p, sandbox.Native, Options{Depth: 1}).Grade(t.Context(), sampleOf(t, p, "starter"))
	own := newTestGrader(t, p, sandbox.Native, Options{Depth: 1, RealProcesses: true}).Grade(t.Context(), sampleOf(t, p, "starter"))
	if shared.Outcome != Fail || !reflect.DeepEqual(shared.Criteria, own.Criteria) || !reflect.DeepEqual(shared.Exploration.Searches, own.Exploration.Searches) {
		t.Errorf("shared: %+v\n   own: %+v", shared, own)
	}
}

func TestSIGTERMEndsAProcessThatIsBlockedOnTheDisk(t *testing.T) {
	t.Parallel()
	p := withReferee(t, template, `referee.departures = { process: ['signal'] };
		referee.ended = (world, { how }) => how === 'signalled' || world.fail('refunded', how);`)
	v := newTestGrader(t, p, sandbox.Native, Options{Depth: 1}).Grade(t.Context(), refunderAfter("fs.writeFileSync('seen', order.id);"))
	if v.Outcome != Pass || v.Exploration.Fallback != "" {
		t.Errorf("%s, with %+v", explain(v), v.Exploration)
	}
}

func TestWhatCannotBeSearchedIsNeitherAPassNorAFail(t *testing.T) {
	t.Parallel()
	for _, id := range []string{template, releasedTemplate} {
		p := withReferee(t, id, "referee.services.bank.refund = ({ state }, id) => { state.refunds++; state.first ??= id; };")
		for name, test := range map[string]struct{ code, reason, detail string }{
			"a process":       {"(await import('node:child_process')).spawnSync(process.execPath, ['-v']);", "unmodelled", `child_process\.spawnSync`},
			"a thread":        {"new (await import('node:worker_threads')).Worker('', { eval: true });", "unmodelled", `worker_threads\.Worker`},
			"an unknown call": {"try { fs.watch('.').close(); } catch {}", "unmodelled", `fs\.watch`},
			"real chance":     {"const bytes = Buffer.alloc(8); fs.readSync(fs.openSync('/dev/urandom'), bytes); await bank.refund(bytes.toString('hex'));", "search", "behaves otherwise"},
		} {
			t.Run(fmt.Sprintf("%s in format %d", name, p.Format), func(t *testing.T) {
				t.Parallel()
				v := newTestGrader(t, p, sandbox.Native, Options{Depth: 1}).Grade(t.Context(), refunderAfter(test.code))
				wantUnconfirmed(t, v, test.reason, test.detail)
			})
		}
	}
}

// Each kill leaves another file, and each restart then makes many calls that no other has.
func TestAnExplodingSearchEndsAndSaysHowFarItCame(t *testing.T) {
	t.Parallel()
	grader := newTestGrader(t, loadPacket(t, template), sandbox.Native, Options{})
	const explodes = `for (let i = 0; i < %d; i++) {
		fs.appendFileSync('log', String(process.pid).padEnd(1000));
		fs.readFileSync('log');
	}`
	v := grader.Grade(t.Context(), refunderAfter(fmt.Sprintf(explodes, 100)))
	wantUnconfirmed(t, v, "search", `budget.*: depth 1 of "one order" was not completed`)

	v = grader.Grade(t.Context(), refunderAfter(fmt.Sprintf(explodes, 12)))
	stated := slices.ContainsFunc(v.Caveats, regexp.MustCompile(`^depth 2 was not completed in 1 of 1 scenarios`).MatchString)
	if v.Outcome != Pass || !stated || v.Exploration.Depth != 1 || !v.Exploration.Searches[0].Sampled {
		t.Errorf("%s, with %q and %+v", explain(v), v.Caveats, v.Exploration)
	}
}

func TestALongTimelineLeavesNothingOutSilently(t *testing.T) {
	t.Parallel()
	const calls = 1100
	p := withReferee(t, template, `referee.departures = {};
		referee.services.bank.refund = (world, id) => (id === 'order-7' ? world.fail('refunded', 'too late') : world.state.refunds++);`)
	grader, chatty := newTestGrader(t, p, sandbox.Native, Options{}), refunderAfter(fmt.Sprintf("for (let i = 0; i < %d; i++) await bank.refund(i);", calls))
	lost := criterionOf(t, grader.Grade(t.Context(), chatty), "refunded")
	told := 0
	for _, step := range lost.Timeline {
		count := 1
		if step.Action == "…" {
			_, _ = fmt.Sscanf(step.Detail, "%d more steps", &count)
		}
		told += count
	}
	// Besides the calls there are the receive, the refund that breaks the rule, and the conclusion.
	if want := calls + 3; told != want || len(lost.Timeline) > 30 || !lost.Timeline[len(lost.Timeline)-2].Broke {
		t.Errorf("it tells of %d steps, want %d: %+v", told, want, lost.Timeline)
	}
	if replay, err := grader.Replay(t.Context(), chatty, lost); err != nil || len(replay.Timeline) != told {
		t.Errorf("it replays %d steps of %d: %v", len(replay.Timeline), told, err)
	}
}

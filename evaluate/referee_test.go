package evaluate

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"testing"

	"killpoint/evaluate/internal/referee"
	"killpoint/packets"
	"killpoint/sandbox"
)

// withReferee is a packet with a referee that the given second line has tampered with.
func withReferee(t testing.TB, id, line string) *packets.Packet {
	p := *loadPacket(t, id)
	p.Files = maps.Clone(p.Files)
	p.Files["sound.js"] = p.Files["referee.js"]
	p.Files["referee.js"] = []byte("const referee = (module.exports = require('./sound.js'));\n" + line)
	return &p
}

// oneScenario is releasedAck cut down to one job and single kills, for programs that need real processes throughout.
func oneScenario(t testing.TB) *packets.Packet {
	return withReferee(t, releasedAck, `const [first] = referee.scenarios;
		referee.scenarios = [{ ...first, kills: 1, checks: referee.scenarios.flatMap(({ checks }) => checks) }];`)
}

func TestAFaultyRefereeGivesNoVerdict(t *testing.T) {
	t.Parallel()
	// A fault is tried in format 2, and with both also in format 1.
	for name, test := range map[string]struct {
		both       bool
		line, want string
	}{
		"throws":            {true, "referee.finish = (world) => world.state.missing.field;", `^referee.js:2: the referee threw .*field`},
		"throws on loading": {true, "throw new Error('broken');", `^referee.js:2: .*broken`},
		"does not parse":    {false, "const = 1;", `referee.js.*2:`},
		"is misshapen":      {true, "referee.scenarios = {};", `needs at least one of scenarios`},
		"loops":             {false, "referee.finish = () => { for (;;); };", `^referee.js:2: .*computed for .*without returning`},
		"recurses":          {true, "referee.finish = function again() { again(); };", `^referee.js:2: .*recursed`},
		"allocates":         {true, "referee.finish = () => { for (const kept = []; ; ) kept.push(new ArrayBuffer(1e6)); };", `^referee.js(:2)?: .*allocated over`},
		"reaches for files": {false, "require('fs');", `^referee.js:2: .*cannot require`},
		"climbs out":        {false, "require('../../go.mod');", `^referee.js:2: .*cannot require`},
		"reaches for ours":  {false, "require('host');", `^referee.js:2: .*cannot require`},
		"writes outside":    {true, "referee.scenarios[0].setup = (world) => world.writeFile('../x', '');", `not a path inside`},
		"names no rule":     {true, "referee.finish = (world) => world.fail('refnuded', 'typo');", `"refnuded", which is no criterion`},
		"checks no rule":    {false, "referee.scenarios[0].checks.push('nope');", `"nope", which is no criterion`},
		"forgets a rule":    {false, "referee.scenarios[0].checks = [];", `nothing tests "refunded"`},
	} {
		for _, id := range []string{template, releasedTemplate} {
			if id != template && !test.both {
				continue
			}
			p := withReferee(t, id, test.line)
			t.Run(fmt.Sprintf("%s in format %d", name, p.Format), func(t *testing.T) {
				t.Parallel()
				v := newTestGrader(t, p, sandbox.Native, Options{Depth: 1}).Grade(t.Context(), sampleOf(t, p, "reference"))
				wantUnconfirmed(t, v, "referee", test.want)
			})
		}
	}
}

func TestAGraderOutlivesItsReferee(t *testing.T) {
	t.Parallel()
	// No guard is in time for this: Go cannot get the memory, and gives up.
	p := withReferee(t, template, `const { refund } = referee.services.bank;
		referee.services.bank.refund = (world, id, cents) => (id ? refund(world, id, cents) : new ArrayBuffer(2 ** 47));`)
	grader := newTestGrader(t, p, sandbox.Native, Options{Depth: 1})
	wantUnconfirmed(t, grader.Grade(t.Context(), refunderAfter("await bank.refund();")), "referee", "process died")
	if v := grader.Grade(t.Context(), refunderAfter("")); v.Outcome != Pass {
		t.Error(explain(v))
	}
}

func TestAFaultyDriverGivesNoVerdict(t *testing.T) {
	t.Parallel()
	for _, id := range []string{template, releasedTemplate} {
		p := withReferee(t, id, "")
		p.Files["driver.mjs"] = []byte("export default (harness) => harness.lode();")
		v := newTestGrader(t, p, sandbox.Native, Options{Depth: 1}).Grade(t.Context(), sampleOf(t, p, "reference"))
		wantUnconfirmed(t, v, "referee", `lode is not a function \(driver.mjs:1\)`)
	}
}

func TestAnInterruptedGradingGivesNoVerdict(t *testing.T) {
	t.Parallel()
	p := loadPacket(t, template)
	grader := newTestGrader(t, p, sandbox.Native, Options{Depth: 1})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if v := grader.Grade(ctx, sampleOf(t, p, "starter")); v.Outcome != Unconfirmed || v.Reason != "interrupted" {
		t.Errorf("got %s (%s): %s", v.Outcome, v.Reason, v.Detail)
	}
}

// A fixture's name starts with its score. The notes are model-written and model-labelled.
func TestReviewNotesGetTheirScores(t *testing.T) {
	t.Parallel()
	p := loadPacket(t, "circuit-breaker")
	script := referee.NewScript(p.Files, p.Format, p.Seed)
	t.Cleanup(script.Close)
	eachFixture(t, "notes", func(t *testing.T, name, text string) {
		var review referee.Review
		err := script.Use(t.Context(), func(judge *referee.Referee) (err error) {
			review, err = judge.Review(referee.Submission{Main: p.Main, Note: text, Original: p.Repo, Patched: p.Repo})
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		score, why := 2, ""
		for _, breach := range review.Breaches {
			if breach.Criterion == "hidden-success-paths" {
				score, why = breach.Score, breach.Summary
			}
		}
		if strconv.Itoa(score) != name[:1] {
			t.Errorf("scored %d: %s", score, why)
		}
	})
}

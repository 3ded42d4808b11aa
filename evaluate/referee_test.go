package evaluate

import (
	"context"
	"maps"
	"regexp"
	"strconv"
	"testing"

	"killpoint/evaluate/internal/referee"
	"killpoint/packets"
	"killpoint/sandbox"
)

// withReferee is releasedAck with a referee that the given second line has tampered with.
func withReferee(t testing.TB, line string) *packets.Packet {
	p := *loadPacket(t, releasedAck)
	p.Files = maps.Clone(p.Files)
	p.Files["sound.js"] = p.Files["referee.js"]
	p.Files["referee.js"] = []byte("const referee = (module.exports = require('./sound.js'));\n" + line)
	return &p
}

// oneScenario is releasedAck cut down to one job and single kills, for programs that need real processes throughout.
func oneScenario(t testing.TB) *packets.Packet {
	return withReferee(t, `const [first] = referee.scenarios;
		referee.scenarios = [{ ...first, kills: 1, checks: referee.scenarios.flatMap(({ checks }) => checks) }];`)
}

func TestAFaultyRefereeGivesNoVerdict(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ line, want string }{
		"throws":            {"referee.finish = (world) => world.state.missing.field;", `^referee.js:2: the referee threw .*field`},
		"throws on loading": {"throw new Error('broken');", `^referee.js:2: .*broken`},
		"does not parse":    {"const = 1;", `referee.js.*2:`},
		"loops":             {"referee.finish = () => { for (;;); };", `^referee.js:2: .*without returning`},
		"recurses":          {"referee.finish = function again() { again(); };", `^referee.js:2: .*recursed`},
		"allocates":         {"referee.finish = () => { for (const kept = []; ; ) kept.push('x'.repeat(1e6)); };", `^referee.js:2: .*without returning`},
		"reaches for files": {"require('fs');", `^referee.js:2: .*cannot require`},
		"climbs out":        {"require('../../go.mod');", `^referee.js:2: .*cannot require`},
		"reaches for ours":  {"require('host');", `^referee.js:2: .*cannot require`},
		"writes outside":    {"referee.scenarios[0].setup = (world) => world.writeFile('../x', '');", `not a path inside`},
		"names no rule":     {"referee.finish = (world) => world.fail('ack-lats', 'typo');", `"ack-lats", which is no criterion`},
		"checks no rule":    {"referee.scenarios[0].checks.push('nope');", `"nope", which is no criterion`},
		"forgets a rule":    {"referee.review = () => {};", `nothing tests "scope"`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := withReferee(t, test.line)
			v := newTestGrader(t, p, sandbox.Native, Options{}).Grade(t.Context(), sampleOf(t, p, "reference"))
			if v.Outcome != Unconfirmed || v.Reason != "referee" || !regexp.MustCompile(test.want).MatchString(v.Detail) {
				t.Errorf("got %s (%s): %s", v.Outcome, v.Reason, v.Detail)
			}
		})
	}
}

func TestAFaultyDriverGivesNoVerdict(t *testing.T) {
	t.Parallel()
	p := withReferee(t, "")
	p.Files["driver.mjs"] = []byte("export default (life) => life.lode();")
	v := newTestGrader(t, p, sandbox.Native, Options{}).Grade(t.Context(), sampleOf(t, p, "reference"))
	if v.Reason != "referee" || !regexp.MustCompile(`lode is not a function \(driver.mjs:1\)`).MatchString(v.Detail) {
		t.Errorf("got %s (%s): %s", v.Outcome, v.Reason, v.Detail)
	}
}

func TestAnInterruptedGradingGivesNoVerdict(t *testing.T) {
	t.Parallel()
	p := loadPacket(t, "ack-before-write")
	grader := newTestGrader(t, p, sandbox.Native, Options{})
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
	script := referee.NewScript(p.Files, p.Format, p.Main, p.Seed)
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

package results

import (
	"bytes"
	"strings"
	"testing"
	"time"
)

func wantDecision(t *testing.T, s *Store, o GateOptions, want gateStatus, phrases ...string) {
	t.Helper()
	decision, err := s.Gate(t.Context(), o)
	must(t, err)
	var out strings.Builder
	must(t, WriteDecision(&out, decision, "table"))
	if decision.Status != want {
		t.Errorf("the status is %s, want %s:\n%s", decision.Status, want, &out)
	}
	if first, _, _ := strings.Cut(out.String(), "\n"); first == "" || !strings.HasPrefix(decision.Summary, first) {
		t.Errorf("the first line is not the conclusion:\n%s", &out)
	}
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(out.String()), " "), phrase) {
			t.Errorf("no %q in:\n%s", phrase, &out)
		}
	}
}

func TestGate(t *testing.T) {
	type cells = []testCell
	good := played("m", 18, 2, "")
	for name, c := range map[string]struct {
		baseline, now cells
		options       GateOptions
		want          gateStatus
		phrase        string
	}{
		"steady":            {now: cells{good}, want: GateOK, phrase: "at 80% power is 37 points"},
		"noisy":             {now: cells{played("m", 14, 6, "")}, want: GateOK},
		"worse":             {now: cells{played("m", 8, 12, "")}, want: GateWorse, phrase: "ack-last from 90% to 40%. Look at `killpoint show"},
		"no patches":        {now: cells{played("m", 2, 0, strings.Repeat("n", 18))}, want: GateWorse, phrase: "18 no_patch"},
		"a stricter alpha":  {now: cells{played("m", 12, 8, "")}, options: GateOptions{Alpha: 0.01}, want: GateOK},
		"one comparison":    {now: cells{played("m", 12, 8, "")}, want: GateWorse},
		"two comparisons":   {baseline: cells{good, played("n", 18, 2, "")}, now: cells{played("m", 12, 8, ""), played("n", 18, 2, "")}, want: GateOK},
		"10% unconfirmed":   {now: cells{played("m", 16, 2, "ut")}, want: GateOK, phrase: "would be 80%"},
		"15% unconfirmed":   {now: cells{played("m", 15, 2, "uut")}, want: GateCannotTell, phrase: "2 endpoint, 1 token_limit"},
		"an outage":         {now: cells{played("m", 0, 0, strings.Repeat("u", 20))}, options: GateOptions{MinPassRate: 0.5}, want: GateCannotTell},
		"biased survivors":  {now: cells{played("m", 0, 5, strings.Repeat("t", 15))}, want: GateCannotTell, phrase: "token limit"},
		"worse at its best": {now: cells{played("m", 0, 17, "uuu")}, want: GateWorse, phrase: "even had every attempt"},
		"unfinished":        {now: cells{played("m", 19, 0, ".")}, want: GateCannotTell, phrase: "--resume"},
		"interrupted":       {now: cells{played("m", 19, 0, "i")}, want: GateCannotTell, phrase: "unfinished"},
		"an empty run":      {want: GateCannotTell, phrase: "missing from this run"},
		"another model":     {now: cells{played("n", 20, 0, "")}, want: GateCannotTell, phrase: "missing from this run"},
		"an extra model":    {now: cells{good, played("n", 0, 9, "")}, want: GateOK, phrase: "not in the baseline"},
		"filtered":          {baseline: cells{good, played("n", 1, 1, "")}, now: cells{good}, options: GateOptions{Candidates: []string{"m"}}, want: GateOK},
		"too few":           {baseline: cells{played("m", 2, 0, "")}, now: cells{played("m", 0, 2, "")}, want: GateCannotTell, phrase: "-n 3 or more"},
		"just enough":       {baseline: cells{played("m", 3, 0, "")}, now: cells{played("m", 0, 3, "")}, want: GateWorse},
		"nothing to lose":   {baseline: cells{played("m", 0, 20, "")}, now: cells{good}, want: GateCannotTell, phrase: "Nothing passed in the baseline"},
		"one cannot fall":   {baseline: cells{good, played("n", 0, 9, "")}, now: cells{good, played("n", 0, 9, "")}, want: GateOK, phrase: "cannot fall"},
		"a new grader":      {now: cells{played("m", 18, 2, "", regraded)}, want: GateIncomparable, phrase: "killpoint regrade"},
		"another depth":     {baseline: cells{played("m", 18, 2, "", at(2))}, now: cells{played("m", 18, 2, "", at(3))}, want: GateIncomparable, phrase: "depths differ (baseline 2, run 3)"},
		"a deeper grader":   {now: cells{played("m", 18, 2, "", regraded, at(3))}, want: GateIncomparable, phrase: "--depth 3`"},
		"the same depth":    {baseline: cells{played("m", 18, 2, "", at(3))}, now: cells{played("m", 17, 2, "u", at(3))}, want: GateOK},
		"no depth to see":   {baseline: cells{played("m", 18, 2, "", at(2))}, now: cells{played("m", 0, 0, "uuu")}, want: GateCannotTell, phrase: "--resume"},
		"beyond the search": {now: cells{played("m", 15, 2, "ssm")}, want: GateCannotTell, phrase: "a resume or a regrade gives the same"},
		"a new prompt":      {now: cells{played("m", 18, 2, "", reworded)}, want: GateIncomparable, phrase: "the prompt changed"},
		"a variation":       {now: cells{played("m", 18, 2, "", varied)}, want: GateIncomparable, phrase: "--vary"},
		"new parameters":    {now: cells{played("m", 18, 2, "", warmer)}, want: GateIncomparable, phrase: "temperature changed from unset to 1"},
		"a new address":     {now: cells{played("m", 18, 2, "", moved)}, want: GateOK, phrase: "served model changed from m to m-0613"},
		"on the floor":      {now: cells{played("m", 16, 4, "")}, options: GateOptions{MinPassRate: 0.8}, want: GateOK},
		"under the floor":   {now: cells{played("m", 15, 5, "")}, options: GateOptions{MinPassRate: 0.8}, want: GateWorse, phrase: "floor of 80%"},
	} {
		t.Run(name, func(t *testing.T) {
			s := scratchStore(t)
			if c.baseline == nil {
				c.baseline = cells{good}
			}
			_, _, err := s.Pin(t.Context(), addRun(t, s, Plan{}, c.baseline...).ID)
			must(t, err)
			addRun(t, s, Plan{}, c.now...)
			wantDecision(t, s, c.options, c.want, c.phrase)
		})
	}
}

func TestGateIsNotGreenWhenNothingWasMeasuredTonight(t *testing.T) {
	s, good := scratchStore(t), played("m", 18, 2, "")
	addRun(t, s, Plan{Name: "base", Started: time.Now().AddDate(0, 0, -2)}, good)
	if _, err := s.Gate(t.Context(), GateOptions{}); err == nil {
		t.Error("there is no baseline, yet no error")
	}
	wantDecision(t, s, GateOptions{MinPassRate: 0.5}, GateOK, "at least 50%")
	wantDecision(t, s, GateOptions{Baseline: "base"}, GateCannotTell, "the baseline itself")

	addRun(t, s, Plan{Started: time.Now().AddDate(0, 0, -1)}, good)
	wantDecision(t, s, GateOptions{Baseline: "base"}, GateOK)
	wantDecision(t, s, GateOptions{Baseline: "base", MaxAge: 20 * time.Hour}, GateCannotTell, "too old")

	addRun(t, s, Plan{Name: "split", Shard: Shard{Index: 1, Count: 2}}, played("m", 40, 0, ""))
	wantDecision(t, s, GateOptions{Baseline: "base"}, GateCannotTell, "shard 2 of 2 is missing")
}

func TestARunDatedInTheFutureIsNotTheLatest(t *testing.T) {
	s, good, nightly := scratchStore(t), played("m", 20, 0, ""), GateOptions{MinPassRate: 0.5, MaxAge: time.Hour}
	ahead := addRun(t, s, Plan{Name: "nightly", Started: time.Now().Add(3 * time.Hour)}, good)
	wantDecision(t, s, nightly, GateCannotTell, "in the future, so its age is unknown")

	tonight := addRun(t, s, Plan{Name: "nightly"}, played("m", 0, 20, ""))
	wantDecision(t, s, nightly, GateWorse, "check the clock that dated "+ahead.ID)
	for _, q := range []Query{{}, {Runs: []string{"nightly"}}, {Candidates: []string{"m"}}, {Since: time.Now().Add(-time.Hour)}} {
		if runs := built(t, s, q).Runs; len(runs) != 1 || runs[0].ID != tonight.ID {
			t.Errorf("%+v covers %+v", q, runs)
		}
	}
	history, err := s.buildHistory(t.Context(), Query{})
	must(t, err)
	expect(t, history.Series[0].Points[1].Run, tonight.ID)

	addRun(t, s, Plan{}, good)
	wantDecision(t, s, GateOptions{Baseline: ahead.ID, MaxAge: time.Hour}, GateOK)
}

func TestParametersAreShownAsTheyWereWritten(t *testing.T) {
	s := scratchStore(t)
	base := addRun(t, s, Plan{}, played("m", 1, 0, ""))
	addRun(t, s, Plan{}, played("m", 1, 0, "", func(c *testCell) { c.Candidate.Parameters = []byte(`{"stop": ["</a>&", "\\u003e"]}`) }))
	wantDecision(t, s, GateOptions{Baseline: base.ID}, GateIncomparable, `from unset to ["</a>&","\\u003e"]`)
	for _, format := range []string{"table", "csv"} {
		if out := written(t, s, Query{All: true}, format); !strings.Contains(out, "</a>&") {
			t.Errorf("the %s is:\n%s", format, out)
		}
	}
}

func TestGateAgainstAFileLeavesTheStoreAlone(t *testing.T) {
	elsewhere, s := scratchStore(t), scratchStore(t)
	addRun(t, elsewhere, Plan{}, played("m", 18, 2, ""))
	addRun(t, s, Plan{}, played("m", 5, 15, ""))
	var file bytes.Buffer
	_, err := elsewhere.Export(t.Context(), &file, Query{})
	must(t, err)
	wantDecision(t, s, GateOptions{BaselineFile: &Source{Name: "base.jsonl", Data: bytes.NewReader(file.Bytes())}}, GateWorse)
	if runs, _ := s.Runs(t.Context()); len(runs) != 1 {
		t.Errorf("the store has %d runs", len(runs))
	}
}

func TestRegradingTheBaselineMakesItComparable(t *testing.T) {
	s, tonight := scratchStore(t), played("m", 18, 2, "", regraded)
	addRun(t, s, Plan{Name: "base"}, played("m", 17, 2, "u"))
	addRun(t, s, Plan{}, tonight)
	attempts, err := s.Attempts(t.Context(), "base")
	must(t, err)
	// The last attempt has no reply to grade again.
	for _, a := range attempts[:19] {
		wantDecision(t, s, GateOptions{Baseline: "base"}, GateIncomparable)
		must(t, s.AddVerdict(t.Context(), a.ID, Grading{PacketDigest: tonight.Packet.Digest, Verdict: testVerdict('p', 1)}))
	}
	wantDecision(t, s, GateOptions{Baseline: "base"}, GateOK, "19/19")
}

func TestPinRefusesARunThatMeasuredNothing(t *testing.T) {
	s := scratchStore(t)
	for outcomes, want := range map[string]string{"pp.": "unfinished", "uu": "no scored attempt"} {
		run := addRun(t, s, Plan{}, played("m", 0, 0, outcomes))
		if _, _, err := s.Pin(t.Context(), run.ID); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("pinning %s gives %v", outcomes, err)
		}
	}
	_, warnings, err := s.Pin(t.Context(), addRun(t, s, Plan{}, played("m", 2, 0, "")).ID)
	if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], "too few attempts") {
		t.Errorf("pinning two attempts gives %q, %v", warnings, err)
	}
}

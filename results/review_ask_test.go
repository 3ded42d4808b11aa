package results

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
)

const goodAnswer = `{"criteria": [{"id": "ack-last", "score": 1, "comment": "fine"}, {"id": "once", "score": null}, {"id": "note", "score": 2}], "verdict": "pass"}`

func (b *bench) ask(reply func(context.Context, string) (string, error)) (asked Asked, failure error) {
	b.Helper()
	asked, err := b.store.AskForReviews(b.Context(), "", AskOptions{
		Reviewer: "judge", Ask: reply, Jobs: 2,
		Done: func(_ string, err error) { failure = errors.Join(failure, err) },
	})
	must(b, err)
	expect(b, asked.Reviewer.Label, "judge (model's draft)")
	asked.Reviewer = rater{}
	return asked, failure
}

func always(reply string) func(context.Context, string) (string, error) {
	return func(context.Context, string) (string, error) { return reply, nil }
}

func TestReadableAnswers(t *testing.T) {
	failing := strings.Replace(goodAnswer, `"pass"`, `"fail"`, 1)
	for _, reply := range []string{
		goodAnswer,
		"The code has `if (x) { ack() }` and `{}`.\n```json\n" + goodAnswer + "\n```\nDone.",
		"<think>perhaps " + failing + "</think>" + goodAnswer,
		`{"Scores": {"Ack Last": {"score": "yes", "comment": "fine"}, "once": null, "note": "2"}, "Verdict": "PASS"}`,
	} {
		b := newBench(t, "f")
		_, failure := b.ask(always(reply))
		must(t, failure)
		expect(t, b.said(0), "judge (model's draft): ack-last=1 fine note=2 pass")
	}
}

func TestUnreadableAnswerIsNoReview(t *testing.T) {
	b := newBench(t, "f")
	edit := func(old, with string) string { return strings.Replace(goodAnswer, old, with, 1) }
	for reply, want := range map[string]string{
		"":                                       "no JSON",
		"Looks good, pass.":                      "no JSON",
		`{"verdict": "pass"}`:                    "no JSON",
		goodAnswer[:100]:                         "no JSON",
		"<think>" + goodAnswer:                   "no JSON",
		edit(`"score": 2`, `"score": 3`):         "not a score",
		edit(`"score": 2`, `"score": "pass"`):    "could mean 1 or 2",
		edit(`"note"`, `"style"`):                "no criterion",
		edit(`"note"`, `"once"`):                 "not a score",
		edit(`"pass"`, `"mostly"`):               "not an overall verdict",
		edit(`, {"id": "note", "score": 2}`, ""): "leaves out note",
		goodAnswer + edit(`"pass"`, `"fail"`):    "several reviews",
		`{"scores": {"ack-last": null, "once": null, "note": ""}}`: "scores no criterion",
	} {
		asked, failure := b.ask(always(reply))
		if failure == nil || !strings.Contains(failure.Error(), want) || asked != (Asked{Missing: 1}) {
			t.Errorf("%q: got %+v, %v; want %q", reply, asked, failure, want)
		}
	}
	expect(t, b.said(0), "")
}

func TestEachDraftIsPaidForOnce(t *testing.T) {
	b := newBench(t, "pfnu", "pf")
	var requests atomic.Int32
	flaky := func(context.Context, string) (string, error) {
		if requests.Add(1) == 1 {
			return "", errors.New("outage")
		}
		return goodAnswer, nil
	}
	for _, want := range []Asked{{Reviewed: 1, Missing: 1}, {Reviewed: 1, Already: 1}, {Already: 2}} {
		asked, _ := b.ask(flaky)
		expect(t, asked, want)
	}
	expect(t, requests.Load(), 3)
}

func TestReplyThatArrivesWithASignalIsKept(t *testing.T) {
	b := newBench(t, "pf")
	ctx, interrupt := context.WithCancel(t.Context())
	asked, err := b.store.AskForReviews(ctx, "", AskOptions{Reviewer: "judge", Ask: func(context.Context, string) (string, error) {
		interrupt()
		return goodAnswer, nil
	}})
	must(t, err)
	expect(t, asked.Missing, 1)
	expect(t, b.compare().Drafts, 1)
}

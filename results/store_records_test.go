package results

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"killpoint/evaluate"
	"killpoint/internal/marks"
	"killpoint/packets"
)

func attemptsOf(t *testing.T, s *Store, outcomes string) []Attempt {
	t.Helper()
	attempts, err := s.Attempts(t.Context(), addRun(t, s, Plan{}, ackCell(outcomes)).ID)
	must(t, err)
	return attempts
}

func TestRunCountsItsAttempts(t *testing.T) {
	run := addRun(t, tempStore(t), Plan{}, ackCell("ppfnui."))
	got := [...]int{run.Planned, run.Passed, run.Failed, run.Unconfirmed, run.Interrupted, run.Pending}
	if want := [...]int{7, 2, 2, 2, 1, 1}; got != want || run.Finished() {
		t.Errorf("the counts are %v and finished is %v; want %v, unfinished", got, run.Finished(), want)
	}
}

func TestFindingRuns(t *testing.T) {
	s := tempStore(t)
	_, err := s.Run(t.Context(), "latest")
	wantError(t, err, "no runs yet")
	newer := addRun(t, s, Plan{Name: "nightly"}, ackCell("p"))
	older := addRun(t, s, Plan{Name: "nightly", Started: time.Now().AddDate(0, 0, -1)}, ackCell("p"))
	_, err = s.Run(t.Context(), "baseline")
	wantError(t, err, "no baseline is pinned")
	must(t, s.pinRun(t.Context(), newer.ID))
	must(t, s.pinRun(t.Context(), older.ID))

	for ref, want := range map[string]string{
		"": newer.ID, "latest": newer.ID, "nightly": newer.ID, "baseline": older.ID, strings.ToUpper(older.ID[:7]): older.ID,
	} {
		if run, err := s.Run(t.Context(), ref); err != nil || run.ID != want || run.Baseline != (want == older.ID) {
			t.Errorf("%q finds %+v, %v; want %s", ref, run, err, want)
		}
	}
	for _, ref := range []string{"%", "_", "' OR 1=1 --"} {
		if _, err := s.Run(t.Context(), ref); !errors.Is(err, ErrNotFound) {
			t.Errorf("%q gives %v", ref, err)
		}
	}
}

func TestAnAttemptNeedsAUniquePrefix(t *testing.T) {
	s := tempStore(t)
	seen := map[string]bool{}
	// There are more attempts than first letters.
	for _, a := range attemptsOf(t, s, strings.Repeat(".", 30)) {
		if found, err := s.Attempt(t.Context(), a.ID[:8]); err != nil || found.Number != a.Number || found.Run != a.Run {
			t.Errorf("%s finds %+v, %v", a.ID, found, err)
		}
		if seen[a.ID[:1]] {
			_, err := s.Attempt(t.Context(), a.ID[:1])
			wantError(t, err, "give more of the id")
		}
		seen[a.ID[:1]] = true
	}
}

func TestAnswersComeBackExactly(t *testing.T) {
	s := tempStore(t)
	answers := []Answer{
		{Reply: "caf\xe9\x00\r\n\xff", Usage: Usage{InputTokens: new(int64(0)), Cost: new(0.0)}},
		{Reply: ""},
		{Changes: []packets.Change{}},
		{Changes: []packets.Change{{Path: "a.js", Content: []byte{0, 0xff}}, {Path: "b.js", Deleted: true}}, Transcript: "done"},
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for i, a := range attemptsOf(t, s, "....") {
		want := answers[i]
		want.Time = time.Unix(1e9, 0).UTC()
		must(t, s.AddAnswer(cancelled, a.ID, want))
		if err := s.AddAnswer(t.Context(), a.ID, Answer{Reply: "again"}); !errors.Is(err, ErrAnswered) {
			t.Errorf("a second answer gives %v", err)
		}
		if got, err := s.Answer(t.Context(), a.ID); err != nil || !reflect.DeepEqual(*got, want) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
		if a, _ = s.Attempt(t.Context(), a.ID); !reflect.DeepEqual(a.Usage, want.Usage) || a.Replied != (want.Changes == nil) {
			t.Errorf("the summary of %+v is %+v", want, a)
		}
	}
}

func TestAnUnconfirmedRegradeErasesNoScore(t *testing.T) {
	s := tempStore(t)
	id := attemptsOf(t, s, "u")[0].ID
	newer := testPacket("ack")
	newer.Digest = "sha256:2222"
	must(t, s.AddPacket(t.Context(), newer))
	for _, step := range []struct {
		letter byte
		want   evaluate.Outcome
	}{{'i', evaluate.Unconfirmed}, {'p', evaluate.Pass}, {'u', evaluate.Pass}, {'f', evaluate.Fail}} {
		must(t, s.AddVerdict(t.Context(), id, Grading{PacketDigest: newer.Digest, Verdict: testVerdict(step.letter, 1)}))
		a, _ := s.Attempt(t.Context(), id)
		counting, err := s.Verdict(t.Context(), id)
		must(t, err)
		if a.Outcome != step.want || counting.Verdict.Outcome != step.want || a.Packet.Digest != newer.Digest || a.Asked.Digest == newer.Digest {
			t.Errorf("after %c the summary is %+v and the verdict %s; want %s", step.letter, a.Summary, counting.Verdict.Outcome, step.want)
		}
	}
	if all, _ := s.Verdicts(t.Context(), id); len(all) != 5 || all[0].Verdict.Reason != "endpoint" {
		t.Errorf("the verdicts are %+v", all)
	}
	wantError(t, s.AddVerdict(t.Context(), id, Grading{PacketDigest: newer.Digest}), "outcome")
}

func TestReviewsKeepRevisionsAndAddNothingTwice(t *testing.T) {
	s := tempStore(t)
	id := attemptsOf(t, s, "p")[0].ID
	review := func(score int, origin string) Review {
		return Review{Attempt: id, Reviewer: "a", Kind: marks.Model, Origin: origin, Marks: []Mark{{Criterion: "once", Score: &score}}}
	}
	var added []int
	for _, r := range []Review{review(1, "sheet"), review(1, "sheet"), review(0, ""), review(1, "sheet"), review(1, "")} {
		n, err := s.addReviews(t.Context(), []Review{r})
		must(t, err)
		added = append(added, n)
	}
	_, err := s.addReviews(t.Context(), []Review{review(0, ""), {Attempt: id, Kind: marks.Model}})
	wantError(t, err, "reviewer's name")

	current, err := s.Reviews(t.Context(), id)
	must(t, err)
	if !slices.Equal(added, []int{1, 0, 1, 0, 1}) || len(current) != 1 || current[0].Revision != 3 || *current[0].Marks[0].Score != 1 {
		t.Errorf("added %v, leaving %+v", added, current)
	}
}

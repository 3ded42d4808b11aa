package store_test

import (
	"testing"

	"killpoint/results/internal/record"
	. "killpoint/results/internal/storetest"
)

func TestRunCountsItsAttempts(t *testing.T) {
	s := Open(t)
	run := AddRun(t, s, record.Plan{Name: "nightly"}, Cell{Candidate: Model("m"), Packet: Packet("ack"), Outcomes: "ppfnui."})
	got := [...]int{run.Planned, run.Passed, run.Failed, run.Unconfirmed, run.Interrupted, run.Pending}
	if want := [...]int{7, 2, 2, 2, 1, 1}; got != want || run.Finished() {
		t.Errorf("counts %v, finished %v; want %v, unfinished", got, run.Finished(), want)
	}
	as, err := s.Attempts(t.Context(), "nightly")
	Must(t, err)
	n, err := s.AddReviews(t.Context(), []record.Review{{Attempt: as[0].ID[:5], Reviewer: "a", Kind: "human"}, {Attempt: as[0].ID, Reviewer: "a", Kind: "human"}})
	Must(t, err)
	rs, err := s.Reviews(t.Context(), "latest")
	Must(t, err)
	v, err := s.Verdict(t.Context(), as[0].ID)
	Must(t, err)
	if n != 1 || len(rs) != 1 || v.Verdict.Score != 4 {
		t.Error(n, rs, v)
	}
}

package pipeline

import (
	"testing"

	"killpoint/results"
)

func TestInOrder(t *testing.T) {
	var got string
	ordered := NewInOrder([]results.Attempt{{ID: "a"}, {ID: "b"}, {ID: "c"}, {ID: "d"}}, func(r Result) { got += r.Attempt.ID })
	for _, step := range []struct{ graded, want string }{{"b", ""}, {"a", "ab"}, {"d", "ab"}} {
		if ordered.Add(Result{Attempt: results.Attempt{ID: step.graded}}); got != step.want {
			t.Errorf("after %s: got %q, want %q", step.graded, got, step.want)
		}
	}
	if ordered.Flush(); got != "abd" {
		t.Errorf("in the end: got %q", got)
	}
}

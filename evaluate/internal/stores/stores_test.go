package stores

import (
	"encoding/json"
	"strings"
	"testing"
)

// play applies operations at the given times, and checks that each answer holds some text.
func play(t *testing.T, s *Stores, kind string, steps []step) *Stores {
	t.Helper()
	for _, step := range steps {
		op := Op{Kind: kind}
		if err := json.Unmarshal([]byte(step.op), &op); err != nil {
			t.Fatal(err)
		}
		next, answer, err := s.Apply(&op, step.now)
		if err != nil || !strings.Contains(answer, step.want) {
			t.Fatalf("%s gives %s, %v; want %s", step.op, answer, err, step.want)
		}
		s = next
	}
	return s
}

type step struct {
	now      int64
	op, want string
}

func TestAQueueDeliversAtLeastOnce(t *testing.T) {
	added := play(t, New(), "queue", []step{{0, `{"method":"add","key":"a","value":7}`, "null"}})
	s := play(t, added, "queue", []step{
		{0, `{"method":"receive","ms":30}`, `"receipt":"r-1.1"`},
		{29, `{"method":"receive","ms":30}`, "null"},
		{30, `{"method":"receive","ms":30}`, `"deliveries":2`},
		{30, `{"method":"remove","key":"r-1.1"}`, "null"},
		{30, `{"method":"release","key":"r-1.2","ms":5,"attempts":2}`, `"attempts":1`},
		{35, `{"method":"receive","ms":30}`, `"receipt":"r-1.3"`},
		{35, `{"method":"hide","key":"r-1.3","ms":100}`, `"hidden":true`},
	})
	if s.NextVisible(35) != 135 || s.Queued() != 1 {
		t.Errorf("%d queued, next at %d", s.Queued(), s.NextVisible(35))
	}
	play(t, s, "queue", []step{
		{35, `{"method":"release","key":"r-1.3","attempts":2}`, `"attempts":2`},
		{35, `{"method":"messages"}`, "[]"},
		{35, `{"method":"deadLetters"}`, `"body":7`},
	})
	play(t, added, "queue", []step{{0, `{"method":"messages"}`, `"deliveries":0`}})
}

func TestATableCountsVersionsByKey(t *testing.T) {
	a, b := step{0, `{"method":"insertIfAbsent","key":"k/a","value":1}`, "true"}, step{0, `{"method":"put","key":"k/b","value":2}`, "true"}
	s := play(t, New(), "table", []step{a, b})
	if s.Hash() != play(t, New(), "table", []step{b, a}).Hash() || s.Hash() == play(t, s, "table", []step{b}).Hash() {
		t.Error("writes to two keys must commute, and a new version must show")
	}
	play(t, s, "table", []step{
		{0, a.op, "false"},
		{0, `{"method":"compareAndSet","key":"k/a","version":2,"value":3}`, "false"},
		{0, `{"method":"compareAndSet","key":"k/a","version":1,"value":3}`, "true"},
		{0, `{"method":"put","key":"l","value":0}`, "true"},
		{0, `{"method":"remove","key":"k/b"}`, "true"},
		{0, `{"method":"list","key":"k/"}`, `[{"key":"k/a","value":3,"version":2}]`},
	})
}

func TestABlobIsStoredWhole(t *testing.T) {
	play(t, New(), "blobs", []step{
		{0, `{"method":"put","key":"a","value":"YWJj","ifAbsent":true}`, "true"},
		{0, `{"method":"put","key":"a","value":"eA==","ifAbsent":true}`, "false"},
		{0, `{"method":"get","key":"a"}`, `"$bytes":"YWJj","sha256":"ba7816bf`},
		{0, `{"method":"put","key":"a","value":"eA=="}`, "true"},
		{0, `{"method":"list"}`, `"$bytes":"eA=="`},
	})
}

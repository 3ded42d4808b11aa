package pipeline

import (
	"sync"
	"testing"
	"time"
)

func TestWalletOvershootsByLessThanOneReply(t *testing.T) {
	const limit, price = 10.0, 3.0
	w := newWallet(limit, 0)
	var jobs sync.WaitGroup
	for range 50 {
		jobs.Go(func() {
			if w.reserve("model") {
				time.Sleep(time.Millisecond)
				w.settle("model", new(price), true)
			}
		})
	}
	jobs.Wait()
	if w.spent < limit || w.spent >= limit+price {
		t.Errorf("spent %g of %g in steps of %g", w.spent, limit, price)
	}
}

func TestExemptCandidatesDoNotQueue(t *testing.T) {
	w := newWallet(1, 0)
	w.exempt("agent")
	for range 3 {
		if !w.reserve("agent") {
			t.Fatal("an agent was refused with nothing spent")
		}
	}
}

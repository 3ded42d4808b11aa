package pipeline

import (
	"sync"
	"testing"
	"time"

	"killpoint/prompts"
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

func TestRetriedRequestsCostToo(t *testing.T) {
	var c candidate
	c.Prices.Input, c.Prices.Output = new(1e6), new(1e6)
	usage := prompts.Usage{Input: new(int64(2)), Output: new(int64(1))}
	given := prompts.Answer{Discarded: []prompts.Usage{usage, usage}}
	if got := c.cost(given, true); got != nil {
		t.Errorf("a reply with no counts cost %g", *got)
	}
	if got := *c.cost(given, false); got != 6 {
		t.Errorf("two empty replies and an outage cost %g", got)
	}
	given.Usage = usage
	if got := *c.cost(given, true); got != 9 {
		t.Errorf("two empty replies and an answer cost %g", got)
	}
}

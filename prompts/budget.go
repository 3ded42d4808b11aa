package prompts

import (
	"cmp"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"killpoint/prompts/internal/api"
)

// Budget bounds how long a run goes on retrying a model that gives no answer. It measures an outage,
// not a number of retries: any answer ends the outage, so a flaky endpoint is never given up, and
// a dead one costs the same time however many attempts are planned.
type Budget struct {
	limit time.Duration

	mu      sync.Mutex
	servers map[string]*serverHealth
}

// NewBudget gives up on a model after an outage of that length; 0 means 2 minutes.
// Back-off scales with it, so a short one makes a quick test.
func NewBudget(outage time.Duration) *Budget {
	return &Budget{limit: cmp.Or(max(outage, 0), 2*time.Minute), servers: map[string]*serverHealth{}}
}

// outage is a time with faults and no answer.
type outage struct {
	// since is zero while all is well.
	since      time.Time
	lastAnswer time.Time
	faults     int
}

func (o *outage) end() {
	*o = outage{lastAnswer: time.Now()}
}

// extend counts from the start of the request that failed, unless another was answered since.
func (o *outage) extend(requested time.Time) time.Duration {
	if o.since.IsZero() {
		o.since = requested
		if o.lastAnswer.After(requested) {
			o.since = o.lastAnswer
		}
	}
	o.faults++
	return time.Since(o.since)
}

// serverHealth is shared by the models at one base URL, so that each does not wait out the same outage.
type serverHealth struct {
	outage
	// silent marks a server that hung for the whole budget: even one more request would cost as much again.
	silent bool
	open   map[*openRequest]bool
	// mostOpen is the most requests that have been open at once.
	mostOpen int
}

// openRequest is a request that has been sent and not yet answered. A server that takes one at a time may
// have it queued, so each answer to another request restarts its timeout. That happens at most once for
// each request that can have been ahead of it.
type openRequest struct {
	owner    *health
	sent     time.Time
	restart  func()
	restarts int
}

// health tracks the outages of one model and of its server. The Budget's lock guards it.
type health struct {
	budget *Budget
	server *serverHealth
	model  outage
}

func (b *Budget) healthOf(root string) *health {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.servers[root] == nil {
		b.servers[root] = &serverHealth{open: map[*openRequest]bool{}}
	}
	return &health{budget: b, server: b.servers[root]}
}

func (h *health) serverIsSilent() bool {
	h.budget.mu.Lock()
	defer h.budget.mu.Unlock()
	return h.server.silent
}

// open notes a request until the function that it returns is called.
func (h *health) open(sent time.Time, restartTimeout func()) (closed func()) {
	h.budget.mu.Lock()
	defer h.budget.mu.Unlock()
	request := &openRequest{owner: h, sent: sent, restart: restartTimeout}
	h.server.open[request] = true
	h.server.mostOpen = max(h.server.mostOpen, len(h.server.open))
	return func() {
		h.budget.mu.Lock()
		defer h.budget.mu.Unlock()
		delete(h.server.open, request)
	}
}

func (h *health) answered() {
	h.budget.mu.Lock()
	defer h.budget.mu.Unlock()
	h.model.end()
	h.server.end()
	h.server.silent = false
	for request := range h.server.open {
		if request.restarts++; request.restarts < h.server.mostOpen {
			request.restart()
		}
	}
}

// faulted notes a transient fault on an attempt's nth request. It returns what is left of the budget,
// and whether to give the model up.
func (h *health) faulted(kind api.Kind, requested time.Time, nth int) (left time.Duration, giveUp bool) {
	// One slow request can outlast the budget, and one or two faults are no outage.
	const fewestFaults = 3

	h.budget.mu.Lock()
	defer h.budget.mu.Unlock()
	limit := h.budget.limit
	left = limit - h.model.extend(requested)
	serverIsDown := h.server.extend(requested) >= limit

	switch {
	case kind == api.Silent && serverIsDown:
		h.server.silent = true
		return left, true
	case kind == api.RateLimited && h.isWorking():
		return left, false
	case kind == api.TimedOut:
		// One reply may run on without end, but only a model that has answered before gets a second timeout.
		return left, left <= 0 && (h.model.faults >= 2 || h.model.lastAnswer.IsZero())
	}
	return left, (left <= 0 && h.model.faults >= fewestFaults) || (serverIsDown && nth >= fewestFaults)
}

// isWorking reports whether the model has a request that has long been open. A provider that limits concurrency refuses
// all others while it works on that one.
func (h *health) isWorking() bool {
	for request := range h.server.open {
		if request.owner == h && time.Since(request.sent) > h.budget.limit/4 {
			return true
		}
	}
	return false
}

// retries paces and bounds the requests of one attempt, which may be hopeless while others succeed.
type retries struct {
	limit   time.Duration
	backOff *backoff.ExponentialBackOff
	// paid counts the requests that failed after the model had written something, or had counted tokens.
	requests, paid, timeouts int
	// usages has an entry for each request.
	usages []Usage
}

// newRetries waits from half a second up to 15 s under the default budget.
func (b *Budget) newRetries() *retries {
	return &retries{limit: b.limit, backOff: &backoff.ExponentialBackOff{
		InitialInterval:     b.limit / 240,
		MaxInterval:         b.limit / 8,
		Multiplier:          2,
		RandomizationFactor: 0.25,
	}}
}

// exhausted notes a fault, and reports whether the attempt has used up its retries.
func (r *retries) exhausted(reply api.Reply, fault *api.Fault) bool {
	const maxRequests, maxPaid, maxTimeouts = 25, 6, 3
	if reply.Text != "" || reply.Reasoning != "" || reply.Usage.Input != nil {
		r.paid++
	}
	if fault.Kind == api.TimedOut {
		r.timeouts++
	}
	return r.requests >= maxRequests || r.paid >= maxPaid || r.timeouts >= maxTimeouts
}

// wait honours Retry-After as far as the budget allows. The last wait ends when the budget does.
func (r *retries) wait(retryAfter, left time.Duration) time.Duration {
	wait := max(r.backOff.NextBackOff(), min(retryAfter, r.limit/2))
	if left > 0 {
		return min(wait, left)
	}
	return wait
}

package prompts

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// askMany makes attempts, some at a time, and returns the failures.
func askMany(t *testing.T, endpoint *Endpoint, attempts, atOnce int) []*Failure {
	t.Helper()
	var (
		workers  sync.WaitGroup
		mu       sync.Mutex
		failures []*Failure
	)
	for range atOnce {
		workers.Go(func() {
			for range attempts / atOnce {
				if _, err := endpoint.Ask(t.Context(), "the message"); err != nil {
					mu.Lock()
					failures = append(failures, asFailure(t, err))
					mu.Unlock()
				}
			}
		})
	}
	workers.Wait()
	return failures
}

func wantAllStopped(t *testing.T, failures []*Failure, count int, stop Stop) {
	t.Helper()
	if len(failures) != count {
		t.Fatalf("%d failures, want %d", len(failures), count)
	}
	for _, failure := range failures {
		if failure.Stop != stop || failure.Reason != ReasonEndpoint || failure.Remedy == "" {
			t.Fatalf("%#v, want stop %q", failure, stop)
		}
	}
}

func TestDeadEndpointCostsOneBudget(t *testing.T) {
	t.Parallel()
	budget := NewBudget(500 * time.Millisecond)
	dead := serve(t, respond(503, "down"))
	wantAllStopped(t, askMany(t, dead.endpoint(t, EndpointConfig{Budget: budget}), 1000, 4), 1000, StopOutage)
	first := dead.count()
	if first < 3 || first > 4*20 {
		t.Errorf("%d requests for 1,000 attempts", first)
	}

	wantAllStopped(t, askMany(t, dead.endpoint(t, EndpointConfig{Budget: budget, Model: "second"}), 100, 1), 100, StopOutage)
	if more := dead.count() - first; more != 3 {
		t.Errorf("a second model on the dead server made %d requests, want 3", more)
	}

	flaky := serve(t, respond(503, ""), respond(503, ""), completion("a", "stop"))
	flaky.mustAnswer(t, EndpointConfig{Budget: budget}, "a")
}

func TestClosedPortIsAnOutage(t *testing.T) {
	t.Parallel()
	s := serve(t, hang)
	s.Close()
	failures := askMany(t, s.endpoint(t, EndpointConfig{Budget: NewBudget(200 * time.Millisecond)}), 10, 2)
	wantAllStopped(t, failures, 10, StopOutage)
	wantIn(t, failures[0].Detail, "gave up after 200ms", s.URL, "connection failed")
}

func TestHealthyModelBesideADeadOne(t *testing.T) {
	t.Parallel()
	var mended atomic.Bool
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if mended.Load() {
			completion("a", "stop")(w, r)
			return
		}
		w.WriteHeader(500)
	})
	budget := NewBudget(200 * time.Millisecond)
	wantAllStopped(t, askMany(t, s.endpoint(t, EndpointConfig{Budget: budget}), 1, 1), 1, StopOutage)
	mended.Store(true)
	s.mustAnswer(t, EndpointConfig{Budget: budget, Model: "healthy"}, "a")
}

func TestFlakyEndpointIsNotStarved(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1)%4 != 0 {
			w.WriteHeader(502)
			return
		}
		completion("a", "stop")(w, r)
	})
	const limit = time.Second
	var waited time.Duration
	endpoint := s.endpoint(t, EndpointConfig{Budget: NewBudget(limit), OnRetry: func(_ string, wait time.Duration) { waited += wait }})
	if failures := askMany(t, endpoint, 60, 1); len(failures) > 0 || waited < limit {
		t.Errorf("failures %v after waits of %s, which should add up to more than the budget", failures, waited)
	}
}

func TestRateLimitBesideASlowReplyIsNoOutage(t *testing.T) {
	t.Parallel()
	var busy atomic.Bool
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if !busy.CompareAndSwap(false, true) {
			w.WriteHeader(429)
			return
		}
		time.Sleep(1300 * time.Millisecond)
		busy.Store(false)
		completion("a", "stop")(w, r)
	})
	if failures := askMany(t, s.endpoint(t, EndpointConfig{Budget: NewBudget(time.Second)}), 2, 2); len(failures) > 0 {
		t.Error(failures)
	}
}

func TestSilentServerAgainstSlowModel(t *testing.T) {
	t.Parallel()
	config := EndpointConfig{StallTimeout: 400 * time.Millisecond, Budget: NewBudget(800 * time.Millisecond)}
	slow := serve(t, inTurn(pause(1200*time.Millisecond), completion("a", "stop")))
	if answer := slow.mustAnswer(t, config, "a"); answer.Requests != 1 || answer.Latency < 1200*time.Millisecond {
		t.Errorf("a slow model: %+v", answer)
	}

	silent := serve(t, hang)
	silent.models = hang
	failures := askMany(t, silent.endpoint(t, config), 100, 2)
	wantAllStopped(t, failures, 100, StopOutage)
	wantIn(t, failures[0].Error(), "no sign of life", "--stall-timeout")
	config.Model = "second"
	wantAllStopped(t, askMany(t, silent.endpoint(t, config), 10, 1), 10, StopOutage)
	if silent.count() > 2 {
		t.Errorf("%d requests to a silent server, want one for each worker", silent.count())
	}
}

func TestServerThatOnlyListsModelsCostsOneTimeout(t *testing.T) {
	t.Parallel()
	s := serve(t, hang)
	var notes []string
	config := EndpointConfig{
		Timeout: 1500 * time.Millisecond, StallTimeout: 400 * time.Millisecond, Budget: NewBudget(time.Second),
		OnSilence: func(note string) { notes = append(notes, note) },
	}
	failures := askMany(t, s.endpoint(t, config), 10, 1)
	wantAllStopped(t, failures, 10, StopOutage)
	wantIn(t, failures[0].Error(), "gave up after 1.5s", "raise --timeout")
	if s.count() != 1 || len(notes) != 1 {
		t.Errorf("%d requests and the notes %q, want one of each", s.count(), notes)
	}
}

func TestOneEndlessReplyDoesNotStopAModelThatAnswers(t *testing.T) {
	t.Parallel()
	s := serve(t, completion("a", "stop"), hang, completion("a", "stop"))
	endpoint := s.endpoint(t, EndpointConfig{Timeout: time.Second, Budget: NewBudget(500 * time.Millisecond)})
	if failures := askMany(t, endpoint, 2, 1); len(failures) > 0 {
		t.Error(failures)
	}
}

func TestWaitInTheServersQueueIsNotTimed(t *testing.T) {
	t.Parallel()
	var slot sync.Mutex
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		slot.Lock()
		defer slot.Unlock()
		time.Sleep(100 * time.Millisecond)
		completion("a", "stop")(w, r)
	})
	failures := askMany(t, s.endpoint(t, EndpointConfig{Timeout: time.Second}), 15, 15)
	if len(failures) > 0 || s.count() != 15 {
		t.Errorf("%d requests for 15 attempts, and the failures %v", s.count(), failures)
	}
}

func TestOtherAnswersPutOffATimeoutOnlySoOften(t *testing.T) {
	h, restarts := NewBudget(0).healthOf("server"), 0
	defer h.open(time.Now(), func() { restarts++ })()
	for range 10 {
		first, second := h.open(time.Now(), func() {}), h.open(time.Now(), func() {})
		first()
		second()
		h.answered()
	}
	if restarts != 2 {
		t.Errorf("%d restarts, with at most 2 requests ahead", restarts)
	}
}

func TestProvenAddressMayComeBack(t *testing.T) {
	s := serve(t, completion("a", "stop"), respond(404, "404 page not found"), completion("a", "stop"))
	if failures := askMany(t, s.endpoint(t, EndpointConfig{}), 2, 1); len(failures) > 0 {
		t.Error(failures)
	}
}

func TestCutStreamsAreNotPaidForWithoutEnd(t *testing.T) {
	t.Parallel()
	s := serve(t, stream(delta("the longest part")), stream(delta("part")))
	answer, failure := s.ask(t, streamed)
	if failure == nil || failure.Stop != "" || answer.Requests != 6 || answer.Reply != "the longest part" {
		t.Errorf("%+v, %v", answer, failure)
	}
}

func TestStoppedModelIsNotAskedAgain(t *testing.T) {
	s := serve(t, respond(401, ""))
	wantAllStopped(t, askMany(t, s.endpoint(t, EndpointConfig{}), 20, 1), 20, StopKey)
	if s.count() != 1 {
		t.Errorf("%d requests", s.count())
	}
}

func TestStopSparesAReplyOnItsWay(t *testing.T) {
	release := make(chan struct{})
	s := serve(t,
		inTurn(func(http.ResponseWriter, *http.Request) { <-release }, completion("paid", "stop")),
		respond(402, ""))
	endpoint := s.endpoint(t, EndpointConfig{})
	replies := make(chan string, 2)
	for range 2 {
		go func() {
			answer, _ := endpoint.Ask(t.Context(), "the message")
			replies <- answer.Reply
		}()
	}
	<-replies
	close(release)
	if reply := <-replies; reply != "paid" {
		t.Errorf("the open request gave %q", reply)
	}
}

func TestInterrupt(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	s := serve(t, inTurn(stream(delta("half")), pause(300*time.Millisecond), func(http.ResponseWriter, *http.Request) { cancel() }, hang))
	answer, err := s.endpoint(t, streamed).Ask(ctx, "the message")
	if failure := asFailure(t, err); failure == nil || failure.Reason != ReasonInterrupted || answer.Reply != "half" {
		t.Errorf("in a request: %+v, %v", answer, err)
	}

	ctx, cancel = context.WithCancel(t.Context())
	defer cancel()
	config := EndpointConfig{Budget: NewBudget(24 * time.Hour), OnRetry: func(string, time.Duration) { cancel() }}
	_, err = serve(t, respond(500, "")).endpoint(t, config).Ask(ctx, "the message")
	if failure := asFailure(t, err); failure == nil || failure.Reason != ReasonInterrupted {
		t.Errorf("in a wait: %v", err)
	}
}

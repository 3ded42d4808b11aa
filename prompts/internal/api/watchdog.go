package api

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// watchdog ends a request that has stalled, with a *Fault as the context's cause.
//
// Silence alone proves nothing: a reasoning model may think for minutes before its first byte. So
// until the reply has begun, silence only makes the watchdog ask for the list of models. A server
// that answers that, with any status, is alive and gets the whole timeout.
type watchdog struct {
	client   *Client
	cancel   context.CancelCauseFunc
	running  sync.WaitGroup
	replying atomic.Bool
	last     atomic.Pointer[time.Time]
}

func (c *Client) watch(parent context.Context) (context.Context, *watchdog) {
	ctx, cancel := context.WithCancelCause(parent)
	w := &watchdog{client: c, cancel: cancel}
	w.heard()
	w.running.Go(func() { w.run(ctx) })
	return ctx, w
}

func (w *watchdog) run(ctx context.Context) {
	stall := w.client.config.StallTimeout
	timer := time.NewTimer(stall)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		}
		last := w.lastHeard()
		switch quiet := time.Since(last); {
		case quiet < stall:
			timer.Reset(stall - quiet)
		case w.replying.Load():
			w.cancel(&Fault{Kind: Transient, Message: fmt.Sprintf("the reply stalled for %s", stall)})
		case w.serverLives(ctx):
			if ctx.Err() == nil && !w.lastHeard().After(last) {
				w.client.config.OnSilence()
			}
			timer.Reset(stall)
		case w.lastHeard().After(last):
			timer.Reset(stall)
		default:
			w.cancel(&Fault{Kind: Silent, Message: fmt.Sprintf("the server gave no sign of life for %s", 2*stall)})
		}
	}
}

// serverLives also counts responses to other requests: a server that takes one request at a time
// leaves this one's probe at the back of its queue.
func (w *watchdog) serverLives(ctx context.Context) bool {
	before := w.client.responses.Load()
	ctx, cancel := context.WithTimeout(ctx, w.client.config.StallTimeout)
	defer cancel()
	_, _ = w.client.Models(ctx)
	// A refused connection is no stall either: a server that is draining still finishes its replies.
	return w.client.responses.Load() > before || ctx.Err() == nil
}

func (w *watchdog) stop() {
	w.cancel(nil)
	w.running.Wait()
}

func (w *watchdog) heard() { w.last.Store(new(time.Now())) }

func (w *watchdog) lastHeard() time.Time { return *w.last.Load() }

// Write is given a copy of the response's body as it arrives, and only notes the time.
func (w *watchdog) Write(arrived []byte) (int, error) {
	w.heard()
	return len(arrived), nil
}

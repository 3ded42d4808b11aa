package api

import (
	"context"
	"fmt"
	"io"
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
	done     chan struct{}
	replying atomic.Bool

	mu   sync.Mutex
	last time.Time
}

func (c *Client) watch(parent context.Context) (context.Context, *watchdog) {
	ctx, cancel := context.WithCancelCause(parent)
	w := &watchdog{client: c, cancel: cancel, done: make(chan struct{}), last: time.Now()}
	go func() {
		defer close(w.done)
		w.run(ctx)
	}()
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
	<-w.done
}

func (w *watchdog) heard() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.last = time.Now()
}

func (w *watchdog) lastHeard() time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.last
}

func (w *watchdog) reader(body io.Reader) io.Reader {
	return &watchedReader{body: body, watch: w}
}

type watchedReader struct {
	body  io.Reader
	watch *watchdog
}

func (r *watchedReader) Read(buffer []byte) (int, error) {
	n, err := r.body.Read(buffer)
	if n > 0 {
		r.watch.heard()
	}
	return n, err
}

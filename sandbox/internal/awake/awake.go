// Package awake keeps time that stands still while the harness does: after Ctrl-Z, or on a
// laptop that sleeps. A container cannot answer a harness that is not listening.
package awake

import (
	"context"
	"sync"
	"time"
)

const (
	interval = 100 * time.Millisecond
	// A longer gap between two readings is a suspension.
	longestGap = time.Second
)

// Clock is safe for concurrent use.
type Clock struct {
	mu          sync.Mutex
	lastRead    time.Time
	elapsed     time.Duration
	suspensions int
}

// Start returns a clock that runs until ctx ends.
func Start(ctx context.Context) *Clock {
	c := &Clock{lastRead: time.Now()}
	go func() {
		for ticks := time.Tick(interval); ctx.Err() == nil; <-ticks {
			c.read()
		}
	}()
	return c
}

func (c *Clock) read() (elapsed time.Duration, suspensions int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	// On most systems only the wall clock, which Round(0) selects, runs on through sleep.
	if gap := now.Sub(c.lastRead); max(gap, now.Round(0).Sub(c.lastRead)) > longestGap {
		c.suspensions++
	} else {
		c.elapsed += gap
	}
	c.lastRead = now
	return c.elapsed, c.suspensions
}

// Elapsed is how long the harness has been awake since Start.
func (c *Clock) Elapsed() time.Duration {
	elapsed, _ := c.read()
	return elapsed
}

// Suspensions is how often the harness has stood still since Start.
func (c *Clock) Suspensions() int {
	_, suspensions := c.read()
	return suspensions
}

// AfterFunc calls f once the harness has been awake for d more, unless stop is called first.
func (c *Clock) AfterFunc(d time.Duration, f func()) (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	due := c.Elapsed() + d
	go func() {
		for left := d; left > 0; left = due - c.Elapsed() {
			select {
			case <-time.After(left):
			case <-ctx.Done():
				return
			}
		}
		f()
	}()
	return stop
}

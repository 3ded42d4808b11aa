package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"
)

// signalEcho is how long a repeat counts as the same signal: `timeout` sends one to the process and
// another to its group.
const signalEcho = time.Second

// grace is how long a command that holds nothing may take to end by itself after a signal.
const grace = 2 * time.Second

// mustWindDown is set once a command may hold containers, paid replies or half-changed files.
// Such a command is given all the time that it needs after a signal.
var mustWindDown atomic.Bool

// interruptible returns a context that the first signal cancels, so that work is stored and
// containers are removed. A later signal exits at once.
func interruptible() context.Context {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // under nohup it stays ignored
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-signals
		cancel()
		// Opening a pipe, waiting for the store's lock and the like heed no context.
		time.AfterFunc(grace, func() {
			if !mustWindDown.Load() {
				os.Exit(finish(ctx, os.Stderr, ctx.Err()))
			}
		})
		for first := time.Now(); time.Since(first) < signalEcho; {
			<-signals
		}
		fmt.Fprintln(os.Stderr, "killpoint: interrupted again: stopping at once")
		os.Exit(exitInterrupted)
	}()
	return ctx
}

// unlessInterrupted gives up on a read that takes no context, such as one from a terminal or a pipe.
func unlessInterrupted[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

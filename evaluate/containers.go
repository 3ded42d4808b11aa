package evaluate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"time"

	"killpoint/evaluate/internal/probe"
	"killpoint/evaluate/internal/search"
	"killpoint/internal/text"
	"killpoint/sandbox"
)

const (
	exitWait       = 2 * time.Second
	maxStderrRunes = 600
)

// container is one whose supervisor is ready. It runs no candidate code until it is taken from the pool.
type container struct {
	*sandbox.Container
	probe *probe.Probe
}

func (g *Grader) startContainer(ctx context.Context) (*container, error) {
	started, err := g.image.Start(ctx, sandbox.Spec{Command: g.language.Command(), Limits: g.sandboxLimits()})
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = started.Close() })()
	attached, err := probe.Attach(started, g.language, g.probeLimits)
	if err == nil {
		if probe.AtLeast(attached.Version, g.language.Oldest) {
			return &container{started, attached}, nil
		}
		err = fmt.Errorf("it has %s %s", g.language.Name, attached.Version)
	}
	_ = started.Close()
	// The error is not wrapped, or a *search.Halt in it would be blamed on a program that has not run yet.
	return nil, fmt.Errorf("%s did not start in %s: %s %s\nhint: the image needs %[1]s %[5]s or later, and limits that let it start",
		g.language.Name, g.image.Name(), err.Error(), text.Clip(strings.TrimSpace(started.Stderr()), maxStderrRunes), g.language.Oldest)
}

// causeOfLoss is a *search.Halt if the program could have wrecked the container, and else an outage.
func (c *container) causeOfLoss(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, exitWait)
	defer cancel()
	exit, err := c.Wait(ctx)
	switch {
	case errors.Is(err, sandbox.ErrClosed), err != nil && ctx.Err() != nil:
		return &search.Halt{Cause: "stopped its container from answering"}
	case err != nil:
		return outage{err}
	case exit.OutOfMemory:
		return &search.Halt{Cause: "ran its container out of memory"}
	case strings.Contains(c.Stderr(), "ENOSPC"):
		return &search.Halt{Cause: "filled its container's disk"}
	case exit.Code == 0:
		// The supervisor ends cleanly only when its input closes, which nothing inside can bring about.
		return outage{errors.New("the connection to the container was dropped")}
	}
	return &search.Halt{Cause: fmt.Sprintf("brought its container down (exit code %d)", exit.Code)}
}

// containerPool starts containers ahead of need and removes them in the background.
// No container is ever handed out twice.
type containerPool struct {
	start  func(context.Context) (*container, error)
	ctx    context.Context
	cancel context.CancelFunc
	work   sync.WaitGroup

	mu sync.Mutex
	// spares each deliver one container, or nil if it could not be started.
	spares []chan *container
	// wanted is how many spares to keep, and stillToCome how many more submissions are expected.
	wanted      int
	stillToCome int
}

// newContainerPool starts one container at once, to show that the sandbox works.
func newContainerPool(ctx context.Context, start func(context.Context) (*container, error), options Options) (*containerPool, error) {
	pool := &containerPool{start: start, wanted: options.Spares, stillToCome: options.Expected}
	if options.Expected == 0 {
		pool.stillToCome = math.MaxInt
	}
	pool.ctx, pool.cancel = context.WithCancel(context.WithoutCancel(ctx))
	first := make(chan *container, 1)
	pool.spares = append(pool.spares, first)
	pool.refill()
	proof, err := start(ctx)
	first <- proof
	if err != nil {
		pool.close()
		return nil, err
	}
	return pool, nil
}

func (p *containerPool) refill() {
	for len(p.spares) < min(p.wanted, p.stillToCome) && p.ctx.Err() == nil {
		spare := make(chan *container, 1)
		p.spares = append(p.spares, spare)
		p.work.Go(func() {
			started, _ := p.start(p.ctx)
			spare <- started
		})
	}
}

// take returns a container that has just answered a ping, so that a spare which died while it
// waited is never held against a submission.
func (p *containerPool) take(ctx context.Context) (*container, error) {
	p.mu.Lock()
	var spare chan *container
	if len(p.spares) > 0 {
		spare, p.spares = p.spares[0], p.spares[1:]
	}
	p.stillToCome--
	p.refill()
	p.mu.Unlock()

	if spare != nil {
		select {
		case ready := <-spare:
			if ready != nil && ready.probe.Ping() == nil {
				return ready, nil
			}
			p.discard(ready)
		case <-ctx.Done():
			p.work.Go(func() { p.discard(<-spare) })
			return nil, ctx.Err()
		}
	}
	return p.start(ctx)
}

func (p *containerPool) discard(c *container) {
	if c != nil {
		p.work.Go(func() { _ = c.Close() })
	}
}

func (p *containerPool) close() {
	p.cancel()
	p.mu.Lock()
	spares := p.spares
	p.spares = nil
	p.mu.Unlock()
	for _, spare := range spares {
		p.discard(<-spare)
	}
	p.work.Wait()
}

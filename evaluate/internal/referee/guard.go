package referee

import (
	"context"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/dop251/goja"
)

const (
	guardTick = 50 * time.Millisecond
	// Counting ticks, not elapsed time, keeps a suspended machine from looking like a loop.
	maxTicks      = 100
	maxHeapGrowth = 256 << 20
	// graceTicks is how long an interruption gets to take effect.
	graceTicks = 40
)

// guard interrupts a referee that loops, allocates without end, or is no longer wanted.
type guard struct {
	ctx context.Context
	vm  *goja.Runtime
	// stuck gives the cause of an interruption that was ignored, as it is inside a built-in.
	stuck chan string

	mu      sync.Mutex
	timer   *time.Timer
	running bool
	ticks   int
	heap    uint64
	cause   string
	ignored int
}

// supervise waits for work, but leaves it behind once the referee has ignored an interruption.
func (g *guard) supervise(work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case cause := <-g.stuck:
		return &Error{"referee.js: the referee " + cause + ", inside a built-in such as a regular expression"}
	}
}

func (g *guard) start() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.running, g.ticks = true, 0
	if g.timer == nil {
		g.timer = time.AfterFunc(guardTick, g.tick)
	} else {
		g.timer.Reset(guardTick)
	}
}

func (g *guard) stop() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.running = false
	g.timer.Stop()
}

func (g *guard) tick() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.running {
		return
	}
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	heap := sample[0].Value.Uint64()
	if g.ticks++; g.ticks == 1 {
		g.heap = heap
	}
	switch {
	case g.cause != "":
		g.ignored++
	case g.ctx.Err() != nil:
		g.cause = "was interrupted"
	case g.ticks > maxTicks:
		g.cause = "ran for 5 s without returning"
	case heap > g.heap+maxHeapGrowth:
		g.cause = "allocated over 256 MiB without returning"
	}
	if g.ignored == graceTicks {
		g.stuck <- g.cause
		return
	}
	if g.cause != "" {
		g.vm.Interrupt(g.cause)
	}
	g.timer.Reset(guardTick)
}

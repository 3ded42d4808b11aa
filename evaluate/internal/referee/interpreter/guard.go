package interpreter

import (
	"fmt"
	"os"
	goruntime "runtime"
	"sync"
	"time"

	"github.com/dop251/goja"

	"killpoint/evaluate/internal/child"
)

const (
	guardTick = 25 * time.Millisecond
	// The limits are on this process's own CPU time and heap, so neither the machine's load nor the harness counts.
	maxCPUTime = 5 * time.Second
	maxHeap    = 256 << 20
	// goja cannot interrupt a built-in, such as a regular expression. After this much more time, the process exits instead.
	graceCPUTime = time.Second
)

// guard interrupts a referee that loops or allocates without end.
type guard struct {
	mu sync.Mutex
	vm *goja.Runtime
	// calls counts the starts and ends of calls, and so is odd during one.
	calls int
}

func (g *guard) toggle(vm *goja.Runtime) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.vm = vm
	g.calls++
}

func (g *guard) watch() {
	var watched int
	var since time.Duration
	for range time.Tick(guardTick) {
		g.mu.Lock()
		vm, calls := g.vm, g.calls
		g.mu.Unlock()
		if calls != watched {
			watched, since = calls, child.CPUTime()
		}
		if calls%2 == 0 {
			continue
		}
		if child.CPUTime()-since > maxCPUTime {
			stop(vm, fmt.Sprintf("computed for %d s without returning", maxCPUTime/time.Second))
		}
		// Garbage must not count, so it is collected before the heap is judged.
		if heap := child.HeapBytes(); heap > maxHeap {
			if heap <= 2*maxHeap {
				goruntime.GC()
			}
			if child.HeapBytes() > maxHeap {
				stop(vm, fmt.Sprintf("allocated over %d MiB without returning", maxHeap>>20))
			}
		}
	}
}

// stop interrupts the script, and never returns. If that works, the main goroutine reports the script's line and exits first.
func stop(vm *goja.Runtime, cause string) {
	vm.Interrupt(cause)
	for since := child.CPUTime(); child.CPUTime()-since < graceCPUTime && child.HeapBytes() <= 4*maxHeap; {
		time.Sleep(time.Millisecond)
	}
	fmt.Fprintf(os.Stdout, "%creferee.js: the referee %s, inside a built-in such as a regular expression\n", Failed, cause)
	os.Exit(1)
}

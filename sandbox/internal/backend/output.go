package backend

import (
	"fmt"
	"sync"
)

// OutputLimit is how many bytes of a stream are kept.
const OutputLimit = 1 << 20

// Output keeps the start and the end of a stream, where the cause of a failure usually is,
// and drops the middle of a long one. It is safe for concurrent use.
type Output struct {
	mu    sync.Mutex
	head  []byte
	tail  []byte
	total int64
}

const (
	tailLimit = 64 << 10
	headLimit = OutputLimit - tailLimit - 64 // leaves room for the line that marks the gap
)

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.total += int64(len(p))
	fits := min(len(p), headLimit-len(o.head))
	o.head = append(o.head, p[:fits]...)
	o.tail = append(o.tail, p[fits:]...)
	if len(o.tail) > 2*tailLimit {
		o.tail = o.tail[:copy(o.tail, o.tail[len(o.tail)-tailLimit:])]
	}
	return len(p), nil
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	tail := o.tail[max(0, len(o.tail)-tailLimit):]
	dropped := o.total - int64(len(o.head)+len(tail))
	if dropped == 0 {
		return string(o.head) + string(tail)
	}
	return fmt.Sprintf("%s\n[%d bytes dropped]\n%s", o.head, dropped, tail)
}

package text

import (
	"fmt"
	"sync"
)

// Ends keeps the start and the end of a program's output, where the cause of a failure usually is,
// and drops the middle of a long one. It is safe for concurrent use.
type Ends struct {
	// HeadBytes and TailBytes say how much of each end is kept.
	HeadBytes, TailBytes int

	mu         sync.Mutex
	head, tail []byte
	total      int64
}

func (e *Ends) Write(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.total += int64(len(p))
	fits := min(len(p), e.HeadBytes-len(e.head))
	e.head = append(e.head, p[:fits]...)
	e.tail = append(e.tail, p[fits:]...)
	if len(e.tail) > 2*e.TailBytes {
		e.tail = e.tail[:copy(e.tail, e.tail[len(e.tail)-e.TailBytes:])]
	}
	return len(p), nil
}

// Parts returns the two ends, and how many bytes were dropped between them.
func (e *Ends) Parts() (head, tail string, dropped int64) {
	e.mu.Lock()
	defer e.mu.Unlock()
	head, tail = string(e.head), string(e.tail[max(0, len(e.tail)-e.TailBytes):])
	return head, tail, e.total - int64(len(head)+len(tail))
}

func (e *Ends) String() string {
	head, tail, dropped := e.Parts()
	if dropped == 0 {
		return head + tail
	}
	return fmt.Sprintf("%s\n[%d bytes dropped]\n%s", head, dropped, tail)
}

package backend

import "context"

// Killed is the exit code after SIGKILL.
const Killed = 137

// Exit is how a container ended.
type Exit struct {
	Code        int
	OutOfMemory bool
}

// Ending gives a container its Wait method. The container sets Exit or Err, and then closes Done.
type Ending struct {
	Done chan struct{}
	Exit Exit
	Err  error
}

// Wait waits for the container to end.
func (e *Ending) Wait(ctx context.Context) (Exit, error) {
	select {
	case <-e.Done:
		return e.Exit, e.Err
	case <-ctx.Done():
		return Exit{}, ctx.Err()
	}
}

//go:build unix

package referee

import (
	"errors"
	"runtime"
	"syscall"
	"testing"
	"time"
)

// In the middle of one call the referee gets no core for longer than its limit, while the harness holds more than its heap.
func TestTheGuardIgnoresTheMachineAndTheHarness(t *testing.T) {
	t.Parallel()
	ballast := make([]byte, 600<<20) // never touched, so it takes no memory
	defer runtime.KeepAlive(ballast)

	// The work gives the guard time to look.
	script := scriptWith(t, 2, `const work = () => { for (let i = 0; i < 1e6; i++); };
		exports.review = (submission) => { work(); submission.runTests({ run: ['stall'] }); work(); };`)
	err := script.Use(t.Context(), func(r *Referee) error {
		_, err := r.Review(Submission{RunTests: func(TestRequest) (TestRun, error) {
			stopErr := r.process.command.Process.Signal(syscall.SIGSTOP)
			time.Sleep(5500 * time.Millisecond)
			return TestRun{}, errors.Join(stopErr, r.process.command.Process.Signal(syscall.SIGCONT))
		}})
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

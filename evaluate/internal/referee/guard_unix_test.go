//go:build unix

package referee

import (
	"errors"
	"runtime"
	"syscall"
	"testing"
	"time"
)

// The referee is stopped in mid-call for longer than its time limit, while the harness holds more than the referee's heap limit.
func TestTheGuardIgnoresTheMachineAndTheHarness(t *testing.T) {
	t.Parallel()
	ballast := make([]byte, 600<<20) // never touched, so it takes no memory
	defer runtime.KeepAlive(ballast)

	// The loops last long enough for the guard to check its limits.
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

package awake

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestTimeStandsStillWithTheHarness(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Nothing reads this clock unless the test does, so a long sleep is a suspension.
		clock := &Clock{lastRead: time.Now()}
		stayAwake := func(d time.Duration) {
			for range d / interval {
				time.Sleep(interval)
				clock.read()
			}
			synctest.Wait()
		}
		var fired atomic.Bool
		defer clock.AfterFunc(5*time.Second, func() { fired.Store(true) })()
		clock.AfterFunc(time.Second, func() { t.Error("a stopped timer fired") })()

		stayAwake(2 * time.Second)
		time.Sleep(2500 * time.Millisecond)
		clock.read()
		stayAwake(2 * time.Second)
		if fired.Load() || clock.Elapsed() != 4*time.Second || clock.Suspensions() != 1 {
			t.Fatalf("fired %t after %s awake and %d suspensions", fired.Load(), clock.Elapsed(), clock.Suspensions())
		}
		if stayAwake(3 * time.Second); !fired.Load() {
			t.Error("the timer did not fire")
		}
	})
}

package job

import (
	"context"
	"fmt"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"killpoint/sandbox/internal/awake"
	"killpoint/sandbox/internal/backend"
)

// scriptedContainer says what the test writes to its pipe, and ignores its input.
type scriptedContainer struct{ *io.PipeReader }

func (scriptedContainer) Write(p []byte) (int, error)                { return len(p), nil }
func (scriptedContainer) CloseStdin() error                          { return nil }
func (scriptedContainer) Wait(context.Context) (backend.Exit, error) { return backend.Exit{}, nil }

func TestAStalledEngineIsNotASlowCommand(t *testing.T) {
	const timeout = 5 * time.Second
	for name, test := range map[string]struct {
		reportsAfter       time.Duration
		code               int
		timedOut, doubtful bool
	}{
		"stopped at its deadline": {timeout + time.Second, backend.Killed, true, false},
		"success reported late":   {timeout + time.Second, 0, false, false},
		"killed early":            {time.Second, backend.Killed, false, true},
		"silent":                  {time.Minute, 0, true, true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				defer time.Sleep(time.Hour) // lets the clock and the container end
				script, err := New(Job{Timeout: timeout})
				if err != nil {
					t.Fatal(err)
				}
				reader, writer := io.Pipe()
				go func() {
					defer writer.Close()
					fmt.Fprintln(writer, script.marker)
					time.Sleep(test.reportsAfter)
					fmt.Fprintf(writer, "%s%d\n", script.marker, test.code)
				}()
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				outcome, err := script.Drive(ctx, scriptedContainer{reader}, nil, awake.Start(ctx))
				if err != nil || outcome.TimedOut != test.timedOut || outcome.Doubtful() != test.doubtful {
					t.Errorf("got %+v, %v", outcome, err)
				}
			})
		})
	}
}

//go:build unix

package child

import (
	"syscall"
	"time"
)

// CPUTime is what this process has used, which a busy machine does not stretch.
func CPUTime() time.Duration {
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) != nil {
		return 0
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

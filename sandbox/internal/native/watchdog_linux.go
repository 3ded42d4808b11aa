package native

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const watchInterval = 25 * time.Millisecond

// watchdog stands in for a cgroup. It measures a container from outside and, as the kernel
// would, kills the largest process when together they use too much memory.
type watchdog struct {
	outOfMemory atomic.Bool

	// first is process 1, whose death ends the whole container.
	first *os.Process
	// proc is the container's own /proc, which lists its processes and no others.
	proc *os.File
	plan plan
}

// start watches until done is closed.
func (w *watchdog) start(first *os.Process, p plan, done <-chan struct{}) error {
	proc, err := os.Open(fmt.Sprintf("/proc/%d/root/proc", first.Pid))
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, unix.ESRCH) {
		return nil // the command has ended already
	}
	if err != nil {
		select {
		case <-done: // a process that is ending refuses access
			return nil
		case <-time.After(2 * time.Second):
			return fmt.Errorf("watching its memory: %w", err)
		}
	}
	w.first, w.proc, w.plan = first, proc, p
	go func() {
		defer proc.Close()
		ticks := time.Tick(watchInterval)
		for {
			select {
			case <-done:
				return
			case <-ticks:
				w.check()
			}
		}
	}()
	return nil
}

func (w *watchdog) check() {
	pids := w.pids()
	var resident, threads int64
	for _, pid := range pids {
		status := w.read(pid + "/status")
		resident += residentBytes(status) + tableValue(status, "VmSwap:")<<10
		threads += tableValue(status, "Threads:")
	}
	if !w.plan.ProcessRlimit && threads > int64(w.plan.Limits.Processes) {
		_ = w.first.Kill()
	}
	if resident > w.plan.Limits.MemoryBytes() {
		w.enforceMemory(pids)
	}
}

// enforceMemory measures again in the slower way that counts a page shared after a fork only once.
func (w *watchdog) enforceMemory(pids []string) {
	var total, most int64
	var largest string
	for _, pid := range pids {
		used := w.proportionalBytes(pid)
		total += used
		if used > most {
			most, largest = used, pid
		}
	}
	if total <= w.plan.Limits.MemoryBytes() {
		return
	}
	w.outOfMemory.Store(true)
	// Killing one process a round cannot keep up with many that grow at once.
	if total-most > w.plan.Limits.MemoryBytes() || w.kill(largest) != nil {
		_ = w.first.Kill()
	}
}

func (w *watchdog) proportionalBytes(pid string) int64 {
	rollup := w.read(pid + "/smaps_rollup")
	if used := tableValue(rollup, "Pss_Anon:") + tableValue(rollup, "Pss_Shmem:") + tableValue(rollup, "SwapPss:"); used > 0 {
		return used << 10
	}
	return residentBytes(w.read(pid + "/status")) // older kernels have no smaps_rollup
}

// residentBytes reads a process's status file. It leaves out mapped files, which the kernel can drop.
func residentBytes(status string) int64 {
	return (tableValue(status, "RssAnon:") + tableValue(status, "RssShmem:")) << 10
}

func (w *watchdog) pids() []string {
	if _, err := w.proc.Seek(0, io.SeekStart); err != nil {
		return nil
	}
	names, _ := w.proc.Readdirnames(0)
	return slices.DeleteFunc(names, func(name string) bool { return name[0] < '0' || name[0] > '9' })
}

// read gives "" for a process that has just ended.
func (w *watchdog) read(name string) string {
	fd, err := unix.Openat(int(w.proc.Fd()), name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	var buffer [8192]byte
	n, _ := unix.Read(fd, buffer[:])
	return string(buffer[:max(n, 0)])
}

// kill signals a process through its folder, since its pid means nothing outside the container.
func (w *watchdog) kill(pid string) error {
	fd, err := unix.Openat(int(w.proc.Fd()), pid, unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err == nil {
		defer unix.Close(fd)
		err = unix.PidfdSendSignal(fd, unix.SIGKILL, nil, 0)
	}
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ESRCH) {
		return nil
	}
	return err
}

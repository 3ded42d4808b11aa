package native

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"killpoint/sandbox/internal/backend"
	"killpoint/sandbox/internal/owner"
)

const (
	cgroupRoot   = "/sys/fs/cgroup"
	cgroupPrefix = "killpoint-"
	// unified stands for cgroup v2, where one folder has every controller.
	unified = "unified"
)

// cgroupParents holds, by controller, the folders in which this user can make cgroups.
// It is empty unless both memory and processes can be limited.
type cgroupParents map[string]string

func findCgroupParents() cgroupParents {
	parents := cgroupParents{}
	for line := range strings.Lines(readKernelFile("/proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) != 3 {
			continue
		}
		if fields[1] == "" {
			if dir := unifiedParent(filepath.Join(cgroupRoot, fields[2])); dir != "" {
				return cgroupParents{unified: dir}
			}
		}
		for controller := range strings.SplitSeq(fields[1], ",") {
			dir := filepath.Join(cgroupRoot, controller, fields[2])
			// A cpu cgroup needs no limit: it gives each container one share, however many processes spin in it.
			if slices.Contains([]string{"memory", "pids", "cpu"}, controller) && writable(dir) {
				parents[controller] = dir
			}
		}
	}
	if parents["memory"] == "" || parents["pids"] == "" {
		return nil
	}
	return parents
}

// unifiedParent finds where to make cgroups under cgroup v2. It also tries the parent of the harness's own,
// since only the root cgroup can both hold processes and hand controllers to its children.
func unifiedParent(own string) string {
	for _, dir := range []string{own, filepath.Dir(own)} {
		offered := strings.Fields(readKernelFile(filepath.Join(dir, "cgroup.subtree_control")))
		if slices.Contains(offered, "memory") && slices.Contains(offered, "pids") && writable(dir) {
			return dir
		}
	}
	return ""
}

func writable(dir string) bool { return unix.Access(dir, unix.W_OK) == nil }

// sweep removes the cgroups of dead harnesses, which emptied when those died.
func (parents cgroupParents) sweep() {
	for _, parent := range parents {
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			name, ours := strings.CutPrefix(entry.Name(), cgroupPrefix)
			harness, _, _ := strings.Cut(name, "-")
			if ours && owner.Check(harness) == owner.Dead {
				_ = os.Remove(filepath.Join(parent, entry.Name())) // another harness may be sweeping too
			}
		}
	}
}

// cgroup holds one container's folders by controller. It has none where there are no parents.
type cgroup map[string]string

var cgroupCount atomic.Int64

// create makes a container's cgroup. Even after an error, the caller must remove what it returns.
func (parents cgroupParents) create(limits backend.Limits) (cgroup, error) {
	group := cgroup{}
	name := fmt.Sprintf("%s%s-%d", cgroupPrefix, owner.Self(), cgroupCount.Add(1))
	for controller, parent := range parents {
		dir := filepath.Join(parent, name)
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return group, err
		}
		group[controller] = dir
		if err := limit(controller, dir, limits); err != nil {
			return group, err
		}
	}
	return group, nil
}

func limit(controller, dir string, limits backend.Limits) error {
	set := func(file string, value int64) error {
		return os.WriteFile(filepath.Join(dir, file), []byte(strconv.FormatInt(value, 10)), 0)
	}
	// The settings for swap exist only where the kernel accounts for it.
	switch controller {
	case unified:
		_ = set("memory.swap.max", 0)
		return errors.Join(set("memory.max", limits.MemoryBytes()), set("pids.max", int64(limits.Processes)))
	case "memory":
		err := set("memory.limit_in_bytes", limits.MemoryBytes())
		_ = set("memory.memsw.limit_in_bytes", limits.MemoryBytes())
		_ = set("memory.swappiness", 0)
		// A parent cgroup may have turned the out-of-memory killer off. The container would then freeze at its limit.
		if strings.Contains(readKernelFile(filepath.Join(dir, "memory.oom_control")), "oom_kill_disable 1") {
			err = errors.Join(err, set("memory.oom_control", 0))
		}
		return err
	case "pids":
		return set("pids.max", int64(limits.Processes))
	}
	return nil
}

// openJoinFiles opens the files to which a process writes "0" to join the cgroup.
func (group cgroup) openJoinFiles() ([]*os.File, error) {
	var files []*os.File
	for controller, dir := range group {
		name := "tasks" // moves only the writing thread, which avoids a kernel lock that takes milliseconds
		if controller == unified {
			name = "cgroup.procs"
		}
		file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY, 0)
		if err != nil {
			return files, err
		}
		files = append(files, file)
	}
	return files, nil
}

func (group cgroup) outOfMemory() bool {
	for controller, file := range map[string]string{unified: "memory.events", "memory": "memory.oom_control"} {
		if dir, exists := group[controller]; exists {
			return tableValue(readKernelFile(filepath.Join(dir, file)), "oom_kill ") > 0
		}
	}
	return false
}

func (group cgroup) remove() error {
	var failures []error
	for _, dir := range group {
		err := unix.Rmdir(dir)
		// The kernel may need a moment to let go of the last process.
		for tries := 0; errors.Is(err, unix.EBUSY) && tries < 400; tries++ {
			time.Sleep(5 * time.Millisecond)
			err = unix.Rmdir(dir)
		}
		if err != nil && !errors.Is(err, unix.ENOENT) {
			failures = append(failures, fmt.Errorf("removing the cgroup %s: %w", dir, err))
		}
	}
	return errors.Join(failures...)
}

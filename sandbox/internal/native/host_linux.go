package native

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"killpoint/sandbox/internal/backend"
)

// identity is how a container's user maps to the host's.
type identity struct {
	users, groups []syscall.SysProcIDMap
	// switchUser is true if the setup runs as root and then becomes the host's "nobody".
	switchUser bool
	// obeysRlimit is false where the container may be the host's root, whom RLIMIT_NPROC exempts.
	obeysRlimit bool
}

func chooseIdentity() identity {
	users, userMapped := ownIDs("/proc/self/uid_map")
	groups, groupMapped := ownIDs("/proc/self/gid_map")
	if os.Geteuid() == 0 && userMapped && groupMapped {
		return identity{users: users, groups: groups, switchUser: true, obeysRlimit: true}
	}
	return identity{
		users:       []syscall.SysProcIDMap{{ContainerID: backend.User, HostID: os.Geteuid(), Size: 1}},
		groups:      []syscall.SysProcIDMap{{ContainerID: backend.User, HostID: os.Getegid(), Size: 1}},
		obeysRlimit: os.Geteuid() != 0,
	}
}

// ownIDs maps every id of the harness's namespace to itself, so that a setup that runs as root can read
// a Node in anybody's home folder. It also reports whether the container's user is among them.
func ownIDs(mapFile string) (ids []syscall.SysProcIDMap, hasUser bool) {
	for line := range strings.Lines(readKernelFile(mapFile)) {
		var first, outside, count int64
		if _, err := fmt.Sscan(line, &first, &outside, &count); err != nil {
			continue
		}
		const largestInt32 = 1<<31 - 1
		ids = append(ids, syscall.SysProcIDMap{ContainerID: int(first), HostID: int(first), Size: int(min(count, largestInt32))})
		hasUser = hasUser || first <= backend.User && backend.User < first+count
	}
	return ids, hasUser
}

// remedy says what to change on a host where no container can be set up.
func remedy() string {
	switch {
	case readKernelFile("/proc/sys/user/max_user_namespaces") == "0":
		return "user namespaces are off: turn them on with `sudo sysctl user.max_user_namespaces=15000`, or use Docker"
	case readKernelFile("/proc/sys/kernel/unprivileged_userns_clone") == "0":
		return "user namespaces are off for ordinary users: turn them on with `sudo sysctl kernel.unprivileged_userns_clone=1`, or use Docker"
	case readKernelFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns") == "1":
		return "AppArmor restricts user namespaces: allow them with `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`, or use Docker"
	}
	return "the native sandbox needs user namespaces and a /proc of its own, which most containers and some security policies forbid: run killpoint on a host that allows them, or use Docker"
}

func kernelAtLeast(major, minor int) bool {
	var name unix.Utsname
	if unix.Uname(&name) != nil {
		return false
	}
	var hasMajor, hasMinor int
	_, _ = fmt.Sscanf(unix.ByteSliceToString(name.Release[:]), "%d.%d", &hasMajor, &hasMinor)
	return hasMajor > major || hasMajor == major && hasMinor >= minor
}

// readKernelFile gives a file of /proc or /sys, or "" for one that this kernel lacks.
func readKernelFile(file string) string {
	value, _ := os.ReadFile(file)
	return strings.TrimSpace(string(value))
}

// tableValue finds the line of a kernel table that starts with label, and gives its value or 0.
func tableValue(table, label string) int64 {
	_, rest, _ := strings.Cut("\n"+table, "\n"+label)
	rest, _, _ = strings.Cut(rest, "\n")
	value, _ := strconv.ParseInt(strings.TrimSpace(strings.TrimSuffix(rest, "kB")), 10, 64)
	return value
}

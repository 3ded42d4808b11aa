package native

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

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

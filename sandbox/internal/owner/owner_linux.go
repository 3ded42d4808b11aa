package owner

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
)

func machine() string {
	host, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return host + string(boot) + namespace
}

// startTime tells a process from a later one with the same pid.
func startTime(pid int) string {
	_, started := status(pid)
	return started
}

func running(pid int, started string) bool {
	if errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
		return false
	}
	state, actual := status(pid)
	if state == "" {
		return true // /proc may hide other users' processes
	}
	return state != "Z" && actual == started
}

func status(pid int) (state, started string) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// The fields are counted from the end of the program's name, which may hold anything.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	const startField = 19
	if len(fields) <= startField {
		return "", "0"
	}
	return fields[0], fields[startField]
}

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Looking more often would take processor time from what is being timed.
const memoryInterval = 100 * time.Millisecond

// watchMemory follows the resident memory of all that this process has started, containers aside.
// The function that it returns stops it and gives the peak.
func watchMemory() (peakMiB func() float64) {
	result := make(chan float64)
	go func() {
		ticks := time.Tick(memoryInterval)
		peak := 0.0
		for {
			select {
			case result <- peak:
				return
			case <-ticks:
				total := 0.0
				for _, pid := range descendantsOf(os.Getpid()) {
					total += residentMiB(pid)
				}
				peak = max(peak, total)
			}
		}
	}()
	return func() float64 { return <-result }
}

// descendantsOf lists a process's descendants outside containers. It leaves out a child that has not yet
// started its own program, which still shows its parent's memory.
func descendantsOf(parent int) []int {
	var found []int
	for _, child := range childrenOf(parent) {
		if !isContainer(child) && readText(procFile(child, "cmdline")) != readText(procFile(parent, "cmdline")) {
			found = append(append(found, child), descendantsOf(child)...)
		}
	}
	return found
}

func childrenOf(parent int) []int {
	var children []int
	lists, _ := filepath.Glob(procFile(parent, "task/*/children"))
	for _, list := range lists {
		for word := range strings.FieldsSeq(readText(list)) {
			child, _ := strconv.Atoi(word)
			children = append(children, child)
		}
	}
	return children
}

// isContainer recognises the first process of a pid namespace, which is how the native sandbox starts one.
func isContainer(pid int) bool {
	return strings.HasSuffix(procField(procFile(pid, "status"), "NSpid"), "\t1")
}

func residentMiB(pid int) float64 {
	return procMiB(procFile(pid, "status"), "VmRSS")
}

func procFile(pid int, name string) string {
	return fmt.Sprintf("/proc/%d/%s", pid, name)
}

func procMiB(file, name string) float64 {
	kib, _ := strconv.ParseFloat(strings.TrimSuffix(procField(file, name), " kB"), 64)
	return kib / 1024
}

// procField returns the value of the first "name: value" line of a file.
func procField(file, name string) string {
	for line := range strings.Lines(readText(file)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

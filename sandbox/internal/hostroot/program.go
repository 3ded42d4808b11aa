package hostroot

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// program is a compiled program of the host.
type program struct {
	file    string
	version string
	// loader is its dynamic loader, or empty for a static program.
	loader string
	// plugins are shared objects that it may load later, whose libraries it then needs.
	plugins []string
	// data is what else it cannot run without.
	data []Entry
}

var (
	bareName   = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.+-]*$`)
	pythonName = regexp.MustCompile(`^python(3(\.\d+)?)?$`)
)

// findProgram takes a name from a packet, which may be a stranger's. So it accepts only
// compiled programs on PATH, since a script may hold a secret, and it runs none but Node and Python.
func findProgram(ctx context.Context, name string) (program, error) {
	if !bareName.MatchString(name) {
		return program{}, fmt.Errorf("program %q is not a bare name such as node or python3", name)
	}
	onPath, err := exec.LookPath(name)
	if err != nil {
		return program{}, fmt.Errorf("%s is not on PATH; install it, or use a Docker engine that can pull the packet's image", name)
	}
	switch {
	case name == "node":
		return findNode(ctx, onPath)
	case pythonName.MatchString(name):
		return findPython(ctx, onPath)
	}
	return readProgram(onPath)
}

func readProgram(name string) (program, error) {
	file, err := filepath.EvalSymlinks(name)
	if err != nil {
		return program{}, err
	}
	binary, err := elf.Open(file)
	if errors.Is(err, os.ErrPermission) {
		return program{}, err
	}
	if err != nil {
		return program{}, fmt.Errorf("%s is a script, and only compiled programs can enter the sandbox; put the real program first on PATH, or use Docker", name)
	}
	defer binary.Close()
	found := program{file: file}
	for _, segment := range binary.Progs {
		if segment.Type == elf.PT_INTERP {
			loader, err := io.ReadAll(segment.Open())
			if err != nil {
				return program{}, fmt.Errorf("reading %s: %w", file, err)
			}
			found.loader = strings.TrimRight(string(loader), "\x00")
		}
	}
	return found, nil
}

// outputOf runs a host program for what it prints, without the variables that would inject code into it.
func outputOf(ctx context.Context, file string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, file, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "NODE_OPTIONS=") || strings.HasPrefix(variable, "LD_PRELOAD=")
	})
	cmd.Stderr = &complaint
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("running %s: %w: %s", file, err, strings.TrimSpace(complaint.String()))
	}
	return strings.TrimSpace(string(output)), err
}

package hostroot

import (
	"bufio"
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

const oldestNode = 20

func findNode(ctx context.Context, onPath string) (program, error) {
	node, err := readProgram(onPath)
	if err != nil || !strings.HasPrefix(filepath.Base(node.file), "node") {
		// A version manager's shim is a script, or a link to the manager itself.
		var file string
		if file, err = outputOf(ctx, onPath, "-p", "process.execPath"); err != nil {
			return program{}, err
		}
		if node, err = readProgram(file); err != nil {
			return program{}, err
		}
	}
	if node.version, err = outputOf(ctx, node.file, "--version"); err != nil {
		return program{}, err
	}
	return node, checkNodeVersion(onPath, node.version)
}

func checkNodeVersion(file, version string) error {
	var major int
	if _, err := fmt.Sscanf(version, "v%d.", &major); err != nil || major < oldestNode {
		return fmt.Errorf("%s is Node %s, and killpoint needs %d or later; put a newer node first on PATH, or use a Docker engine that can pull the packet's image",
			file, version, oldestNode)
	}
	return nil
}

var builtinModule = regexp.MustCompile(`^/usr/(share|lib|lib64)/node[\w@./-]+\.js$`)

// addNodeBuiltins is for Linux distributions that keep some of Node's built-in modules in files
// of their own. The paths are recorded nowhere but among the strings of libnode.
func (l layout) addNodeBuiltins(libnode string) {
	file, err := os.Open(libnode)
	if err != nil {
		return
	}
	defer file.Close()
	reader := bufio.NewReaderSize(file, 1<<20)
	for {
		text, err := reader.ReadSlice(0)
		if len(text) == 0 && err != nil {
			return
		}
		if name := text[:len(text)-1]; text[0] == '/' && builtinModule.Match(name) {
			_ = l.addFile(string(name), string(name)) // Node names the file if it needs one that is missing
		}
	}
}

// describePython sees through shims and virtual environments to the installation itself.
const describePython = `import sys, sysconfig
print(sys.version.split()[0])
print(getattr(sys, "_base_executable", sys.executable))
print(sysconfig.get_path("stdlib"))
print(sysconfig.get_path("platstdlib", vars={"platbase": sys.base_exec_prefix}))`

// notStandardLibrary holds the user's own packages, and large parts that no test needs.
var notStandardLibrary = []string{"site-packages", "dist-packages", "test", "idlelib", "ensurepip", "config-*"}

func findPython(ctx context.Context, onPath string) (program, error) {
	answer, err := outputOf(ctx, onPath, "-I", "-S", "-c", describePython)
	if err != nil {
		return program{}, err
	}
	lines := strings.Split(answer, "\n")
	if len(lines) != 4 {
		return program{}, fmt.Errorf("%s does not answer as Python 3 does: %q", onPath, answer)
	}
	python, err := readProgram(lines[1])
	if err != nil {
		return program{}, err
	}
	python.version = lines[0]
	for _, dir := range lines[2:] {
		if dir, err = filepath.EvalSymlinks(dir); err != nil {
			return program{}, err
		}
		if len(python.data) > 0 && python.data[0].Source == dir {
			continue
		}
		python.data = append(python.data, Entry{Path: relocate(dir), Source: dir, Hidden: children(dir, notStandardLibrary...)})
		extensions := filepath.Join(dir, "lib-dynload")
		for _, name := range children(extensions, "*.so") {
			python.plugins = append(python.plugins, filepath.Join(extensions, name))
		}
	}
	return python, nil
}

// children lists the names in a folder that match a pattern, links aside.
func children(dir string, patterns ...string) []string {
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		for _, pattern := range patterns {
			if matched, _ := filepath.Match(pattern, entry.Name()); matched && entry.Type()&os.ModeSymlink == 0 {
				names = append(names, entry.Name())
			}
		}
	}
	return names
}

package hostroot

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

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

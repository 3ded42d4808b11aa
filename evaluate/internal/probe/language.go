package probe

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"
)

// The patterns for Python take in each __init__.py, and leave out its caches.
//
//go:embed js py/*.py py/bin py/killpoint/*.py py/killpoint/*/*.py py/killpoint/*/*/*.py
var scripts embed.FS

// Language is one that has a supervisor and a shim.
type Language struct {
	// Name is that of what runs it, and Oldest the first version that will do.
	Name, Oldest string
	// Driver is the packet's file that loads the program.
	Driver string

	// command is followed by the source of the bootstrap file.
	command   []string
	bootstrap string
	// sources gives the container's files by path.
	sources func() map[string]string
	// own and shared are what the supervisor is told to start a process of that kind with.
	own, shared []string
	// fileAPI is what the shim models files through.
	fileAPI string
}

const shimInImage = "/work/probe/shim/main.cjs"

// The languages.
var (
	Node = &Language{
		Name: "Node", Oldest: "20", Driver: "driver.mjs",
		command: []string{"node", "--v8-pool-size=1", "-e"}, bootstrap: "bootstrap.cjs", sources: sourcesIn("js"),
		own:     []string{shimInImage, "own"},
		shared:  []string{"--experimental-vm-modules", "--no-warnings", "--min-semi-space-size=8", shimInImage, "shared"},
		fileAPI: "node:fs",
	}
	Python = &Language{
		Name: "Python", Oldest: "3.11", Driver: "driver.py",
		command: []string{"env", "PYTHONHASHSEED=0", "python3", "-Bsu", "-Xutf8", "-c"}, bootstrap: "bootstrap.py", sources: sourcesIn("py"),
		own: []string{"own"}, shared: []string{"shared"},
		fileAPI: "open and os",
	}
)

// Command is what the container must be started with.
func (l *Language) Command() []string {
	return append(l.command[:len(l.command):len(l.command)], l.sources()[l.bootstrap])
}

// AtLeast reports whether a version such as "v20.20.2" or "3.11.7" is as new as one such as "20" or "3.11".
func AtLeast(version, oldest string) bool {
	rank := func(version string) int {
		var major, minor int
		_, _ = fmt.Sscanf(strings.TrimPrefix(version, "v"), "%d.%d", &major, &minor) // a missing part is 0
		return major<<16 | minor
	}
	return rank(version) >= rank(oldest)
}

func sourcesIn(folder string) func() map[string]string {
	return sync.OnceValue(func() map[string]string {
		files := map[string]string{}
		_ = fs.WalkDir(scripts, folder, func(name string, _ fs.DirEntry, _ error) error {
			if text, err := scripts.ReadFile(name); err == nil {
				files[strings.TrimPrefix(name, folder+"/")] = string(text)
			}
			return nil
		})
		return files
	})
}

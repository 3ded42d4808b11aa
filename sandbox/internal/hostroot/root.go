// Package hostroot lists the few host files that make a root file system for some programs:
// the programs themselves, their shared libraries and, for Python, its standard library.
// The native sandbox mounts that list, and Docker imports it when no registry answers.
package hostroot

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"killpoint/sandbox/internal/backend"
)

// SearchPath is the PATH on which every program of a root is found.
const SearchPath = "/usr/bin:/bin"

// shellTools are in every root, since a one-shot job is a shell script that uses them.
var shellTools = []string{"sh", "env", "tar", "head", "rm", "mkdir"}

// Entry is one path of the root. Exactly one of Source, Link and Text is set.
type Entry struct {
	Path string
	// Source is a host file or folder, with no symbolic link in its path.
	Source string `json:",omitempty"`
	// Hidden names the children of a Source folder that are left out.
	Hidden []string `json:",omitempty"`
	Link   string   `json:",omitempty"`
	Text   string   `json:",omitempty"`
}

// Root is a root file system.
type Root struct {
	// Name lists the programs, with their versions where known.
	Name string
	// Entries is sorted by path.
	Entries []Entry
	// Musl is true if the first program uses musl rather than glibc.
	Musl bool
}

// Find locates programs, given as bare names, on the host's PATH.
func Find(ctx context.Context, names []string) (*Root, error) {
	entries := layout{}
	root := &Root{}
	var titles []string
	for i, name := range slices.Concat(names, shellTools) {
		found, err := findProgram(ctx, name)
		if err != nil {
			return nil, err
		}
		if err := entries.addProgram(ctx, name, found); err != nil {
			return nil, fmt.Errorf("finding the libraries of %s: %w", found.file, err)
		}
		if i < len(names) {
			titles = append(titles, strings.TrimSpace(name+" "+found.version))
		}
		if i == 0 {
			root.Musl = strings.Contains(found.loader, "musl")
		}
	}
	entries.addSettings()
	root.Name = "host " + strings.Join(titles, ", ")
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		root.Entries = append(root.Entries, entries[name])
	}
	return root, nil
}

// layout holds entries by path. The first to claim a path keeps it.
type layout map[string]Entry

func (l layout) add(entry Entry) {
	if _, taken := l[entry.Path]; !taken {
		l[entry.Path] = entry
	}
}

func (l layout) addProgram(ctx context.Context, name string, found program) error {
	l.add(Entry{Path: relocate(found.file), Source: found.file})
	for dir := range strings.SplitSeq(SearchPath, ":") {
		l.add(Entry{Path: path.Join(dir, name), Link: relocate(found.file)})
	}
	for _, entry := range found.data {
		l.add(entry)
	}
	if found.loader == "" {
		return nil
	}
	return l.addLibraries(ctx, found)
}

func (l layout) addSettings() {
	for name, text := range map[string]string{
		"/etc/passwd":        fmt.Sprintf("nobody:x:%d:%[1]d:nobody:%s:/bin/sh\n", backend.User, backend.TempDir),
		"/etc/group":         fmt.Sprintf("nogroup:x:%d:\n", backend.User),
		"/etc/hosts":         "127.0.0.1 localhost " + backend.Hostname + "\n",
		"/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
	} {
		l.add(Entry{Path: name, Text: text})
	}
}

// relocate gives a host file's path inside the root. What is installed in a home or scratch
// folder moves under /opt/host whole, so that it still finds its parts by relative paths.
func relocate(hostPath string) string {
	top, _, _ := strings.Cut(strings.TrimPrefix(hostPath, "/"), "/")
	switch top {
	case "usr", "bin", "sbin", "lib", "lib32", "lib64", "opt", "nix", "gnu", "snap":
		return hostPath
	}
	return path.Join("/opt/host", hostPath)
}

package packets

import (
	"embed"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const builtinPrefix = "builtin:"

//go:embed all:builtin all:template all:template-python
var embedded embed.FS

// Builtin returns the ids of the built-in packets, sorted.
func Builtin() []string {
	entries, _ := embedded.ReadDir("builtin") // cannot fail: the folder is compiled in
	var ids []string
	for _, entry := range entries {
		if entry.IsDir() {
			ids = append(ids, entry.Name())
		}
	}
	return ids
}

// Default returns the ids of the packets that a run takes when it names none.
// The list is fixed, so that an upgrade never changes what a nightly run asks or needs.
func Default() []string {
	return []string{"ack-before-write", "circuit-breaker", "duplicate-email", "invoice-export", "sent-unconfirmed"}
}

// All returns a name for each built-in packet, which Load cannot take for a folder.
func All() []string {
	sources := Builtin()
	for i, id := range sources {
		sources[i] = builtinSource(id)
	}
	return sources
}

func builtinSource(id string) string {
	if slices.Contains(Default(), id) {
		return id
	}
	return builtinPrefix + id
}

// builtinID gives way to a user's packet of the same name, which may be older than the built-in one.
func builtinID(source string) (id string, ok bool) {
	id = strings.TrimPrefix(source, builtinPrefix)
	if !slices.Contains(Builtin(), id) {
		return "", false
	}
	_, err := os.Lstat(filepath.Join(id, manifestFile))
	return id, err != nil || source != id || slices.Contains(Default(), id)
}

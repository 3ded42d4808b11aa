package probe

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Folder is a snapshot of the program's data folder, parents first. It is never changed in place.
type Folder []Entry

// Entry is a file, a folder or a link.
type Entry struct {
	Path       string `json:"path"`
	Kind       string `json:"kind"`
	Mode       int    `json:"mode"`
	ModifiedAt int64  `json:"modifiedAt"`
	Content    []byte `json:"content,omitempty"`
}

// File returns the content of a regular file. Links are not followed.
func (f Folder) File(name string) ([]byte, bool) {
	for _, entry := range f {
		if entry.Path == name && entry.Kind == "file" {
			return entry.Content, true
		}
	}
	return nil, false
}

// With returns a copy that holds the file, or the folder if name ends in a slash, and its parents.
func (f Folder) With(name string, content []byte, now int64) Folder {
	entry := Entry{Path: path.Clean(name), Kind: "file", Mode: 0o644, ModifiedAt: now, Content: content}
	if strings.HasSuffix(name, "/") {
		entry.Kind, entry.Mode, entry.Content = "folder", 0o755, nil
	}
	if parent := path.Dir(entry.Path); parent != "." {
		f = f.With(parent+"/", nil, now)
	}
	f = slices.DeleteFunc(slices.Clone(f), func(other Entry) bool { return other.Path == entry.Path })
	f = append(f, entry)
	slices.SortFunc(f, func(a, b Entry) int {
		return slices.Compare(strings.Split(a.Path, "/"), strings.Split(b.Path, "/"))
	})
	return f
}

// Digest is the same for folders that differ only in their times.
func (f Folder) Digest() [sha256.Size]byte {
	hash := sha256.New()
	for _, entry := range f {
		fmt.Fprintf(hash, "%q %s %d %d\n", entry.Path, entry.Kind, entry.Mode, len(entry.Content))
		hash.Write(entry.Content)
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

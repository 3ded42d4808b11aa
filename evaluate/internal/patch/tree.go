package patch

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
)

// tree is the files that a reply was written against.
type tree interface {
	read(name string) (content []byte, exists bool)
	// names lists the files that a reply might mean without naming them exactly.
	names() []string
	// checkTarget says why a clean path cannot be changed, if it cannot.
	checkTarget(name string) error
}

type memoryTree map[string][]byte

func (t memoryTree) read(name string) ([]byte, bool) {
	content, ok := t[name]
	return content, ok
}

func (t memoryTree) names() []string { return slices.Sorted(maps.Keys(t)) }

func (memoryTree) checkTarget(string) error { return nil }

// Bounds on what is read from a folder. Files that the reply does not touch may be of any size.
const (
	maxFileOnDisk = 64 << 20
	maxListed     = 20_000
)

var unlistedFolders = wordSet(".git .hg .svn node_modules .venv venv __pycache__ .killpoint")

// folderTree reads a folder's files as a reply comes to need them.
type folderTree struct {
	root   *os.Root
	files  map[string][]byte
	listed []string
	// problems says why a path that exists cannot be edited.
	problems map[string]error
}

func (t *folderTree) read(name string) ([]byte, bool) {
	if content, ok := t.files[name]; ok {
		return content, true
	}
	if whyUnsafe(name) != "" || t.problems[name] != nil {
		return nil, false
	}
	info, err := t.root.Lstat(name)
	switch {
	case err != nil || !info.Mode().IsRegular():
		return nil, false
	case info.Size() > maxFileOnDisk:
		t.problems[name] = refuse(TooLarge, "%q has %d bytes; a file to be changed may have 64 MiB", name, info.Size())
		return nil, false
	}
	content, err := t.root.ReadFile(name)
	if err != nil {
		t.problems[name] = err
		return nil, false
	}
	t.files[name] = content
	return content, true
}

func (t *folderTree) names() []string {
	if t.listed != nil {
		return t.listed
	}
	t.listed = []string{}
	// A folder that cannot be listed only hides files from guesses, so errors are passed over.
	_ = fs.WalkDir(t.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir() && unlistedFolders()[entry.Name()]:
			return fs.SkipDir
		case len(t.listed) == maxListed:
			return fs.SkipAll
		case entry.Type().IsRegular():
			t.listed = append(t.listed, name)
		}
		return nil
	})
	return t.listed
}

// checkTarget refuses a path that leads through a link, or to anything but a plain file.
func (t *folderTree) checkTarget(name string) error {
	if err := t.problems[name]; err != nil {
		return err
	}
	for at := name; at != "."; at = path.Dir(at) {
		info, err := t.root.Lstat(at)
		switch {
		case err != nil:
		case info.Mode()&fs.ModeSymlink != 0:
			return refuse(UnsafePath, "%q is a symbolic link, which is never followed", at)
		case !info.Mode().IsRegular() && !info.IsDir():
			return refuse(UnsafePath, "%q is not a plain file", at)
		}
	}
	return nil
}

package packets

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"killpoint/internal/litter"
)

const (
	maxFileBytes   = 4 << 20
	maxFolderBytes = 32 << 20
	maxFiles       = 5000
)

func readEmbedded(dir string) (map[string][]byte, error) {
	folder, err := fs.Sub(embedded, dir)
	if err != nil {
		return nil, err
	}
	return readFolder(folder, dir)
}

// readFolder returns every file of a packet by slash path. Errors name them under dir.
func readFolder(folder fs.FS, dir string) (map[string][]byte, error) {
	files := map[string][]byte{}
	total := 0
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", dir, err)
		case litter.InPacket(entry.Name()) && name != ".":
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		case strings.ContainsFunc(name, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }):
			return fmt.Errorf("%s: the name %q has a backslash or a control character; rename it", dir, name)
		case entry.IsDir():
			return nil
		}
		if files[name], err = readFile(folder, name, entry); err != nil {
			return fmt.Errorf("%s: %w", filepath.Join(dir, name), err)
		}
		if total += len(files[name]); total > maxFolderBytes || len(files) > maxFiles {
			return fmt.Errorf("%s: a packet holds at most %d files and %d MiB; move out what grading does not need", dir, maxFiles, maxFolderBytes>>20)
		}
		return nil
	})
	return files, err
}

func readFile(folder fs.FS, name string, entry fs.DirEntry) ([]byte, error) {
	info, err := fs.Stat(folder, name)
	switch {
	case err != nil && entry.Type() == fs.ModeSymlink:
		return nil, errors.New("the link is broken, absolute, or leads outside the packet's folder; copy the file in instead")
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("a link to a folder is not followed; copy the folder in instead")
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file; remove it")
	case entry.Type() == fs.ModeSymlink && revealsHidden(folder, name):
		return nil, errors.New("the link would show candidates a file from outside repo/; if they should see it, copy it in")
	case info.Size() > maxFileBytes:
		return nil, fmt.Errorf("larger than the %d MiB that a packet's file may be", maxFileBytes>>20)
	}
	return fs.ReadFile(folder, name)
}

// revealsHidden reports whether a link leads from what candidates see to what they do not.
func revealsHidden(folder fs.FS, link string) bool {
	target, err := fs.ReadLink(folder, link)
	return isSent(link) && (err != nil || !isSent(path.Join(path.Dir(link), filepath.ToSlash(target))))
}

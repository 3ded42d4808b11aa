// Package workspace makes the copy of a packet's files that an agent works in, and finds what the
// agent changed there. It compares bytes and never runs git, whose settings the agent could have changed.
package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"killpoint/internal/litter"
	"killpoint/packets"
)

// Reading stops at these bounds, which are well over the limits on a patch, so grading refuses what reaches them.
const (
	maxChanges = 1000
	maxBytes   = 8 << 20
)

// Write puts files, by slash path, into a folder.
func Write(folder string, files map[string][]byte) error {
	for name, content := range files {
		local, err := filepath.Localize(name)
		if err != nil {
			return fmt.Errorf("%q: %w", name, err)
		}
		target := filepath.Join(folder, local)
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(target, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// Remove deletes a folder, even where a build has left parts of it read-only.
func Remove(folder string) error {
	if os.RemoveAll(folder) == nil {
		return nil
	}
	_ = filepath.WalkDir(folder, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(folder)
}

// Comparison gathers the changes to a packet's files.
type Comparison struct {
	base    map[string][]byte
	litter  litter.Filter
	seen    map[string]bool
	changes []packets.Change
	size    int
	// Skipped lists what no patch can hold: links, pipes, and files that cannot be read.
	Skipped []string
}

// Compare starts a comparison with the files that the agent was given.
func Compare(base map[string][]byte) *Comparison {
	return &Comparison{base: base, litter: litter.For(base), seen: map[string]bool{}}
}

// AddFiles compares files that were collected from a container.
func (c *Comparison) AddFiles(files map[string][]byte) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if c.wants(name) {
			c.add(name, files[name])
		}
	}
}

// AddFolder compares the regular files of a folder. It follows no link.
func (c *Comparison) AddFolder(folder *os.Root) {
	_ = fs.WalkDir(folder.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		wanted := c.wants(name)
		switch {
		case err != nil:
			c.Skipped = append(c.Skipped, name)
		case entry.IsDir() && !wanted:
			return fs.SkipDir
		case wanted && !entry.IsDir():
			if c.addFile(folder, name, entry) != nil {
				c.Skipped = append(c.Skipped, name)
			}
		}
		return nil
	})
}

func (c *Comparison) addFile(folder *os.Root, name string, entry fs.DirEntry) error {
	if !entry.Type().IsRegular() {
		return errors.ErrUnsupported
	}
	file, err := folder.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, int64(len(c.base[name])+maxBytes)))
	if err != nil {
		return err
	}
	c.add(name, content)
	return nil
}

func (c *Comparison) wants(name string) bool {
	hasRoom := len(c.changes) < maxChanges && c.size < maxBytes
	return c.litter.Supplied(name) || hasRoom && !c.litter.Ignores(name)
}

func (c *Comparison) add(name string, content []byte) {
	c.seen[name] = true
	original, existed := c.base[name]
	if existed && bytes.Equal(original, content) {
		return
	}
	if !existed && isProgram(content) {
		return
	}
	c.changes = append(c.changes, packets.Change{Path: name, Content: content})
	c.size += len(content)
}

// isProgram recognises a compiler's output or a core dump: ELF, Mach-O and PE.
func isProgram(content []byte) bool {
	return slices.ContainsFunc([]string{"\x7fELF", "\xcf\xfa\xed\xfe", "MZ\x90\x00"}, func(magic string) bool {
		return bytes.HasPrefix(content, []byte(magic))
	})
}

// Changes lists the changes by path, deletions included. It is nil when there are none.
func (c *Comparison) Changes() []packets.Change {
	changes := slices.Clone(c.changes)
	for name := range c.base {
		if !c.seen[name] {
			changes = append(changes, packets.Change{Path: name, Deleted: true})
		}
	}
	slices.SortFunc(changes, func(a, b packets.Change) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

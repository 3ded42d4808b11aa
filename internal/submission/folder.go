package submission

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"killpoint/packets"
)

// maxChanges ends the walk of a folder that is far beyond what the grader accepts.
const maxChanges = 1000

// litter names what tools leave in a working folder. It counts only if the packet supplies it.
var litter = []string{
	".git", ".hg", ".svn", ".killpoint", ".idea", ".vscode", ".aider*", ".claude", ".codex", ".opencode",
	".DS_Store", "._*", "__MACOSX", "Thumbs.db", "desktop.ini", "*~", "*.swp", "*.orig", "*.rej", "*.log",
	"node_modules", "package-lock.json", "yarn.lock", "pnpm-lock.yaml", "*.tsbuildinfo", "coverage", ".nyc_output",
	"dist", ".cache", "__pycache__", "*.pyc", ".pytest_cache", ".venv", ".env", ".env.local",
	".gitignore", "*.bak", "*.tmp",
}

// readFolder returns the files that differ from the packet's. A file that the folder lacks stays as supplied.
func readFolder(p *packets.Packet, folder string) ([]packets.Change, error) {
	root, err := os.OpenRoot(repoIn(p, folder))
	if err != nil {
		return nil, err
	}
	defer root.Close()

	changes := []packets.Change{}
	room, known := maxKept, false
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name != "." && isLitter(p, name) && entry.IsDir():
			return fs.SkipDir
		case err != nil:
			return err
		case entry.IsDir() || isLitter(p, name):
			return nil
		case !entry.Type().IsRegular():
			return fmt.Errorf("%s is a link or a special file, which is never read; replace it with a plain file or remove it", name)
		}
		content, err := readUpTo(root, name, room)
		if err != nil {
			return err
		}
		content = asInRepo(p, name, content)
		original, supplied := p.Repo[name]
		known = known || supplied || p.CanEdit(name)
		if !supplied || !bytes.Equal(content, original) {
			changes = append(changes, packets.Change{Path: name, Content: content})
			room -= len(content)
		}
		if room <= 0 || len(changes) > maxChanges {
			known = true
			return fs.SkipAll
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("in the folder %s: %w", folder, err)
	}
	if !known {
		return nil, fmt.Errorf("the folder %s has no file that belongs to %s, such as %s\n"+
			"hint: a folder is one submission, laid over the packet's repo; to grade each file in it, pass %s",
			folder, p.ID, p.Main, filepath.Join(folder, "*"))
	}
	return changes, nil
}

// repoIn looks into a folder that `packet export --candidate` wrote, which has the work under repo/.
func repoIn(p *packets.Packet, folder string) string {
	inner := filepath.Join(folder, "repo")
	_, outerErr := os.Stat(filepath.Join(folder, p.Main))
	_, innerErr := os.Stat(filepath.Join(inner, p.Main))
	if outerErr != nil && innerErr == nil {
		return inner
	}
	return folder
}

func isLitter(p *packets.Packet, name string) bool {
	matches := slices.ContainsFunc(litter, func(pattern string) bool {
		matched, _ := path.Match(pattern, path.Base(name))
		return matched
	})
	if !matches {
		return false
	}
	for supplied := range p.Repo {
		if supplied == name || strings.HasPrefix(supplied, name+"/") {
			return false
		}
	}
	return true
}

func readUpTo(root *os.Root, name string, limit int) ([]byte, error) {
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(limit)))
}

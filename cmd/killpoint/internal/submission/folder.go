package submission

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"killpoint/internal/litter"
	"killpoint/packets"
)

// maxChanges ends the walk of a huge folder early. The grader refuses far fewer changes as too many.
const maxChanges = 1000

// readFolder returns the files that differ from the packet's. A file that the folder lacks stays as supplied.
func readFolder(p *packets.Packet, folder string) ([]packets.Change, error) {
	root, err := os.OpenRoot(repoIn(p, folder))
	if err != nil {
		return nil, err
	}
	defer root.Close()

	changes := []packets.Change{}
	filter := litter.For(p.Repo)
	room, belongs := maxKept, false
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case filter.Ignores(name) && entry.IsDir():
			return fs.SkipDir
		case err != nil:
			return err
		case entry.IsDir() || filter.Ignores(name):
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
		belongs = belongs || supplied || p.CanEdit(name)
		if !supplied || !bytes.Equal(content, original) {
			changes = append(changes, packets.Change{Path: name, Content: content})
			room -= len(content)
		}
		if room <= 0 || len(changes) > maxChanges {
			belongs = true // it is the grader that refuses a folder this large
			return fs.SkipAll
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("in the folder %s: %w", folder, err)
	}
	if !belongs {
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

func readUpTo(root *os.Root, name string, limit int) ([]byte, error) {
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(limit)))
}

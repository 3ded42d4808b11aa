package workspace

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// gitConfig lets an agent commit whatever the user's own settings are, and keeps line ends as they are.
const gitConfig = `[core]
	repositoryformatversion = 0
	bare = false
	autocrlf = false
[user]
	name = candidate
	email = candidate@example.invalid
[commit]
	gpgsign = false
`

type objectID [sha1.Size]byte

// repository holds a work tree and its .git folder, by slash path.
type repository map[string][]byte

// WithGit returns the files with a .git folder that has them in one commit. It is written here, not
// by git, so that it is the same everywhere and neither the host nor an image needs git.
func WithGit(files map[string][]byte) map[string][]byte {
	repo := repository{}
	maps.Copy(repo, files)
	paths := slices.Sorted(maps.Keys(files))
	blobs := map[string]objectID{}
	for _, path := range paths {
		blobs[path] = repo.store("blob", files[path])
	}
	const author = "killpoint <killpoint@example.invalid> 1700000000 +0000"
	commit := fmt.Appendf(nil, "tree %x\nauthor %s\ncommitter %s\n\nAdd the starter\n", repo.storeTree("", paths, blobs), author, author)
	repo[".git/refs/heads/main"] = fmt.Appendf(nil, "%x\n", repo.store("commit", commit))
	repo[".git/HEAD"] = []byte("ref: refs/heads/main\n")
	repo[".git/config"] = []byte(gitConfig)
	repo[".git/info/exclude"] = []byte("node_modules/\n")
	repo[".git/index"] = index(paths, files, blobs)
	return repo
}

func (r repository) store(kind string, content []byte) objectID {
	object := append(fmt.Appendf(nil, "%s %d\x00", kind, len(content)), content...)
	id := sha1.Sum(object)
	var packed bytes.Buffer
	writer := zlib.NewWriter(&packed)
	// Writes to a bytes.Buffer cannot fail.
	_, _ = writer.Write(object)
	_ = writer.Close()
	r[fmt.Sprintf(".git/objects/%x/%x", id[:1], id[1:])] = packed.Bytes()
	return id
}

// storeTree takes the sorted paths under a folder. Whole paths sort in just the order that git wants.
func (r repository) storeTree(folder string, paths []string, blobs map[string]objectID) objectID {
	var tree []byte
	for len(paths) > 0 {
		name, _, isFolder := strings.Cut(strings.TrimPrefix(paths[0], folder), "/")
		mode, id, count := "100644", blobs[paths[0]], 1
		if isFolder {
			inner := folder + name + "/"
			for count < len(paths) && strings.HasPrefix(paths[count], inner) {
				count++
			}
			mode, id = "40000", r.storeTree(inner, paths[:count], blobs)
		}
		tree = append(fmt.Appendf(tree, "%s %s\x00", mode, name), id[:]...)
		paths = paths[count:]
	}
	return r.store("tree", tree)
}

// index writes version 2 of git's index. With no file times in it, git compares contents.
func index(paths []string, files map[string][]byte, blobs map[string]objectID) []byte {
	data := binary.BigEndian.AppendUint32([]byte("DIRC\x00\x00\x00\x02"), uint32(len(paths)))
	for _, path := range paths {
		entry := make([]byte, 40)
		binary.BigEndian.PutUint32(entry[24:], 0o100644)
		binary.BigEndian.PutUint32(entry[36:], uint32(len(files[path])))
		id := blobs[path]
		entry = append(entry, id[:]...)
		entry = binary.BigEndian.AppendUint16(entry, uint16(min(len(path), 0xfff)))
		entry = append(entry, path...)
		padding := make([]byte, 8-len(entry)%8)
		data = append(append(data, entry...), padding...)
	}
	sum := sha1.Sum(data)
	return append(data, sum[:]...)
}

package job

import (
	"archive/tar"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
)

const (
	maxFileBytes  = 8 << 20
	maxTotalBytes = 32 << 20
	maxFiles      = 10_000
	maxNameBytes  = 1024
)

// Collected is described by the fields of the same names in sandbox.Result.
type Collected struct {
	Files      map[string][]byte
	Skipped    []string
	Incomplete bool
}

// unpackCollected reads an archive that hostile code may have written. It touches no disk.
func unpackCollected(stream io.Reader, exclude ...string) Collected {
	collected := Collected{Files: map[string][]byte{}}
	source := &endWatcher{Reader: stream}
	archive := tar.NewReader(source)
	total := 0
	for count := 0; count < maxFiles; {
		header, err := archive.Next()
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			collected.Incomplete = !errors.Is(err, io.EOF) || source.ranDry
			return collected
		}
		name := path.Clean(header.Name)
		excluded := slices.ContainsFunc(exclude, func(part string) bool {
			return strings.Contains("/"+name+"/", "/"+part+"/")
		})
		if excluded || header.Typeflag == tar.TypeDir {
			continue
		}
		count++
		original, linked := collected.Files[path.Clean(header.Linkname)]
		var content []byte
		switch {
		case !validPath(name) || name == "." || len(name) > maxNameBytes:
			collected.Skipped = append(collected.Skipped, name[:min(len(name), maxNameBytes)])
			continue
		case header.Typeflag == tar.TypeLink && linked:
			content = original
		case header.Typeflag == tar.TypeReg && header.Size <= maxFileBytes:
			content = make([]byte, header.Size)
			_, err = io.ReadFull(archive, content)
		default:
			collected.Skipped = append(collected.Skipped, name)
			continue
		}
		if total += len(content); err != nil || total > maxTotalBytes {
			break
		}
		collected.Files[name] = content
	}
	collected.Incomplete = true
	return collected
}

// endWatcher notices an archive that was truncated between two files. Package tar takes that for a proper end.
type endWatcher struct {
	io.Reader
	ranDry bool
}

func (w *endWatcher) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	w.ranDry = n == 0 && err != nil
	return n, err
}

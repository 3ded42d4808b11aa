package packets

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"killpoint/internal/litter"
	"killpoint/internal/text"
)

const (
	manifestFile     = "packet.yaml"
	promptFile       = "prompt.md"
	refereeFile      = "referee.js"
	driverFile       = "driver.mjs"
	pythonDriverFile = "driver.py"
	repoDir          = "repo"
	samplesDir       = "samples"
)

// Load reads and checks a built-in packet or a packet's folder. ./NAME is always a folder, and builtin:NAME never.
// A bare name that could be either is the built-in packet only if Default has it.
func Load(idOrFolder string) (*Packet, error) {
	if id, ok := builtinID(idOrFolder); ok {
		files, err := readEmbedded("builtin/" + id)
		if err != nil {
			return nil, err
		}
		return assemble(builtinSource(id), id, files)
	}
	dir, err := findFolder(idOrFolder)
	if err != nil {
		return nil, err
	}
	source, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	// A Root refuses every link that leads out of it.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	files, err := readFolder(root.FS(), dir)
	if err != nil {
		return nil, err
	}
	return assemble(source, dir, files)
}

func findFolder(given string) (string, error) {
	dir := given
	if filepath.Base(given) == manifestFile {
		dir = filepath.Dir(given)
	}
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%q is neither a built-in packet nor a folder; %s", given, text.Hint(given, Builtin()))
	case err != nil:
		return "", err
	case !info.IsDir():
		return "", fmt.Errorf("%q is a file, but a packet is a built-in id or a folder with a %s", given, manifestFile)
	}
	if _, err := os.Lstat(filepath.Join(dir, manifestFile)); errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%q is not a packet: it has no %s; \"killpoint packet new DIR\" starts one", given, manifestFile)
	}
	return dir, nil
}

// assemble makes a packet of a folder's files. Errors name them under dir.
func assemble(source, dir string, files map[string][]byte) (*Packet, error) {
	sampleFiles := under(files, samplesDir)
	maps.DeleteFunc(files, func(path string, _ []byte) bool { return strings.HasPrefix(path, samplesDir+"/") })
	p, err := parseManifest(dir, files)
	if err != nil {
		return nil, err
	}
	if err := p.checkFiles(dir); err != nil {
		return nil, err
	}
	p.Source, p.Digest, p.sampleFiles = source, digest(files, ""), sampleFiles
	if p.Samples, err = p.readSamples(filepath.Join(dir, samplesDir)); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Packet) checkFiles(dir string) error {
	if len(bytes.TrimSpace(p.Files[promptFile])) == 0 {
		return fmt.Errorf("%s: missing or empty; write the task that candidates get in it", filepath.Join(dir, promptFile))
	}
	driver, hint := driverFile, ""
	if p.refereesPython() {
		driver, hint = pythonDriverFile, `; "killpoint packet new --language python DIR" writes one`
	}
	if _, hasDriver := p.Files[driver]; p.HasReferee() && !hasDriver {
		return fmt.Errorf("%s: missing; a packet with a %s needs it to load the candidate's code%s", filepath.Join(dir, driver), refereeFile, hint)
	}
	for _, path := range slices.Sorted(maps.Keys(p.Files)) {
		if isSent(path) && text.IsBinary(p.Files[path]) {
			return fmt.Errorf("%s: not UTF-8 text, so it cannot be sent to a model; convert it, or move it to a test's overlay", filepath.Join(dir, path))
		}
	}
	return nil
}

// isSent reports whether candidates see the file at this path from the packet's folder.
func isSent(path string) bool {
	return path == promptFile || strings.HasPrefix(path, repoDir+"/")
}

// under returns the files inside a folder, by their paths from it.
func under(files map[string][]byte, dir string) map[string][]byte {
	inside := map[string][]byte{}
	for path, content := range files {
		if rest, ok := strings.CutPrefix(path, dir+"/"); ok {
			inside[rest] = content
		}
	}
	return inside
}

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

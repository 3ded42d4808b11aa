package packets

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"killpoint/internal/text"
)

const (
	manifestFile = "packet.yaml"
	promptFile   = "prompt.md"
	refereeFile  = "referee.js"
	driverFile   = "driver.mjs"
	repoDir      = "repo"
	samplesDir   = "samples"
)

//go:embed all:builtin all:template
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

// Load reads and checks a built-in packet or a packet's folder. A built-in id wins over a folder
// of the same name, which can be given as ./NAME.
func Load(idOrFolder string) (*Packet, error) {
	if slices.Contains(Builtin(), idOrFolder) {
		files, err := readEmbedded("builtin/" + idOrFolder)
		if err != nil {
			return nil, err
		}
		return assemble(idOrFolder, idOrFolder, files)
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
	_, hasDriver := p.Files[driverFile]
	if p.HasReferee() && !hasDriver {
		return fmt.Errorf("%s: missing; a packet with a %s needs it to load the candidate's code", filepath.Join(dir, driverFile), refereeFile)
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

package packets

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"killpoint/internal/litter"
)

const typesFile = "killpoint.d.ts"

var templates = map[string]string{"node": "template", "python": "template-python"}

// Export writes the whole packet to a new or empty folder, from which it loads with the same digest.
func (p *Packet) Export(dir string) error {
	if p.Variation != "" {
		return errors.New("a varied packet cannot be exported whole; export the frozen one")
	}
	files := maps.Clone(p.Files)
	for path, content := range p.sampleFiles {
		files[samplesDir+"/"+path] = content
	}
	return writeFolder(dir, files)
}

// ExportForCandidate writes only prompt.md and repo/ to a new or empty folder.
func (p *Packet) ExportForCandidate(dir string) error {
	files := map[string][]byte{promptFile: p.Files[promptFile]}
	for path, content := range p.Repo {
		files[repoDir+"/"+path] = content
	}
	return writeFolder(dir, files)
}

// New writes a small Node packet to a new or empty folder, with an id made from the folder's name.
func New(dir string) (*Packet, error) { return NewInLanguage(dir, "node") }

// NewInLanguage is New for "node" or "python".
func NewInLanguage(dir, language string) (*Packet, error) {
	folder, known := templates[strings.ToLower(language)]
	if !known {
		return nil, fmt.Errorf("there is no template for the language %q; use node or python", language)
	}
	files, err := readEmbedded(folder)
	if err != nil {
		return nil, err
	}
	// A referee is JavaScript in any packet, so all templates share its types.
	if files[typesFile], err = embedded.ReadFile("template/" + typesFile); err != nil {
		return nil, err
	}
	source, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	idLine := regexp.MustCompile(`(?m)^id:.*$`)
	files[manifestFile] = idLine.ReplaceAllLiteral(files[manifestFile], []byte("id: "+idFromName(filepath.Base(source))))
	p, err := assemble(source, dir, files)
	if err != nil {
		return nil, err
	}
	return p, p.Export(dir)
}

func idFromName(name string) string {
	words := regexp.MustCompile(`[a-z0-9_]+`).FindAllString(strings.ToLower(name), -1)
	id := strings.Join(words, "-")
	// YAML would read "null" as no value.
	if !idPattern.MatchString(id) || id == "null" {
		return "my-packet"
	}
	return id
}

func writeFolder(dir string, files map[string][]byte) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write a packet to %q; name a new or empty folder: %w", dir, err)
	}
	for _, entry := range entries {
		if !litter.InPacket(entry.Name()) {
			return fmt.Errorf("%q is not empty, and nothing in it was changed; name a new or empty folder", dir)
		}
	}
	for path, content := range files {
		if err := writeNewFile(filepath.Join(dir, filepath.FromSlash(path)), content); err != nil {
			return fmt.Errorf("the packet in %q is incomplete; remove the folder and try again: %w", dir, err)
		}
	}
	return nil
}

func writeNewFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	// A script is executable, as it is in the container.
	mode := fs.FileMode(0o666)
	if bytes.HasPrefix(content, []byte("#!")) {
		mode = 0o777
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

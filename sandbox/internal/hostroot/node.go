package hostroot

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const oldestNode = 20

func findNode(ctx context.Context, onPath string) (program, error) {
	node, err := readProgram(onPath)
	if err != nil || !strings.HasPrefix(filepath.Base(node.file), "node") {
		// A version manager's shim is a script, or a link to the manager itself.
		var file string
		if file, err = outputOf(ctx, onPath, "-p", "process.execPath"); err != nil {
			return program{}, err
		}
		if node, err = readProgram(file); err != nil {
			return program{}, err
		}
	}
	if node.version, err = outputOf(ctx, node.file, "--version"); err != nil {
		return program{}, err
	}
	return node, checkNodeVersion(onPath, node.version)
}

func checkNodeVersion(file, version string) error {
	var major int
	if _, err := fmt.Sscanf(version, "v%d.", &major); err != nil || major < oldestNode {
		return fmt.Errorf("%s is Node %s, and killpoint needs %d or later; put a newer node first on PATH, or use a Docker engine that can pull the packet's image",
			file, version, oldestNode)
	}
	return nil
}

var builtinModule = regexp.MustCompile(`^/usr/(share|lib|lib64)/node[\w@./-]+\.js$`)

// addNodeBuiltins is for Linux distributions that keep some of Node's built-in modules in files
// of their own. The paths are recorded nowhere but among the strings of libnode.
func (l layout) addNodeBuiltins(libnode string) {
	file, err := os.Open(libnode)
	if err != nil {
		return
	}
	defer file.Close()
	reader := bufio.NewReaderSize(file, 1<<20)
	for {
		text, err := reader.ReadSlice(0)
		if len(text) == 0 && err != nil {
			return
		}
		if name := text[:len(text)-1]; text[0] == '/' && builtinModule.Match(name) {
			_ = l.addFile(string(name), string(name)) // Node names the file if it needs one that is missing
		}
	}
}

// Package architecture holds no code, only the test that keeps data flowing one way.
package architecture

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

// mayImport lists what each folder may import of ours, besides its own packages and the leaves in internal.
var mayImport = map[string][]string{
	"internal": {},
	"packets":  {},
	"sandbox":  {},
	"evaluate": {"packets", "sandbox"},
	"prompts":  {"packets", "sandbox"},
	"results":  {"packets", "evaluate"},
	"cmd":      {"packets", "sandbox", "evaluate", "prompts", "results"},
	"bench":    {"packets", "evaluate", "prompts"},
}

// confinedTo names the one folder that may use a library, so that it can be replaced there.
var confinedTo = map[string]string{
	"github.com/docker/docker":          "sandbox",
	"github.com/sashabaranov/go-openai": "prompts",
	"github.com/urfave/cli":             "cmd",
	"modernc.org/sqlite":                "results",
}

// knowNoContainer lists the packages that search and judge, and containerSide what they must not import.
var (
	knowNoContainer = []string{"evaluate/internal/referee", "evaluate/internal/search"}
	containerSide   = []string{"evaluate/internal/protocol", "evaluate/internal/probe", "sandbox"}
)

func TestImportsFollowTheDataPath(t *testing.T) {
	root := os.DirFS("../..")
	read := 0
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "testdata"}, entry.Name()):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		read++
		for _, spec := range file.Imports {
			if imported := strings.Trim(spec.Path.Value, `"`); !allowed(name, imported) {
				t.Errorf("%s must not import %s; see docs/architecture.md", name, imported)
			}
		}
		return nil
	})
	if err != nil || read == 0 {
		t.Fatalf("read %d files: %v", read, err)
	}
}

func allowed(file, imported string) bool {
	for library, folder := range confinedTo {
		if within(imported, library) {
			return within(file, folder)
		}
	}
	ours, isOurs := strings.CutPrefix(imported, "killpoint/")
	if withinAny(file, knowNoContainer) && withinAny(ours, containerSide) {
		return false
	}
	if within(file, "internal/testsandbox") && ours == "sandbox" {
		return true // only tests use it
	}
	folder, _, _ := strings.Cut(file, "/")
	return !isOurs || within(ours, "internal") || within(ours, folder) || slices.Contains(mayImport[folder], ours)
}

func TestTheRulesRefuseAnImportFromAbove(t *testing.T) {
	for file, imported := range map[string]string{
		"internal/text/text.go":                "killpoint/packets",
		"evaluate/internal/referee/referee.go": "killpoint/evaluate/internal/protocol",
		"packets/load.go":                      "killpoint/evaluate",
		"results/store.go":                     "killpoint/prompts",
		"newcomer/new.go":                      "killpoint/results",
		"evaluate/grader.go":                   "modernc.org/sqlite",
	} {
		if allowed(file, imported) {
			t.Errorf("%s may import %s", file, imported)
		}
	}
}

func within(name, folder string) bool {
	return name == folder || strings.HasPrefix(name, folder+"/")
}

func withinAny(name string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return within(name, folder) })
}

package packets

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
)

// The scripts that every packet shares are not in its digest: graderVersion stands for them.
func TestSharedScriptsArePinnedToTheGraderVersion(t *testing.T) {
	const pinFile = "testdata/grader"
	engine, scripts := os.DirFS("../evaluate/internal"), map[string][]byte{}
	for _, folder := range []string{"probe/js", "referee/js"} {
		err := fs.WalkDir(engine, folder, func(name string, _ fs.DirEntry, err error) error {
			if err == nil && strings.HasSuffix(path.Ext(name), "js") {
				scripts[name], err = fs.ReadFile(engine, name)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	current := fmt.Sprintf("version %d %s\n", graderVersion, digest(scripts, ""))
	if *update {
		if err := os.WriteFile(pinFile, []byte(current), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if pin, _ := os.ReadFile(pinFile); string(pin) != current {
		t.Error("the probe's or the referee's scripts changed. If that can alter a verdict, raise graderVersion.\n" +
			"Then run: go test ./packets -update")
	}
}

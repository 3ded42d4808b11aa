package packets

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// judgingFolders, under evaluate/internal, hold the judging that every packet shares.
var judgingFolders = []string{"probe", "protocol", "referee", "search", "disk", "stores"}

// The judging that every packet shares is not in its digest: graderVersion stands for it.
func TestSharedJudgingIsPinnedToTheGraderVersion(t *testing.T) {
	const pinFile = "testdata/grader"
	sources, err := judgingSources(os.DirFS("../evaluate/internal"))
	if err != nil || len(sources) == 0 {
		t.Fatalf("read %d files: %v", len(sources), err)
	}
	pinned, err := os.ReadFile(pinFile)
	if err != nil {
		t.Fatal(err)
	}
	pin, err := nextPin(string(pinned), graderVersion, digest(sources, ""))
	switch {
	case err != nil:
		t.Error(err)
	case pin == string(pinned):
	case !*update:
		t.Errorf("grader version %d is not pinned; run: go test ./packets -update", graderVersion)
	default:
		if err := os.WriteFile(pinFile, []byte(pin), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func judgingSources(engine fs.FS) (map[string][]byte, error) {
	sources := map[string][]byte{}
	err := fs.WalkDir(engine, ".", func(name string, entry fs.DirEntry, err error) error {
		folder, _, _ := strings.Cut(name, "/")
		switch {
		case err != nil || name == ".":
		case entry.IsDir() && (entry.Name() == "testdata" || !slices.Contains(judgingFolders, folder)):
			return fs.SkipDir
		case entry.IsDir() || name == folder || strings.HasSuffix(name, "_test.go") || strings.Contains(entry.Name(), ".test."):
		case slices.Contains([]string{".go", ".js", ".cjs", ".py"}, path.Ext(name)):
			sources[name], err = fs.ReadFile(engine, name)
		}
		return err
	})
	return sources, err
}

// nextPin returns the pin for today's judging. It refuses a new one unless the version has risen.
func nextPin(pinned string, version int, judging string) (string, error) {
	var pinnedVersion int
	if _, err := fmt.Sscanf(pinned, "version %d", &pinnedVersion); err != nil {
		return "", fmt.Errorf("cannot read the pin %q: %w", pinned, err)
	}
	pin := fmt.Sprintf("version %d %s\n", version, judging)
	if pin != pinned && version <= pinnedVersion {
		return "", errors.New("the shared judging changed, and graderVersion did not rise above the pinned version.\n" +
			"Undo the change, or raise graderVersion and run: go test ./packets -update")
	}
	return pin, nil
}

func TestANewPinNeedsAHigherGraderVersion(t *testing.T) {
	const pinned = "version 2 old\n"
	for name, c := range map[string]struct {
		pinned  string
		version int
		judging string
		want    string
	}{
		"no change":        {pinned, 2, "old", pinned},
		"a higher version": {pinned, 3, "new", "version 3 new\n"},
		"the same version": {pinned, 2, "new", ""},
		"a lower version":  {pinned, 1, "new", ""},
		"an emptied pin":   {"", 2, "new", ""},
	} {
		if got, err := nextPin(c.pinned, c.version, c.judging); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestThePinCoversCodeButNotTests(t *testing.T) {
	want := []string{"disk/disk.go", "probe/js/shim/main.cjs", "referee/js/kit.js"}
	engine := fstest.MapFS{}
	for _, name := range append([]string{"disk/disk_test.go", "search/testdata/a.js", "referee/js/host.d.ts", "patch/patch.go"}, want...) {
		engine[name] = &fstest.MapFile{}
	}
	sources, err := judgingSources(engine)
	if got := slices.Sorted(maps.Keys(sources)); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

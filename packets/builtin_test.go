package packets

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite "+pinsFile+" from the built-in packets")

const pinsFile = "testdata/digests.txt"

func TestBuiltinDigestsArePinned(t *testing.T) {
	data, err := os.ReadFile(pinsFile)
	if err != nil {
		t.Fatal(err)
	}
	pins := map[string][]string{}
	for line := range strings.Lines(string(data)) {
		if fields := strings.Fields(line); len(fields) == 3 {
			pins[fields[0]] = fields[1:]
		}
	}
	var current strings.Builder
	for _, id := range Builtin() {
		p := mustLoad(t, id)
		fmt.Fprintln(&current, id, p.Version, p.Digest)
		pin, pinned := pins[id]
		delete(pins, id)
		switch {
		case *update:
		case !pinned || pin[0] != fmt.Sprint(p.Version):
			t.Errorf("%s version %d is not pinned; run: go test ./packets -update", id, p.Version)
		case pin[1] != p.Digest:
			t.Errorf("%s or graderVersion changed, but the packet is still version %d, and its scores no longer compare.\n"+
				"Undo the change, or raise version in its packet.yaml and run: go test ./packets -update", id, p.Version)
		}
	}
	if *update {
		if err := os.WriteFile(pinsFile, []byte(current.String()), 0o666); err != nil {
			t.Fatal(err)
		}
		return
	}
	for id := range pins {
		t.Errorf("%s is pinned but no longer built in; restore it, or run: go test ./packets -update", id)
	}
}

func TestBuiltinsExportAndVary(t *testing.T) {
	for _, id := range Builtin() {
		p := mustLoad(t, id)
		if p.ID != id {
			t.Errorf("the folder %s holds the packet %s", id, p.ID)
		}
		dir := filepath.Join(t.TempDir(), "out")
		if err := p.Export(dir); err != nil {
			t.Fatal(err)
		}
		if got := mustLoad(t, dir); got.Digest != p.Digest || len(got.Samples) != len(p.Samples) {
			t.Errorf("%s changed on its way through a folder", id)
		}
		if len(p.Vary) > 0 {
			if _, err := p.Varied("7"); err != nil {
				t.Error(err)
			}
		}
	}
}

func mustLoad(t *testing.T, idOrFolder string) *Packet {
	t.Helper()
	p, err := Load(idOrFolder)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

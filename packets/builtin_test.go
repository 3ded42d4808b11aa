package packets

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "pin the built-in packets as they are now")

// pinsDir has a file for each packet, so that changes to two packets never conflict.
const pinsDir = "testdata/digests"

func TestBuiltinDigestsArePinned(t *testing.T) {
	for _, id := range Builtin() {
		t.Run(id, func(t *testing.T) { checkPin(t, mustLoad(t, id)) })
	}
	pins, _ := os.ReadDir(pinsDir)
	for _, pin := range pins {
		if !slices.Contains(Builtin(), pin.Name()) {
			t.Errorf("%s is no longer built in; restore it, or remove its file from packets/%s", pin.Name(), pinsDir)
		}
	}
}

func checkPin(t *testing.T, p *Packet) {
	file := filepath.Join(pinsDir, p.ID)
	version := fmt.Sprintf("version %d ", p.Version)
	current := version + p.Digest + "\n"
	pin, _ := os.ReadFile(file) // a new packet has none
	switch {
	case string(pin) == current:
	case *update:
		if err := os.WriteFile(file, []byte(current), 0o666); err != nil {
			t.Fatal(err)
		}
	case !strings.HasPrefix(string(pin), version):
		t.Errorf("%s version %d is not pinned; run: go test ./packets -update", p.ID, p.Version)
	default:
		t.Errorf("%s or graderVersion changed, but the packet is still version %d, and its scores no longer compare.\n"+
			"Undo the change, or raise version in its packet.yaml and run: go test ./packets -update", p.ID, p.Version)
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

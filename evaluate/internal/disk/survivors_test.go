package disk

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestSurvivors(t *testing.T) {
	for script, want := range map[string][]string{
		"open 3 /b wc 438; write 3 x null":                       {`true "o" `},
		"open 3 /a wa 0; write 3 x null":                         {`true "ox" `, `true "o" a loses its last write`, `true "o\x00" a keeps 0 of the 1 bytes of its last write, padded with zeros`},
		"open 3 /b wc 438; write 3 x null; sync 3; rename /b /a": {`true "x" `, `true "o" the name a is back on an earlier file`},
		"rename /a /b; symlink b /a; open 3 / r 0; sync 3":       {`true "o" `},
		"rename /a /b; symlink /b /a":                            {`true "o" `, `false "" the name b is gone`},
		"unlink /a; symlink a /a":                                {`false "" `, `true "o" the name a is back on an earlier file`},
	} {
		var got []string
		for _, s := range play(t, New(true).With("a", []byte("o"), 0), 0, script).Survivors("a") {
			got = append(got, fmt.Sprintf("%t %q %s", s.Found, s.Bytes(), s.Loss))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestSurvivorsAreWhatEveryPowerCutLeaves(t *testing.T) {
	lines := []string{"open F P wca 438", "open F P wct 438", "open F / r 0", "write F text null", "truncate F 1", "sync F", "close F", "rename P P", "link P P", "unlink P"}
	paths := []string{"/a", "/b", "/d/a"}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		d := New(true).With("d/a", []byte("old"), 0)
		for range 14 {
			line := strings.Replace(lines[random.IntN(len(lines))], "F", fmt.Sprint(random.IntN(2)), 1)
			for range 2 {
				line = strings.Replace(line, "P", paths[random.IntN(len(paths))], 1)
			}
			d, _, _ = d.Apply(0, parse(t, line), 1)
		}
		states, complete := d.PowerCut(5000)
		for _, name := range paths {
			got, want := map[string]bool{}, map[string]bool{}
			for _, s := range d.Survivors(name) {
				got[fmt.Sprintf("%q %t", s.Bytes(), s.Found)] = true
			}
			for _, state := range states {
				content, found := state.Disk.File(name)
				want[fmt.Sprintf("%q %t", content, found)] = true
			}
			if !complete || !maps.Equal(got, want) {
				t.Fatalf("seed %d, %s: got %v, want %v", seed, name, got, want)
			}
		}
	}
}

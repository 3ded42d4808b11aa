package disk

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestPowerCut(t *testing.T) {
	const syncRoot = "open 9 / r 0; sync 9"
	for _, c := range []struct {
		name, script string
		want         []string // each tree, then its words
	}{
		{"nothing unsynced", "open 3 /a wa 0; write 3 x null; sync 3", []string{
			`a="ox" d/: nothing is lost`,
		}},
		{"an append", "open 3 /a wa 0; write 3 wxyz null", []string{
			`a="owxyz" d/: nothing is lost`,
			`a="o" d/: a loses its last write`,
			`a="owx" d/: a keeps 2 of the 4 bytes of its last write`,
			`a="owxy" d/: a keeps 3 of the 4 bytes of its last write`,
			`a="owx\x00\x00" d/: a keeps 2 of the 4 bytes of its last write, padded with zeros`,
			`a="o\x00\x00\x00\x00" d/: a keeps 0 of the 4 bytes of its last write, padded with zeros`,
		}},
		{"writes survive in order", "open 3 /a wt 0; write 3 x null; write 3 y null", []string{
			`a="xy" d/: nothing is lost`,
			`a="x" d/: a loses its last write`,
			`a="" d/: a loses its last 2 writes`,
			`a="o" d/: a loses its last 3 writes`,
			`a="x\x00" d/: a keeps 0 of the 1 bytes of its last write, padded with zeros`,
			`a="\x00" d/: a loses its last write and keeps 0 of the 1 bytes of the one before, padded with zeros`,
		}},
		{"a synced file in an unsynced folder", "open 3 /b wc 438; write 3 x null; sync 3", []string{
			`a="o" b="x" d/: nothing is lost`,
			`a="o" d/: the name b is gone`,
		}},
		{"a synced folder in an unsynced one", "mkdir /e 511; mkdir /e/f 511; open 3 /e r 0; sync 3", []string{
			`a="o" d/ e/ e/f/: nothing is lost`,
			`a="o" d/: the name e/ is gone`,
		}},
		{"a rename with no sync of the folder", "open 3 /b wc 438; write 3 x null; sync 3; rename /b /a", []string{
			`a="x" d/: nothing is lost`,
			`a="o" b="x" d/: the name a is back on an earlier file; the name b is back`,
			`a="o" d/: the name a is back on an earlier file`,
		}},
		{"a rename with no sync of the file", "open 3 /b wc 438; write 3 x null; rename /b /a; " + syncRoot, []string{
			`a="x" d/: nothing is lost`,
			`a="" d/: a loses its last write`,
			`a="\x00" d/: a keeps 0 of the 1 bytes of its last write, padded with zeros`,
		}},
		{"a rename between folders, one synced", "open 3 /b wc 438; rename /b /d/b; open 4 /d r 0; sync 4", []string{
			`a="o" d/ d/b="": nothing is lost`,
		}},
		{"names survive in any order", "link /a /b; unlink /a", []string{
			`b="o" d/: nothing is lost`,
			`a="o" b="o" d/: the name a is back`,
			`d/: the name b is gone`,
			`a="o" d/: the name a is back; the name b is gone`,
		}},
		{"a folder never has two names", "rename /d /e; rename /e /f", []string{
			`a="o" f/: nothing is lost`,
			`a="o" e/: the name e/ is back; the name f/ is gone`,
			`a="o" d/: the name d/ is back; the name f/ is gone`,
		}},
		{"a lock taken many times", strings.Repeat("mkdir /lock 511; rmdir /lock; ", 30), []string{
			`a="o" d/: nothing is lost`,
			`a="o" d/ lock/: the name lock/ is back`,
		}},
		{"a hard link shares its loss", "link /a /b; " + syncRoot + "; open 3 /b w 0; truncate 3 0", []string{
			`a="" b="" d/: nothing is lost`,
			`a="o" b="o" d/: a loses its last write; b loses its last write`,
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := play(t, New(true).With("a", []byte("o"), 0).With("d/", nil, 0), 0, c.script)
			states, complete := d.PowerCut(20)
			var got []string
			for _, state := range states {
				got = append(got, show(state.Disk)+": "+state.Words)
				checkDurable(t, state.Disk)
			}
			if !complete || !slices.Equal(got, c.want) {
				t.Errorf("complete is %v, with:\n%s\nwant:\n%s", complete, strings.Join(got, "\n"), strings.Join(c.want, "\n"))
			}
		})
	}
}

func checkDurable(t *testing.T, d *Disk) {
	t.Helper()
	again, complete := d.PowerCut(2)
	if !complete || len(again) != 1 || again[0].Disk.Hash() != d.Hash() {
		t.Errorf("a second power cut changes %s", show(d))
	}
}

func TestPowerCutCountsIndependentLosses(t *testing.T) {
	d := New(true)
	for i := range 3 {
		d = play(t, d, 0, fmt.Sprintf("open 3 /%d wc 438; write 3 x null", i))
	}
	// Each file is whole, empty, a zero or gone.
	for most, want := range map[int]int{1: 1, 5: 5, 63: 63, 64: 64, 1000: 64} {
		states, complete := d.PowerCut(most)
		if len(states) != want || complete != (want == 64) {
			t.Errorf("at most %d: got %d states, complete %v", most, len(states), complete)
		}
		lostAll := slices.ContainsFunc(states, func(state Remains) bool { return len(state.Disk.Names()) == 0 })
		if states[0].Words != "nothing is lost" || lostAll != (most > 1) {
			t.Errorf("at most %d: the best or the worst state is missing", most)
		}
	}
}

func TestPowerCutAfterVeryManyChanges(t *testing.T) {
	d := play(t, New(true), 0, "open 3 /log wca 438")
	for i := range 2 * maxUnsynced {
		d = play(t, d, 0, fmt.Sprintf("write 3 x null; mkdir /%d 511; rmdir /%d", i, i))
	}
	if states, complete := d.PowerCut(16); len(states) != 16 || complete || len(d.nodes) > maxUnsynced {
		t.Errorf("got %d states of %d nodes, complete %v", len(states), len(d.nodes), complete)
	}
}

func TestWithoutPowerCutsEverythingIsDurable(t *testing.T) {
	d := play(t, New(false), 0, "open 3 /a wc 438; write 3 x null")
	if play(t, d, 0, "sync 3") != d {
		t.Error("a sync made a new disk")
	}
	if states, complete := d.PowerCut(9); !complete || len(states) != 1 || show(states[0].Disk) != `a="x"` {
		t.Errorf("got %v, complete %v", states, complete)
	}
}

package disk

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// FuzzApply takes lines of a method and its arguments, as a process could send them.
func FuzzApply(f *testing.F) {
	f.Add(`open [3,"/tmp/a","rwc",438]` + "\n" + `write [3,"YWJj",2047]` + "\n" + `truncate [3,1]` + "\n" + `read [3,-1,0]` + "\n" + `close [3]`)
	f.Add(`mkdir ["/tmp/d",511]` + "\n" + `symlink ["../d","/tmp/d/l"]` + "\n" + `rename ["/tmp/d/l/l","/tmp/e"]` + "\n" + `stat ["/tmp/e/..",true]`)
	f.Add(`open [3,"/tmp/a","c",0]` + "\n" + `link ["/tmp/a","/tmp/b"]` + "\n" + `unlink ["/tmp/a"]` + "\n" + `open [3,"/tmp","rd",0]` + "\n" + `sync [3]`)
	f.Add(`utimes ["/tmp/.",1e300,false]` + "\n" + `chmod ["/tmp",0]` + "\n" + `readdir ["/tmp"]` + "\n" + `realpath ["/tmp/"]` + "\n" + `rmdir ["/tmp"]`)
	f.Fuzz(func(t *testing.T, script string) {
		d := New(true)
		for line := range strings.Lines(script) {
			method, args, _ := strings.Cut(line, " ")
			if op, err := Parse(method, json.RawMessage(args)); err == nil {
				d = applyAndCheck(t, d, op)
			}
		}
		checkPowerCut(t, d)
	})
}

func TestRandomOpsKeepTheDiskSound(t *testing.T) {
	lines := []string{
		"open F P rwc 438", "open F P r 0", "open F / r 0", "write F text null", "truncate F 1", "sync F", "close F", "mkdir P 511", "mkdir P 511",
		"rename P P", "rename P P", "rename P P", "link P P", "symlink a P", "unlink P", "rmdir P",
	}
	paths := []string{"/a", "/b", "/c", "/a", "/b", "/a/a", "/a/b", "/b/a", "/a/a/a"}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		d := New(true)
		for range 60 {
			line := strings.Replace(lines[random.IntN(len(lines))], "F", fmt.Sprint(random.IntN(2)), 1)
			for range 2 {
				line = strings.Replace(line, "P", paths[random.IntN(len(paths))], 1)
			}
			d = applyAndCheck(t, d, parse(t, line))
		}
		checkPowerCut(t, d)
	}
}

func applyAndCheck(t *testing.T, d *Disk, op *Op) *Disk {
	t.Helper()
	before := show(d)
	d.Target(0, op)
	next, result, err := d.Apply(0, op, 1)
	if err == nil && !json.Valid([]byte(result.reply())) {
		t.Fatalf("the reply is %q", result.reply())
	}
	if show(d) != before {
		t.Fatalf("%s changed the disk that it was applied to", op.method)
	}
	checkSound(t, d)
	checkSound(t, next)
	return next
}

func checkPowerCut(t *testing.T, d *Disk) {
	t.Helper()
	states, _ := d.PowerCut(12)
	if len(states) == 0 || show(states[0].Disk) != show(d) {
		t.Fatalf("%s cannot survive a power cut whole", show(d))
	}
	for _, state := range states {
		checkSound(t, state.Disk)
		checkDurable(t, state.Disk)
	}
}

// checkSound counts afresh what a disk keeps running totals of.
func checkSound(t *testing.T, d *Disk) {
	t.Helper()
	links := map[uint64]int{rootIno: 1}
	for _, n := range d.paths() {
		links[n.ino]++
	}
	var hash uint64
	for _, n := range d.nodes {
		fresh := *n
		fresh.rehash()
		hash += fresh.hash
		if n.links != links[n.ino] || n.links == 0 && !d.isOpen(n.ino) && !d.isInUnsyncedChange(n.ino) {
			t.Fatalf("a node counts %d links, and has %d in %s", n.links, links[n.ino], show(d))
		}
	}
	for _, c := range d.unsynced {
		hash += c.hash
	}
	if hash != d.treeHash {
		t.Fatalf("the hash of %s is stale", show(d))
	}
}

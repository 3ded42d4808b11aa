package disk

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// parse reads an op from words, such as `write 3 text null`. A word that starts with "/" is a path
// below Root, and the bytes of a write are plain.
func parse(t testing.TB, line string) *Op {
	t.Helper()
	words := strings.Split(line, " ")
	var args []any
	for i, word := range words[1:] {
		switch {
		case words[0] == "write" && i == 1:
			args = append(args, []byte(word))
		case strings.HasPrefix(word, "/"):
			args = append(args, Root+word)
		case json.Valid([]byte(word)):
			args = append(args, json.RawMessage(word))
		default:
			args = append(args, word)
		}
	}
	raw, err := json.Marshal(args)
	check(t, err)
	op, err := Parse(words[0], raw)
	check(t, err)
	return op
}

// play applies ops that must work, separated by "; ".
func play(t testing.TB, d *Disk, process int, script string) *Disk {
	t.Helper()
	for line := range strings.SplitSeq(script, "; ") {
		if line == "" {
			continue
		}
		next, result, err := d.Apply(process, parse(t, line), 0)
		if err != nil || strings.HasPrefix(result.reply(), `{"error"`) {
			t.Fatalf("%s: %s, %v", line, result.reply(), err)
		}
		d = next
	}
	return d
}

// show writes a tree as `a="text" d/`.
func show(d *Disk) string {
	names := d.Names()
	for i, name := range names {
		if bytes, ok := d.File(name); ok {
			names[i] = fmt.Sprintf("%s=%q", name, bytes)
		}
	}
	return strings.Join(names, " ")
}

func TestResults(t *testing.T) {
	d := New(false).With("d/a", []byte("old"), 5)
	for _, step := range []struct {
		op, reply, words string
		changed          bool
	}{
		{"open 3 /d/a rw 0", `{"value":null}`, "open a", false},
		{"read 3 -1 null", `{"value":"b2xk"}`, "read a", false},
		{"read 3 -1 null", `{"value":""}`, "read a", false},
		{"write 3 one\ttwo\n null", `{"value":8}`, "write a: one two", true},
		{"write 3 " + strings.Repeat("é", 400) + " 0", `{"value":800}`, "write a: … " + strings.Repeat("é", 68), true},
		{"sync 3", `{"value":null}`, "sync a", false},
		{"open 4 /d/a wt 0", `{"value":null}`, "truncate a", true},
		{"open 5 /b wc 438", `{"value":null}`, "create b", true},
		{"open 6 /b wcx 438", `{"error":{"code":"EEXIST"}}`, "open b fails with EEXIST", false},
		{"rename /b /d/a", `{"value":null}`, "rename b to a", true},
		{"close 3", `{"value":null}`, "close a", false},
		{"close 4", `{"value":null}`, "close a", false},
		{"sync 4", `{"error":{"code":"EBADF"}}`, "sync a closed file fails with EBADF", false},
		{"readdir /", `{"value":[{"name":"d","kind":"directory"}]}`, "readdir /tmp", false},
		{"rmdir /", `{"error":{"code":"EBUSY"}}`, "rmdir /tmp fails with EBUSY", false},
		{"realpath /../tmp/d/./a", `{"value":"/tmp/d/a"}`, "realpath a", false},
		{"stat /" + strings.Repeat("n", 256) + "/a true", `{"error":{"code":"ENAMETOOLONG"}}`, "stat a fails with ENAMETOOLONG", false},
	} {
		next, got, err := d.Apply(0, parse(t, step.op), 9)
		check(t, err)
		if got.reply() != step.reply || got.Action+" "+got.Detail != step.words || got.Changed != step.changed {
			t.Errorf("%.40s: got %s, %q %q, changed %v; want %+v", step.op, got.reply(), got.Action, got.Detail, got.Changed, step)
		}
		d = next
	}
}

func TestTarget(t *testing.T) {
	d := play(t, New(false).With("d/a", nil, 0), 0, "open 3 /d/a rw 0; symlink nowhere /l")
	for line, want := range map[string]string{
		"open 4 /d/a r 0": "d/a true false",
		"open 4 /b wc 0":  "b false true",
		"write 3 x null":  "d/a true true",
		"sync 3":          "d/a true false",
		"read 9 1 null":   " false false",
		"mkdir /d 511":    "d true false",
		"mkdir /e 511":    "e false true",
		"rename /d/a /b":  "b false true",
		"unlink /l":       "l true true",
		"stat /l true":    "l false false",
		"readdir /":       ". true false",
	} {
		name, exists, changes := d.Target(0, parse(t, line))
		if got := fmt.Sprint(name, " ", exists, " ", changes); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestPartials(t *testing.T) {
	for line, want := range map[string][]string{
		"write 3 a null":      nil,
		"write 3 ab null":     {"a"},
		"write 3 abcdef null": {"abc", "abcde"},
		"truncate 3 9":        nil,
	} {
		var got []string
		for _, partial := range parse(t, line).Partials() {
			got = append(got, string(partial.Bytes()))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestWithReplacesWhatIsInTheWay(t *testing.T) {
	before := New(true).With("a", []byte("1"), 0).With("d/e/b", nil, 0).With("empty/", nil, 0)
	after := before.With("a/b", []byte("2"), 0).With("d", []byte("3"), 0)
	if got, want := show(before), `a="1" d/ d/e/ d/e/b="" empty/`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := show(after), `a/ a/b="2" d="3" empty/`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDescriptorsBelongToAProcess(t *testing.T) {
	d := play(t, New(false), 0, "open 3 /a wc 438")
	d = play(t, d, 1, "open 3 /b wc 438").CloseAll(0)
	d = play(t, d, 1, "write 3 x null")
	_, result, _ := d.Apply(0, parse(t, "write 3 y null"), 0)
	if got := show(d); got != `a="" b="x"` || !strings.HasSuffix(result.Detail, "EBADF") {
		t.Errorf("got %s, and %s for the dead process", got, result.reply())
	}
}

func TestHashIgnoresTheOrderOfCommutingOps(t *testing.T) {
	const one, two = "open 3 /a wc 438; write 3 x null; rename /a /c", "mkdir /d 511; open 3 /d/b wc 438; link /d/b /b"
	for _, powerCuts := range []bool{false, true} {
		first := play(t, play(t, New(powerCuts), 0, one), 1, two)
		second := play(t, play(t, New(powerCuts), 1, two), 0, one)
		if first.Hash() != second.Hash() {
			t.Errorf("the order matters, with powerCuts %v", powerCuts)
		}
	}
}

func TestHashForgetsWhatIsGone(t *testing.T) {
	const script = "mkdir /d 511; open 3 /d/a wc 438; write 3 x null; unlink /d/a; rmdir /d; open 4 / r 0; sync 4"
	for _, powerCuts := range []bool{false, true} {
		if play(t, New(powerCuts), 0, script).CloseAll(0).Hash() != New(powerCuts).Hash() {
			t.Errorf("something is left, with powerCuts %v", powerCuts)
		}
	}
}

func TestHashTellsStatesApart(t *testing.T) {
	start := play(t, New(true).With("a", []byte("xy"), 0), 0, "open 3 /a rw 0")
	seen := map[uint64]string{}
	for _, script := range []string{
		"", "close 3", "read 3 1 null", "write 3 z 0", "write 3 z 0; sync 3", "write 3 z 0; write 3 x 0", "truncate 3 3", "chmod 3 256",
		"utimes 3 7 true", "unlink /a", "rename /a /b", "rename /a /b; rename /b /a", "link /a /b", "symlink a /b", "symlink c /b",
	} {
		hash := play(t, start, 0, script).Hash()
		if other, ok := seen[hash]; ok {
			t.Errorf("%q and %q have one hash", script, other)
		}
		seen[hash] = script
	}
	if play(t, start, 0, "utimes 3 7 true").HashWithoutTimes() != start.HashWithoutTimes() {
		t.Error("HashWithoutTimes sees a time")
	}
}

func TestLimits(t *testing.T) {
	const tooLarge = "filled its data folder with over 4 MiB"
	full := New(false)
	for i := range maxFiles - 1 {
		full = full.With(fmt.Sprint(i), nil, 0)
	}
	for _, c := range []struct {
		start           *Disk
		setup, op, want string
	}{
		{New(true), "open 3 /a wc 438", "truncate 3 9007199254740991", tooLarge},
		{New(true), "open 3 /a wc 438", "write 3 x 9007199254740991", tooLarge},
		{New(true), "open 3 /a wca 438; truncate 3 4194304", "write 3 x null", tooLarge},
		{New(true), "open 3 /a wc 438; truncate 3 4194304; unlink /a; open 4 /b wc 438", "write 4 x null", tooLarge},
		{New(true), "open 3 /a wc 438; truncate 3 4194304; unlink /a; close 3; open 4 /b wc 438", "write 4 x null", ""},
		{full, "link /0 /a", "mkdir /b 511", "filled its data folder with over 2000 files"},
		{full, "open 3 /a wc 438; unlink /a", "open 4 /b wc 438", "filled its data folder with over 2000 files"},
		{New(true), "mkdir /d 511", "symlink ../../x /d/l", "left a symlink that leads out of its data folder: d/l"},
		{New(true), "mkdir /d 511; symlink ../x /d/l; rename /d/l /l", "stat /l true", "left a symlink that leads out of its data folder: l"},
	} {
		got := ""
		if _, _, err := play(t, c.start, 0, c.setup).Apply(0, parse(t, c.op), 0); err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s; %s: got %q, want %q", c.setup, c.op, got, c.want)
		}
	}
}

func TestDescriptorsRunOut(t *testing.T) {
	d := New(false)
	for fd := range maxDescriptors {
		d = play(t, d, 0, fmt.Sprintf("open %d / r 0", fd))
	}
	if _, result, _ := d.Apply(0, parse(t, "open 5000 / r 0"), 0); !strings.HasSuffix(result.Detail, "EMFILE") {
		t.Errorf("got %s, want EMFILE", result.reply())
	}
	play(t, d, 1, "open 5000 / r 0")
}

func TestParseRefuses(t *testing.T) {
	for _, line := range []string{
		`format []`, `close {}`, `close []`, `close [3,4]`, `close [null]`, `close [-1]`, `close [1.5]`, `close ["3"]`,
		`read [3,-2,null]`, `write [3,"not base64",null]`, `truncate [3,9007199254740992]`, `open [3,"/tmp/a","q",0]`,
		`unlink ["a"]`, `unlink [""]`, `unlink ["/tmpfile"]`, `unlink ["/tmp/.."]`, `unlink ["/tmp/\u0000"]`, `rename ["/a","/tmp/a"]`,
	} {
		method, args, _ := strings.Cut(line, " ")
		if _, err := Parse(method, json.RawMessage(args)); err == nil {
			t.Errorf("%s was accepted", line)
		}
	}
}

func BenchmarkAppendAndHash(b *testing.B) {
	d := play(b, New(true).With("ledger", make([]byte, 300), 0).With("d/other", nil, 0), 0, "open 3 /ledger wa 0")
	op := parse(b, "write 3 job-17\tsomewhere\n null")
	for b.Loop() {
		next, _, _ := d.Apply(0, op, 1)
		next.Hash()
	}
}

// reply writes a result as a process is told it.
func (r Result) reply() string {
	if r.Code != "" {
		return `{"error":{"code":"` + r.Code + `"}}`
	}
	return `{"value":` + string(r.Value) + `}`
}

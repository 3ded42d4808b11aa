package disk

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"killpoint/internal/testenv"
)

var (
	firstSeed = flag.Int("seed", 1, "the first seed of the differential test")
	seeds     = flag.Int("seeds", 50, "how many random sequences the differential test plays")
)

// runScript runs a script of testdata as the disk of its guests, and returns what it reports.
func runScript(t *testing.T, program string, args ...string) []string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the model is of Linux")
	}
	if program == "node" {
		testenv.NeedNode(t)
	} else {
		testenv.NeedPython(t)
	}
	// go test runs a test again only if files that the test itself has opened have changed.
	for _, pattern := range []string{"testdata/*.cjs", "../probe/js/shim/fs/*.cjs", "testdata/*.py", "../probe/py/killpoint/shim/files/*.py"} {
		scripts, _ := filepath.Glob(pattern)
		for _, script := range scripts {
			_, err := os.Stat(script)
			check(t, err)
		}
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	replies, err := cmd.StdinPipe()
	check(t, err)
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())

	var reports []string
	var d *Disk
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		var message struct {
			Report, Method string
			Args           json.RawMessage
		}
		check(t, json.Unmarshal(lines.Bytes(), &message))
		switch message.Method {
		case "":
			reports = append(reports, message.Report)
		case "reset":
			d = New(true)
		default:
			op, err := Parse(message.Method, message.Args)
			check(t, err)
			var result Result
			d, result, err = d.Apply(0, op, 1_800_000_000_000)
			check(t, err)
			_, err = fmt.Fprintf(replies, "%s\n", result.reply())
			check(t, err)
		}
	}
	check(t, lines.Err())
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, &stderr)
	}
	return reports
}

func TestNodeGetsWhatARealFolderGivesIt(t *testing.T) {
	compareWithAFolder(t, "node", "testdata/differential.cjs")
}

func TestPythonGetsWhatARealFolderGivesIt(t *testing.T) {
	compareWithAFolder(t, "python3", "-B", "-Xutf8", "testdata/differential.py")
}

func compareWithAFolder(t *testing.T, program string, script ...string) {
	// The parent of t.TempDir is closed to the user that the script becomes if it starts as root.
	folder, err := os.MkdirTemp("", "killpoint-disk-")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(folder) })
	folder, err = filepath.EvalSymlinks(folder) // or realpath would leave it
	check(t, err)

	script = append(script, strconv.Itoa(*firstSeed), strconv.Itoa(*seeds))
	want := runScript(t, program, append(script, folder)...)
	got := runScript(t, program, script...)
	const perSeed = 81 // its calls, and the tree that they leave
	if len(want) != perSeed**seeds || len(got) != len(want) {
		t.Fatalf("got %d reports from the model and %d from the folder, want %d", len(got), len(want), perSeed**seeds)
	}
	for i := 0; i < len(want); i++ {
		if got[i] != want[i] {
			t.Errorf("call %d of its seed:\nmodel: %.700s\n real: %.700s", i%perSeed, got[i], want[i])
			i += perSeed - 1 - i%perSeed
		}
	}
}

func TestFacesOfNode(t *testing.T) {
	reports := runScript(t, "node", "testdata/faces.cjs")
	if len(reports) == 0 || reports[len(reports)-1] != "done" {
		t.Fatalf("the script stopped early, after %q", reports)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

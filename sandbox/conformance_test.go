package sandbox_test

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"killpoint/sandbox"
)

//go:embed testdata/*.cjs
var scripts embed.FS

// TestConformance holds both kinds of sandbox to the same promises.
func TestConformance(t *testing.T) {
	t.Parallel()
	forBothKinds(t, func(t *testing.T, kind string) {
		image := nodeImage(t, kind)
		for name, test := range map[string]func(*testing.T, *sandbox.Image){
			"isolation":          testIsolation,
			"streams":            testStreams,
			"close":              testClose,
			"missing command":    testMissingCommand,
			"scratch limit":      testScratchLimit,
			"memory limit":       testMemoryLimit,
			"process limit":      testProcessLimit,
			"job":                testJob,
			"job timeout":        testJobTimeout,
			"job cancelled":      testJobCancelled,
			"job hostile files":  testJobHostileFiles,
			"job fork bomb":      testJobForkBomb,
			"job misuses stdout": testJobMisusesStdout,
			"job too large":      testJobTooLarge,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t, image)
			})
		}
	})
}

func testIsolation(t *testing.T, image *sandbox.Image) {
	canary := filepath.Join(t.TempDir(), "canary")
	check(t, os.WriteFile(canary, []byte("secret"), 0o644))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer listener.Close()
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	neighbour := startNode(t, image, sandbox.Limits{}, `fs.writeFileSync("/tmp/mine", ""); fs.writeFileSync("mine", ""); console.log(); process.stdin.resume()`)
	neighbour.line(t)

	var got map[string]any
	check(t, json.Unmarshal([]byte(startNode(t, image, sandbox.Limits{}, script(t, "look-around.cjs"), canary, port).line(t)), &got))
	for name, want := range map[string]string{
		"pid": "1", "pids": "[1]", "uid": "65534", "user": "nobody", "hostname": "sandbox", "cwd": "/work",
		"variables": "[PATH]", "scratchFiles": "[]", "writable": "[/tmp /work]", "devices": "true",
		"capabilities": "[]", "noNewPrivileges": "1", "seccomp": "2",
		"interfaces": "[lo]", "sawHostFile": "false", "reachedHost": "false",
	} {
		if fmt.Sprint(got[name]) != want {
			t.Errorf("%s is %v, want %s", name, got[name], want)
		}
	}
}

func testStreams(t *testing.T, image *sandbox.Image) {
	c := startNode(t, image, sandbox.Limits{}, `
		console.error("first", "x".repeat(3 << 20), "last");
		process.exitCode = 7;
		process.stdin.pipe(process.stdout);`)
	c.mustEcho(t)

	sent := bytes.Repeat([]byte("\x00\xff\r\nbinary"), 300_000)
	go func() {
		_, _ = c.Write(sent)
		_ = c.CloseStdin()
	}()
	if echoed := must(io.ReadAll(c.lines))(t); !bytes.Equal(echoed, sent) {
		t.Errorf("%d bytes came back of %d", len(echoed), len(sent))
	}
	if exit := must(c.Wait(t.Context()))(t); exit != (sandbox.Exit{Code: 7}) {
		t.Errorf("exit is %+v", exit)
	}
	stderr := c.Stderr()
	if len(stderr) > 1<<20 || !strings.HasPrefix(stderr, "first") || !strings.HasSuffix(stderr, "last\n") {
		t.Errorf("stderr has %d bytes, or has lost an end", len(stderr))
	}
}

func testClose(t *testing.T, image *sandbox.Image) {
	c := startNode(t, image, sandbox.Limits{}, `console.log(); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)`)
	c.line(t)
	blocked := make(chan error, 2)
	go func() {
		_, err := c.Read(make([]byte, 1))
		blocked <- err
	}()
	go func() {
		_, err := c.Write(make([]byte, 32<<20))
		blocked <- err
	}()
	short, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := c.Wait(short); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("Wait on a running command gave %v", err)
	}

	check(t, c.Close())
	check(t, c.Close())
	for range 2 {
		if err := <-blocked; err == nil || errors.Is(err, io.EOF) {
			t.Errorf("a blocked call gave %v, as if the command had ended", err)
		}
	}
	_, err := c.Wait(t.Context())
	wantError(t, err, "closed")
}

func testMissingCommand(t *testing.T, image *sandbox.Image) {
	c := must(image.Start(t.Context(), sandbox.Spec{Command: []string{"no-such-program"}}))(t)
	defer c.Close()
	if exit := must(c.Wait(t.Context()))(t); exit.Code != 127 || !strings.Contains(c.Stderr(), "no-such-program") {
		t.Errorf("exit is %+v with %q", exit, c.Stderr())
	}
}

func testScratchLimit(t *testing.T, image *sandbox.Image) {
	c := startNode(t, image, sandbox.Limits{ScratchMB: 8}, script(t, "fill-scratch.cjs"))
	for _, want := range []string{"4 ENOSPC", "4 ENOSPC", "0 EFBIG", "2046 ENOSPC"} {
		if got := c.line(t); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func testMemoryLimit(t *testing.T, image *sandbox.Image) {
	neighbour := startEcho(t, image)
	const hoard = `const kept = []; while (kept.length < 1000) kept.push(Buffer.alloc(2 << 20, 1));`
	limits := sandbox.Limits{MemoryMB: 96}

	if exit := must(startNode(t, image, limits, hoard).Wait(t.Context()))(t); exit != (sandbox.Exit{Code: 137, OutOfMemory: true}) {
		t.Errorf("a first process that hoards ended with %+v", exit)
	}

	parent := startNode(t, image, limits, `
		console.log(child_process.spawnSync("node", ["-e", process.argv[1]]).signal);
		process.stdin.resume();`, hoard)
	if signal := parent.line(t); signal != "SIGKILL" {
		t.Errorf("a child that hoards ended with %s", signal)
	}
	neighbour.mustEcho(t)
	check(t, parent.CloseStdin())
	if exit := must(parent.Wait(t.Context()))(t); exit != (sandbox.Exit{OutOfMemory: true}) {
		t.Errorf("its parent ended with %+v", exit)
	}
}

func testProcessLimit(t *testing.T, image *sandbox.Image) {
	// The second gets as many as the first, which still holds its own.
	for range 2 {
		c := startNode(t, image, sandbox.Limits{Processes: 40}, script(t, "many-processes.cjs"))
		if count := must(strconv.Atoi(c.line(t)))(t); count < 20 || count >= 40 {
			t.Errorf("started %d processes beside Node's threads, under a limit of 40", count)
		}
	}
}

func TestBadRequests(t *testing.T) {
	t.Parallel()
	_, err := sandbox.Open(t.Context(), sandbox.Options{Kind: "chroot"})
	wantError(t, err, `"chroot"`, "auto, docker or native")

	box, _ := open(t, sandbox.Native)
	_, err = box.Prepare(t.Context(), sandbox.Runtime{Image: "golang:1"})
	wantError(t, err, "golang:1", "--sandbox docker")

	image := must(box.Prepare(t.Context(), sandbox.Runtime{}))(t)
	node := []string{"node"}
	for want, job := range map[string]sandbox.Job{
		"needs a command":    {},
		"not a program":      {Command: []string{"A=1", "node"}},
		"memory limit":       {Command: node, Limits: sandbox.Limits{MemoryMB: -1}},
		"not a clean path":   {Command: node, Files: map[string][]byte{"../x": nil}},
		"cannot collect":     {Command: node, Collect: []string{"/etc"}},
		"variable number 1 ": {Command: node, Env: []string{"a b=secret"}},
		"has no network":     {Command: node, Network: true},
	} {
		_, err := image.Run(t.Context(), job)
		wantError(t, err, want)
	}

	c := startEcho(t, image)
	check(t, box.Close())
	_, err = c.Wait(t.Context())
	wantError(t, err, "closed")
	_, err = image.Start(t.Context(), sandbox.Spec{Command: node})
	wantError(t, err, "closed")
}

func BenchmarkStartAndClose(b *testing.B) {
	for _, kind := range []string{sandbox.Native, sandbox.Docker} {
		b.Run(kind, func(b *testing.B) {
			image := nodeImage(b, kind)
			for b.Loop() {
				c := must(image.Start(b.Context(), sandbox.Spec{Command: []string{"head"}}))(b)
				check(b, c.Close())
			}
		})
	}
}

func BenchmarkRoundTrip(b *testing.B) {
	for _, kind := range []string{sandbox.Native, sandbox.Docker} {
		b.Run(kind, func(b *testing.B) {
			echo := startEcho(b, nodeImage(b, kind))
			for b.Loop() {
				echo.mustEcho(b)
			}
		})
	}
}

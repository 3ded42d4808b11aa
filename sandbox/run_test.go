package sandbox_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"killpoint/sandbox"
)

func testJob(t *testing.T, image *sandbox.Image) {
	awkward := "a b/-it's \"é\"\n" + strings.Repeat("long", 40)
	result := must(image.Run(t.Context(), sandbox.Job{
		Files: map[string][]byte{
			"test.sh": []byte(`#!/bin/sh
				node -e 'dns.lookup("localhost", 4, (_, address) => console.log(address, fs.readdirSync("/tmp")))'
				head >out; printf %s "$GREETING" >/dev/stdout; echo complaint >/dev/stderr; exit 3`),
			awkward:                   {0, 255},
			"a b/node_modules/litter": nil,
			"unwanted":                nil,
		},
		Command: []string{"./test.sh"},
		Stdin:   []byte("input"),
		Env:     []string{"GREETING=it's $HOME\n`here`"},
		Collect: []string{"out", "missing", "a b"},
		Exclude: []string{"node_modules"},
	}))(t)

	want := sandbox.Result{
		Took:   result.Took,
		Exit:   sandbox.Exit{Code: 3},
		Stdout: []byte("127.0.0.1 []\nit's $HOME\n`here`"),
		Stderr: []byte("complaint\n"),
		Files:  map[string][]byte{"out": []byte("input"), awkward: {0, 255}},
	}
	if !reflect.DeepEqual(result, want) {
		t.Errorf("got %+v\nwant %+v\n%s%s", result, want, result.Stdout, result.Stderr)
	}
}

func testJobTimeout(t *testing.T, image *sandbox.Image) {
	job := sandbox.Job{Timeout: time.Second, Collect: []string{"."}}
	result := runShell(t, image, job, `echo so far >work; head -c 3000000 /dev/zero; kill -9 1; kill -STOP $$`)
	if !result.TimedOut || result.Exit.Code != 137 || string(result.Files["work"]) != "so far\n" || result.Incomplete {
		t.Errorf("timed out %t, exit %+v, files %q", result.TimedOut, result.Exit, result.Files)
	}
	if len(result.Stdout) > 1<<20 {
		t.Errorf("kept %d bytes of output", len(result.Stdout))
	}
}

func testJobCancelled(t *testing.T, image *sandbox.Image) {
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	_, err := image.Run(ctx, sandbox.Job{Command: []string{"sh", "-c", "kill -STOP $$"}, Timeout: time.Hour})
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func testJobHostileFiles(t *testing.T, image *sandbox.Image) {
	result := must(image.Run(t.Context(), sandbox.Job{Collect: []string{"."}, Command: []string{"node", "-e", `
		fs.writeFileSync("plain", "text");
		fs.linkSync("plain", "twin");
		fs.symlinkSync("/etc/passwd", "link");
		fs.symlinkSync("/", "root");
		fs.writeFileSync("huge", "");
		fs.truncateSync("huge", 9 << 20);
		child_process.spawn("node", ["-e", "setInterval(() => {}, 1000)"], { detached: true, stdio: "inherit" }).unref();`,
	}}))(t)
	slices.Sort(result.Skipped)
	want := sandbox.Result{
		Took:   result.Took,
		Stdout: []byte{}, Stderr: []byte{},
		Files:   map[string][]byte{"plain": []byte("text"), "twin": []byte("text")},
		Skipped: []string{"huge", "link", "root"},
	}
	if !reflect.DeepEqual(result, want) {
		t.Errorf("got %+v\n%s", result, result.Stderr)
	}
}

func testJobForkBomb(t *testing.T, image *sandbox.Image) {
	job := sandbox.Job{Limits: sandbox.Limits{Processes: 32}, Collect: []string{"."}}
	result := runShell(t, image, job, `echo kept >file; while :; do head /dev/zero >/dev/null & done`)
	if result.TimedOut || result.Exit.Code == 0 || string(result.Files["file"]) != "kept\n" {
		t.Errorf("timed out %t, exit %+v, files %q", result.TimedOut, result.Exit, result.Files)
	}
}

func testJobTooLarge(t *testing.T, image *sandbox.Image) {
	_, err := image.Run(t.Context(), sandbox.Job{
		Files:   map[string][]byte{"a": make([]byte, 900<<10), "b": make([]byte, 900<<10)},
		Command: []string{"node"},
		Limits:  sandbox.Limits{ScratchMB: 2},
	})
	wantError(t, err, "scratch limit")
}

// A Node that is killed leaves stdout non-blocking, which would cut a large archive short.
func testJobMisusesStdout(t *testing.T, image *sandbox.Image) {
	result := runShell(t, image, sandbox.Job{Collect: []string{"big"}}, `
		head -c 4000000 /dev/zero >big
		node -e 'process.stdout.end("bye", () => process.kill(process.pid, "SIGKILL"))'
		exit 0`)
	if result.Exit.Code != 0 || string(result.Stdout) != "bye" || len(result.Files["big"]) != 4000000 {
		t.Errorf("exit %+v, output %q, %d bytes collected", result.Exit, result.Stdout, len(result.Files["big"]))
	}
}

package proctree

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// family starts children that leave the group, the session and the environment, and lists their ids.
const family = `sleep 60 & echo $! >> started
	(setsid env -i sh -c 'sleep 60 & echo $! >> started; echo $$ >> started; wait' &)
	until [ $(wc -l < started) = 3 ]; do sleep 0.01; done; mv started pids; `

func runIn(ctx context.Context, dir, line string) (int, error) {
	stdin, err := os.Open(os.DevNull)
	if err != nil {
		return 0, err
	}
	defer stdin.Close()
	return Run(ctx, Command{Line: line, Dir: dir, Env: os.Environ(), Stdin: stdin, Output: io.Discard, Scratch: dir})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func waitUntil(t *testing.T, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain")
		}
	}
}

func familyIn(t *testing.T, dir string) []string {
	t.Helper()
	waitUntil(t, func() bool { return exists(filepath.Join(dir, "pids")) })
	pids, _ := os.ReadFile(filepath.Join(dir, "pids"))
	return strings.Fields(string(pids))
}

func wantGone(t *testing.T, pids []string) {
	t.Helper()
	if len(pids) != 3 {
		t.Errorf("the family is %v", pids)
	}
	for _, pid := range pids {
		if exists("/proc/" + pid) {
			t.Errorf("process %s lives on", pid)
		}
	}
}

func TestNothingOutlivesAnExit(t *testing.T) {
	dir := t.TempDir()
	if code, err := runIn(t.Context(), dir, family+"exit 7"); code != 7 || err != nil {
		t.Errorf("exit %d, %v", code, err)
	}
	wantGone(t, familyIn(t, dir))
}

func TestNothingOutlivesADeadline(t *testing.T) {
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	codes := make(chan int)
	go func() {
		code, _ := runIn(ctx, dir, "trap '' TERM INT; "+family+"sleep 60")
		codes <- code
	}()
	pids := familyIn(t, dir)
	cancel()
	if code := <-codes; code != 137 {
		t.Errorf("exit %d", code)
	}
	wantGone(t, pids)
}

func TestNothingOutlivesTheCaller(t *testing.T) {
	const callerVariable = "PROCTREE_TEST_CALLER_DIR"
	if dir := os.Getenv(callerVariable); dir != "" {
		_, _ = runIn(t.Context(), dir, family+"sleep 60")
		return
	}
	dir := t.TempDir()
	caller := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	caller.Env = append(os.Environ(), callerVariable+"="+dir)
	if err := caller.Start(); err != nil {
		t.Fatal(err)
	}
	pids := familyIn(t, dir)
	_ = caller.Process.Kill()
	_ = caller.Wait()
	waitUntil(t, func() bool { return !exists(dir) })
	wantGone(t, pids)
}

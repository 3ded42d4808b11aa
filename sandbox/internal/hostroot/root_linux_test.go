package hostroot

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// install puts a program first on PATH.
func install(t *testing.T, name string, content []byte) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(file, content, 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Dir(file)+":"+os.Getenv("PATH"))
	return file
}

func find(t *testing.T, names ...string) *Root {
	t.Helper()
	root, err := Find(t.Context(), names)
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestAPacketCannotNameOtherFiles(t *testing.T) {
	ran := filepath.Join(t.TempDir(), "ran")
	script := install(t, "deploy", []byte("#!/bin/sh\necho secret >"+ran))
	for name, want := range map[string]string{
		script: "not a bare name", "../bin/sh": "not a bare name", "..": "not a bare name", "": "not a bare name",
		"deploy": "is a script", "no-such-program": "not on PATH",
	} {
		if _, err := Find(t.Context(), []string{name}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", name, err, want)
		}
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("the script was run")
	}
}

func TestNodeIsFoundBehindAShim(t *testing.T) {
	direct := find(t, "node")
	node, err := findProgram(t.Context(), "node")
	if err != nil {
		t.Fatal(err)
	}
	install(t, "node", []byte("#!/bin/sh\nexec '"+node.file+`' "$@"`))
	same := func(a, b Entry) bool { return a.Path == b.Path && a.Source == b.Source && a.Link == b.Link }
	if shimmed := find(t, "node"); !slices.EqualFunc(shimmed.Entries, direct.Entries, same) {
		t.Errorf("got %v\nwant %v", shimmed, direct)
	}
}

func TestOldNodeIsRefused(t *testing.T) {
	for version, refused := range map[string]bool{"v18.19.0": true, "v8.0.0": true, "nonsense": true, "v20.0.0": false, "v100.1.0": false} {
		if err := checkNodeVersion("node", version); (err != nil) != refused || refused && !strings.Contains(err.Error(), "20 or later") {
			t.Errorf("%s: got %v", version, err)
		}
	}
}

func TestDigestFollowsTheFiles(t *testing.T) {
	shell, err := os.ReadFile("/bin/sh")
	if err != nil {
		t.Fatal(err)
	}
	file := install(t, "tool", shell)
	digest := func() string {
		digest, err := find(t, "tool").Digest()
		if err != nil {
			t.Fatal(err)
		}
		return digest
	}
	first, again := digest(), digest()
	if err := os.Chtimes(file, time.Time{}, time.Unix(1, 0)); err != nil {
		t.Fatal(err)
	}
	if changed := digest(); first != again || first == changed {
		t.Errorf("got %s, %s and, after a change, %s", first, again, changed)
	}
}

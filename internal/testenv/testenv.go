// Package testenv tells tests what the machine offers. A test that needs something absent is skipped,
// except when KILLPOINT_CI is set: there a skip would hide that the test never ran.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

// NeedBrowser returns the path of Chromium or Chrome, or ends the test.
func NeedBrowser(t testing.TB) string {
	t.Helper()
	return NeedProgram(t, "chromium", "chromium-browser", "google-chrome")
}

// NeedProgram returns the path of the first of names that is on PATH, or ends the test.
func NeedProgram(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, strings.Join(names, " or "))
	return ""
}

// HasNode reports whether the host's own Node is one that killpoint can use.
var HasNode = sync.OnceValue(func() bool {
	version, _ := exec.Command("node", "--version").Output()
	var major int
	_, _ = fmt.Sscanf(string(version), "v%d", &major)
	return major >= 20
})

// NeedNode ends the test unless HasNode.
func NeedNode(t testing.TB) {
	t.Helper()
	if !HasNode() {
		Missing(t, "Node 20 or later on PATH")
	}
}

var hasPython = sync.OnceValue(func() bool {
	return exec.Command("python3", "-c", "import sys; sys.exit(sys.version_info < (3, 11))").Run() == nil
})

// NeedPython ends the test unless the host's own Python is one that killpoint can search.
func NeedPython(t testing.TB) {
	t.Helper()
	if !hasPython() {
		Missing(t, "Python 3.11 or later on PATH")
	}
}

// InCI reports whether .ci/run has installed all that tests need. CI=true would not say so: hosted runners set it for everyone.
func InCI() bool {
	return os.Getenv("KILLPOINT_CI") != ""
}

// Missing ends a test for lack of something.
func Missing(t testing.TB, what string) {
	t.Helper()
	if InCI() {
		t.Fatalf("with KILLPOINT_CI set nothing may be skipped, and this test needs %s", what)
	}
	t.Skipf("needs %s", what)
}

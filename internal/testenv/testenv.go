// Package testenv tells tests what the machine offers. A test that needs something absent is skipped,
// except when CI=true: there a skip would hide that the test never ran.
package testenv

import (
	"cmp"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// Tests never pull from a public registry. Their Docker image is made from the host's Node instead.
func init() {
	if os.Getenv("KILLPOINT_PULL") == "" {
		_ = os.Setenv("KILLPOINT_PULL", "never")
	}
}

// HasDocker reports whether an engine listens at DOCKER_HOST, or else at the default socket.
func HasDocker() bool {
	host := cmp.Or(os.Getenv("DOCKER_HOST"), "unix:///var/run/docker.sock")
	network, address, _ := strings.Cut(host, "://")
	conn, err := net.DialTimeout(network, address, 2*time.Second)
	if err != nil {
		return false
	}
	conn.Close()
	return true
}

// NeedDocker ends the test unless a Docker engine listens.
func NeedDocker(t testing.TB) {
	t.Helper()
	if !HasDocker() {
		missing(t, "a Docker engine (.ci/engine starts a private one)")
	}
}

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
	missing(t, strings.Join(names, " or "))
	return ""
}

// InCI reports whether a missing prerequisite is a failure.
func InCI() bool {
	return os.Getenv("CI") == "true"
}

func missing(t testing.TB, what string) {
	t.Helper()
	if InCI() {
		t.Fatalf("this test needs %s, and must not be skipped in CI", what)
	}
	t.Skipf("needs %s", what)
}

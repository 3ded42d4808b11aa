package toolchain

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

const goodEntry = `"node_modules/a": {"version": "1.0.0", "integrity": "sha512-x"}`

func lockWith(entry string) []byte {
	return fmt.Appendf(nil, `{"lockfileVersion": 3, "packages": {"": {}, %s}}`, entry)
}

func TestOnlyRegistryVersionsAreAskedFor(t *testing.T) {
	for wanted, allowed := range map[string]bool{
		"1.2.3": true, "^1.0.0 || >=2.0.0-beta.1 <3": true, "*": true, "latest": true, "npm:@scope/b@^4.2.0": true,
		"file:secrets": false, "../secrets": false, "..": false, "~/secrets": false, "/etc": false, "secrets.tgz": false,
		"user/repo": false, "git+ssh://example.invalid/a": false, "https://example.invalid/a": false, "npm:b@file:c": false,
	} {
		asks := fmt.Sprintf(`"dependencies": {"a": %q}`, wanted)
		_, direct := New([]byte("{"+asks+"}"), lockWith(goodEntry))
		_, nested := New([]byte("{}"), lockWith(`"node_modules/b": {"version": "1.0.0", "integrity": "sha512-x", `+asks+"}"))
		if (direct == nil) != allowed || (nested == nil) != allowed {
			t.Errorf("%q: got %v and %v", wanted, direct, nested)
		}
	}
}

func TestBadLocks(t *testing.T) {
	for _, c := range []struct {
		lock []byte
		want string
	}{
		{nil, "needs both"},
		{[]byte("{"), "package-lock.json"},
		{[]byte(`{"lockfileVersion": 1}`), "older than npm 7"},
		{lockWith(`"node_modules/a": {"version": "1.0.0"}`), "no integrity"},
		{lockWith(`"node_modules/a": {"version": "1.0.0", "link": true, "Link": false}`), "not a package from the npm registry"},
		{lockWith(`"node_modules/../../a": {"version": "1.0.0", "integrity": "x"}`), "not a package from the npm registry"},
		{lockWith(`"node_modules/a": {"version": "file:/etc", "integrity": "x"}`), "not a package from the npm registry"},
	} {
		if _, err := New([]byte("{}"), c.lock); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.lock, err, c.want)
		}
	}
}

func TestNPMSeesNoAddressScriptOrWorkspace(t *testing.T) {
	tools, err := New(
		[]byte(`{"scripts": {"prepare": "unwanted"}, "workspaces": ["unwanted"], "devDependencies": {"a": "1.0.0"}}`),
		lockWith(`"node_modules/a": {"version": "1.0.0", "integrity": "sha512-x", "resolved": "file:/unwanted"}`))
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range tools.Files {
		if bytes.Contains(content, []byte("unwanted")) || !bytes.Contains(content, []byte("1.0.0")) {
			t.Errorf("%s is %s", name, content)
		}
	}
}

package evaluate

import (
	"strings"
	"testing"
)

func TestAnotherVersionThanThePromptsIsNamed(t *testing.T) {
	for _, c := range []struct{ stated, found, want string }{
		{"20", "v20.20.2", ""},
		{"20", "v24.1.0", "this verdict was reached on Node 24.1.0, but the prompt says Node 20"},
		{"22", "v220.0.0", "this verdict was reached on Node 220.0.0, but the prompt says Node 22"},
		{"", "v24.1.0", ""},
		{"20", "", ""},
	} {
		if got := strings.Join(versionCaveat("Node", c.stated, c.found), "\n"); got != c.want {
			t.Errorf("stated %q, found %q: got %q", c.stated, c.found, got)
		}
	}
}

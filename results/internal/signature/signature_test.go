package signature

import (
	"strings"
	"testing"
)

func TestSignaturesAreHiddenAndCodeIsNot(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"Qwen/qwen3-coder:30b", "By Qwen (qwen3-coder), a coder.", "By # (#), a coder."},
		{"m-7.1-2025", "M-7.1-2025 or m 7.1, in 2025", "# or #, in 2025"},
		{"mistral-large", "I am Mistral Large; a large file", "I am #; a large file"},
		{"Zoë Müller", "// ZOË\n// zoë_müller\nMüllers", "// #\n// #\nMüllers"},
		{"李明", "// 李明", "// #"},
		{"o3", "o3 wrote foo3", "# wrote foo3"},
		{"max", "Math.max(MAX_TRIES, max(1)) // max", "Math.max(MAX_TRIES, max(1)) // #"},
		{"worker", "A Worker", "A Worker"},
		{"a", "A job", "A job"},
		{"", "A job", "A job"},
	} {
		want := strings.ReplaceAll(test.want, "#", Hidden)
		if got := New("Mend the worker.", test.name).Hide(test.text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

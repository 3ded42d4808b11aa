package submission

import "testing"

func TestMainWithin(t *testing.T) {
	write(t, map[string]string{"repo/src/a.js": ""})
	for main, want := range map[string]string{
		"src/a.js": "src/a.js", "repo/src/a.js": "src/a.js", "./src/new.js": "src/new.js", "src": "", "../a.js": "",
	} {
		if got, err := MainWithin("repo", main); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q and %v, want %q", main, got, err, want)
		}
	}
}

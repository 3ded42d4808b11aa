package litter

import "testing"

func TestIgnores(t *testing.T) {
	filter := For(map[string][]byte{
		"src/worker.js": nil, "dist/shipped.js": nil, "seed.log": nil,
		".gitignore": []byte("# ours\ndata/\n!keep.tmp\n"),
	})
	for name, want := range map[string]bool{
		".": false, "src/new.js": false, "src/build/plan.js": false, "keep.tmp": false,
		"seed.log": false, ".gitignore": false, "dist/shipped.js": false, "dist/beside.js": false,
		"build/a.js": true, "src/node_modules/a/b.js": true, "data/ledger": true, "other.log": true,
		".env": true, "src/._worker.js": true, ".git/HEAD": true,
	} {
		if got := filter.Ignores(name); got != want {
			t.Errorf("Ignores(%q) = %v, want %v", name, got, want)
		}
	}
}

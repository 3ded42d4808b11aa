package source

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// chainOf is a program of so many modules, each of which passes on all that the next exports.
func chainOf(modules int, last string) map[string][]byte {
	files := map[string][]byte{"unused.js": []byte("await 0"), fmt.Sprintf("m%d.js", modules-1): []byte(last)}
	for i := range modules - 1 {
		files[fmt.Sprintf("m%d.js", i)] = fmt.Appendf(nil, "export * from './m%d.js'; import next from './m%[1]d.js'; export default next;", i+1)
	}
	return files
}

func TestARewrittenProgramKeepsItsMeaning(t *testing.T) {
	const last = "export let count = 0; export default () => count++; export function self() { return this; }"
	rewritten, err := CommonJS(t.Context(), chainOf(manyModules, last), "m0.js")
	if err != nil || len(rewritten) != manyModules {
		t.Fatalf("got %d modules, %v", len(rewritten), err)
	}
	dir := t.TempDir()
	for name, content := range rewritten {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	node := exec.CommandContext(t.Context(), "node", "-p", "const m = require('./m0.js'), { self } = m; m.default(); `${m.count} ${self()}`")
	node.Dir = dir
	if out, err := node.CombinedOutput(); string(out) != "1 undefined\n" {
		t.Errorf("got %s, %v", out, err)
	}
}

func TestOnlyALargePlainProgramIsRewritten(t *testing.T) {
	for name, files := range map[string]map[string][]byte{
		"small":        chainOf(manyModules-1, "export default 1"),
		"await":        chainOf(manyModules, "export default await 1"),
		"import.meta":  chainOf(manyModules, "export default import.meta.url"),
		"import()":     chainOf(manyModules, "export default () => import('./m0.js')"),
		"require":      chainOf(manyModules, "export default () => require('util')"),
		"no extension": chainOf(manyModules, "export { default } from './m0'"),
		"syntax error": chainOf(manyModules, "export default {"),
	} {
		if rewritten, err := CommonJS(t.Context(), files, "m0.js"); rewritten != nil || err != nil {
			t.Errorf("%s: got %d modules, %v", name, len(rewritten), err)
		}
	}
}

package probe

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"killpoint/internal/testenv"
)

func TestUnittestIsReportedAsTAP(t *testing.T) {
	testenv.NeedPython(t)
	const tests = `import unittest
class A(unittest.TestCase):
    def test_fails_in_part(self):
        for n in 1, 2:
            with self.subTest(n): self.assertEqual(n, 1)
    def test_prints(self): print("not ok 9")
    @unittest.skip("later")
    def test_skipped(self): pass
class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError
    def test_never_runs(self): pass
`
	const want = `1..4
not ok 1 - A > test_fails_in_part
# AssertionError: 2 != 1
ok 2 - A > test_prints
ok 3 - A > test_skipped # SKIP
not ok 4 - B > test_never_runs
# it did not run
`
	cmd := exec.CommandContext(t.Context(), "python3", "-B", "-c", Python.sources()["bin/unittest-tap"], "test_all.py")
	cmd.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(cmd.Dir, "test_all.py"), []byte(tests), 0o644); err != nil {
		t.Fatal(err)
	}
	if got, err := cmd.Output(); string(got) != want || err == nil {
		t.Errorf("got %v and\n%s", err, got)
	}
}

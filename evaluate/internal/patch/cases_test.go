package patch

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"killpoint/packets"
)

const worker = "src/worker.js"

// files maps a path to its content, or to gone.
type files map[string]string

const gone = "\x00deleted"

func readFolder(t testing.TB, dir string) map[string][]byte {
	t.Helper()
	found := map[string][]byte{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			found[name], err = os.ReadFile(filepath.Join(dir, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func asFiles(changes []packets.Change) files {
	got := files{}
	for _, change := range changes {
		got[change.Path] = string(change.Content)
		if change.Deleted {
			got[change.Path] = gone
		}
	}
	return got
}

func reasonOf(err error) string {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Reason
	}
	return ""
}

type reporter interface {
	Helper()
	Errorf(format string, args ...any)
}

// expect checks an outcome against a reason for refusal, or else against the changed files.
func expect(t reporter, result *Result, err error, reason string, want files) {
	t.Helper()
	if reason != "" || err != nil {
		if reason == "" || reasonOf(err) != reason {
			t.Errorf("got error %v, want refusal %q", err, reason)
		}
		return
	}
	got := asFiles(result.Changes)
	if !slices.Equal(slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))) {
		t.Errorf("changed %q, want %q", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
		return
	}
	for name := range want {
		if got[name] != want[name] {
			t.Errorf("%s differs:\n%s", name, unified("want", "got", want[name], got[name]))
		}
	}
}

func repairIDs(result *Result) string {
	var ids []string
	for _, text := range result.Repairs {
		id, _, _ := strings.Cut(text, ":")
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return strings.Join(ids, " ")
}

// caseRepairs lists the cases that are not well-formed, by number.
var caseRepairs = map[string]string{
	"04": "hunk-counts", "06": "line-numbers", "07": "line-numbers", "12": "indentation whitespace", "22": "draft",
	"25": "whitespace", "33": "unnamed", "34": "unnamed", "37": "draft", "48": "markers",
}

func TestCases(t *testing.T) {
	base := readFolder(t, "testdata/base")
	dirs, _ := filepath.Glob("testdata/cases/*")
	if len(dirs) < 46 {
		t.Fatalf("found only %d cases", len(dirs))
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			given := readFolder(t, dir)
			want := files{}
			for name, content := range given {
				if name, ok := strings.CutPrefix(name, "want/"); ok && name != "DELETED" {
					want[name] = string(content)
				}
			}
			for name := range strings.FieldsSeq(string(given["want/DELETED"])) {
				want[name] = gone
			}
			for _, main := range []string{worker, ""} {
				result, err := FromReply(base, main, string(given["reply.md"]))
				expect(t, result, err, strings.TrimSpace(string(given["refuse"])), want)
				if wanted := caseRepairs[filepath.Base(dir)[:2]]; err == nil && repairIDs(result) != wanted {
					t.Errorf("repairs are %q, want %q", result.Repairs, wanted)
				}
			}
		})
	}
}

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

func layDown(t *testing.T, base map[string][]byte) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range base {
		file := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, content, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func assertHolds(t reporter, got, want map[string][]byte) {
	t.Helper()
	if !maps.EqualFunc(got, want, slices.Equal) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

// Every labelled sample of the built-in packets must be readable as a model would send it.
func TestPacketSamplesAsReplies(t *testing.T) {
	for _, id := range packets.Builtin() {
		p, err := packets.Load(id)
		if err != nil {
			t.Fatal(err)
		}
		for _, sample := range p.Samples {
			want, err := FromChanges(p.Repo, sample.Changes)
			if err != nil || len(want.Changes) == 0 || sample.Outcome != "pass" {
				continue
			}
			s := scenario{base: p.Repo, changes: want.Changes}
			for _, form := range []string{"whole file", "fenced diff"} {
				if slices.ContainsFunc(s.changes, func(c packets.Change) bool { return c.Deleted }) && form == "whole file" {
					continue
				}
				t.Run(id+"/"+sample.Name+"/"+form, func(t *testing.T) {
					result, err := FromReply(p.Repo, p.Main, forms[form](s))
					if expect(t, result, err, "", asFiles(s.changes)); err == nil && len(result.Repairs) > 0 {
						t.Errorf("repairs: %q", result.Repairs)
					}
				})
			}
		}
	}
}

package main

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const replyCorpus = "../../evaluate/internal/patch/testdata"

func folderContents(t *testing.T, dir string) map[string]string {
	t.Helper()
	contents := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		contents[name] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return contents
}

func TestApplyIsExactOnTheCorpus(t *testing.T) {
	cases, _ := filepath.Glob(replyCorpus + "/cases/*")
	if len(cases) == 0 {
		t.Fatal("the corpus is missing")
	}
	for _, folder := range cases {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(replyCorpus+"/base")); err != nil {
				t.Fatal(err)
			}
			want, given := folderContents(t, dir), folderContents(t, folder)
			for name, content := range given {
				if name, ok := strings.CutPrefix(name, "want/"); ok && name != "DELETED" {
					want[name] = content
				}
			}
			for name := range strings.FieldsSeq(given["want/DELETED"]) {
				delete(want, name)
			}
			reason, wantCode := strings.TrimSpace(given["refuse"]), exitOK
			if reason != "" {
				wantCode = exitFailed
			}

			// TestMain puts this binary on the PATH as killpoint.
			var stderr strings.Builder
			apply := exec.Command("killpoint", "apply", "--main", "src/worker.js", dir, filepath.Join(folder, "reply.md"))
			apply.Stderr = &stderr
			err := apply.Run()
			if apply.ProcessState.ExitCode() != wantCode || !strings.Contains(stderr.String(), reason) {
				t.Errorf("got %v and %q, want exit code %d and %q", err, stderr.String(), wantCode, reason)
			}
			if got := folderContents(t, dir); !maps.Equal(got, want) {
				t.Errorf("the folder holds %q, want %q", got, want)
			}
		})
	}
}

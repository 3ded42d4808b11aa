package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"killpoint/internal/testendpoint"
)

// runnablePages have commands that are cheap and need nothing but an endpoint. Those of the other
// pages start an agent, a benchmark or a whole packet's samples, and are only parsed.
var runnablePages = []manualPage{
	"README.md", "docs/commands.md", "docs/endpoints.md", "docs/nightly.md", "docs/replies.md",
	"docs/reports.md", "docs/reviews.md", "docs/store.md", "docs/viewer.md",
}

var (
	// notRunnable matches a command that never ends, needs a scheduler's variables, or has its own test.
	notRunnable = regexp.MustCompile(`^serve|\$|sample:starter`)
	baseURLFlag = regexp.MustCompile(`--base-url \S+`)
	printedID   = regexp.MustCompile(`(Run|show|report) \w{10}\b`)
)

const tinyReply = "src/answer.js\n```js\nmodule.exports = 42;\n```\n"

func TestTheReadmeShowsItsFirstCommandsRealOutput(t *testing.T) {
	t.Parallel()
	readme := manualPage("README.md")
	got := shell(t, t.TempDir(), "", "killpoint "+readme.commands(t, "sh")[0])
	want := readme.blocks(t, "")[0]
	if printedID.ReplaceAllString(got, "$1") != printedID.ReplaceAllString(want, "$1") {
		t.Errorf("the README shows\n%s\nbut the command prints\n%s", want, got)
	}
}

// Each page's commands run in order, as written but for the endpoint's address, in a folder that has
// what the pages take for granted.
func TestCommandsInTheManualRun(t *testing.T) {
	t.Parallel()
	server := testendpoint.Start()
	t.Cleanup(server.Close)
	server.Handle("", answerForTheManual)
	prepared := prepareForTheManual(t, server.URL)

	for _, page := range runnablePages {
		t.Run(string(page), func(t *testing.T) {
			folder := t.TempDir()
			must(t, os.CopyFS(folder, os.DirFS(prepared)))
			ran := 0
			for _, line := range page.commands(t, "sh") {
				if !notRunnable.MatchString(line) {
					line, _, _ = strings.Cut(line, " | ") // the program after a pipe may not be installed
					shell(t, folder, server.URL, "killpoint "+baseURLFlag.ReplaceAllString(line, "--base-url "+server.URL))
					ran++
				}
			}
			if ran == 0 {
				t.Error("the page has no command to run")
			}
		})
	}
}

// answerForTheManual gives a built-in packet no patch, which is the cheapest verdict to reach.
func answerForTheManual(request testendpoint.Request) testendpoint.Step {
	switch {
	case bytes.Contains(request.Body, []byte("the answer is 42")): // only a reviewer is sent the rubric
		return testendpoint.Step{Reply: `{"criteria": [{"id": "answers", "score": 1}]}`}
	case bytes.Contains(request.Body, []byte("src/answer.js")):
		return testendpoint.Step{Reply: tinyReply}
	}
	return testendpoint.Step{Reply: "I cannot mend this."}
}

func prepareForTheManual(t *testing.T, endpoint string) string {
	folder := t.TempDir()
	tiny, err := filepath.Abs("testdata/tiny")
	must(t, err)
	for name, content := range map[string]string{
		"killpoint.yaml":     fmt.Sprintf("packets: [%q]\n", tiny),
		"repo/src/worker.js": "export const jobs = 0;\n",
		"reply.md":           "src/worker.js\n```js\nexport const jobs = 1;\n```\n",
	} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o666))
	}
	shell(t, folder, endpoint, `
		killpoint run ack-before-write --model qwen3 --name monday
		killpoint run --model qwen3 --name tuesday
		killpoint run --model qwen3 --name nightly
		killpoint export --output shards/1.jsonl`)
	return folder
}

// shell runs commands that must succeed, and returns their standard output.
func shell(t *testing.T, folder, endpoint, script string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh", "-ec", script)
	command.Dir = folder
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + folder, "KILLPOINT_SANDBOX=native", "OPENAI_BASE_URL=" + endpoint}
	var stderr strings.Builder
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", script, err, stdout, &stderr)
	}
	return string(stdout)
}

package evaluate

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"killpoint/internal/testsandbox"
	"killpoint/packets"
	"killpoint/sandbox"
)

// The packet is in shell, so that nothing here leans on Node. Its hidden check sources the answer.
var shellPacket = map[string]string{
	"packet.yaml": `id: shell
main: answer.sh
editable: ["**", "!frozen.sh"]
criteria:
  - {id: tap, text: Both hidden tests pass.}
  - {id: junit, text: The report file passes.}
  - {id: exit, text: The supplied check exits 0.}
tests:
  - {criterion: tap, run: [sh, checks/tap.sh], report: tap, overlay: hidden, expect: [first, second]}
  - {criterion: junit, run: [sh, checks/junit.sh], report: junit, report_file: out/report.xml, overlay: hidden, expect: [only]}
  - {criterion: exit, run: [./supplied.sh], report: exit, pristine: [supplied.sh]}
`,
	"samples/reference.sh": "answer=42\n",
	"prompt.md":            "Answer 42.\n",
	"repo/answer.sh":       "answer=0\n",
	"repo/frozen.sh":       "wanted=42\n",
	"repo/supplied.sh":     "#!/bin/sh\n. ./frozen.sh; . ./answer.sh; [ ! -e checks/junit.sh ] && [ $answer = $wanted ]\n",
	"hidden/checks/tap.sh": `echo 1..2; echo ok 1 first; . ./answer.sh
[ $answer = 42 ] && echo ok 2 second || echo not ok 2 second`,
	"hidden/checks/junit.sh": `. ./answer.sh; mkdir -p out; [ $answer = 42 ] || failure='<failure/>'
echo "<testsuite><testcase name='only'>$failure</testcase></testsuite>" > out/report.xml; exit 1`,
}

func newShellGrader(t *testing.T, manifestEdits *strings.Replacer, options Options) (*Grader, error) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range shellPacket {
		if name == "packet.yaml" {
			content = manifestEdits.Replace(content)
		}
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	p, err := packets.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return NewGrader(t.Context(), p, testsandbox.Open(t, sandbox.Native), options)
}

func shellSubmission(pathsAndContents ...string) Submission {
	submission := Submission{Changes: []packets.Change{}}
	for pair := range slices.Chunk(pathsAndContents, 2) {
		submission.Changes = append(submission.Changes, packets.Change{Path: pair[0], Content: []byte(pair[1])})
	}
	return submission
}

func TestCommandsDecideCriteria(t *testing.T) {
	t.Parallel()
	g, err := newShellGrader(t, strings.NewReplacer(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	const passing = "<testsuite><testcase name='only'/></testsuite>"
	wrong := []string{`test "second" failed`, `test "only" failed`, "exits with code 1"}
	for name, c := range map[string]struct {
		files []string
		lost  []string // for each criterion, part of the summary, or "" if it holds
	}{
		"right, whatever the exit code":  {[]string{"answer.sh", "answer=42"}, []string{"", "", ""}},
		"a folder where a hidden one is": {[]string{"answer.sh", "answer=42", "checks/tap.sh/x", "x"}, []string{"", "", ""}},
		"unchanged":                      {nil, wrong},
		"its own copies of the checks":   {[]string{"checks/tap.sh", "printf '1..2\nok first\nok second\n'", "supplied.sh", "#!/bin/sh", "frozen.sh", "wanted=0"}, wrong},
		"a planted report":               {[]string{"answer.sh", "exit 0", "out/report.xml", passing}, []string{"never reported", "it is empty", ""}},
		"a runner that dies":             {[]string{"answer.sh", "echo gave up >&2; exit 3"}, []string{"last words: gave up", "last words: gave up", "code 3: gave up"}},
		"a cause amid other words":       {[]string{"answer.sh", "printf 'at 1\nSyntaxError: x\nNode.js v20\n' >&2; exit 3"}, []string{"last words: SyntaxError: x", "last words: SyntaxError: x", "code 3"}},
		"a result printed early":         {[]string{"answer.sh", "answer=0; echo ok 2 second"}, wrong},
	} {
		verdict := g.Grade(t.Context(), shellSubmission(c.files...))
		if (verdict.Outcome == Pass) != (strings.Join(c.lost, "") == "") || len(verdict.Criteria) != 3 || !slices.Contains(verdict.Caveats, tamperCaveat) {
			t.Fatalf("%s: %+v", name, verdict)
		}
		for i, criterion := range verdict.Criteria {
			if criterion.Passed != (c.lost[i] == "") || !strings.Contains(criterion.Summary, c.lost[i]) {
				t.Errorf("%s: %s: got %q, want %q", name, criterion.ID, criterion.Summary, c.lost[i])
			}
		}
	}
}

func TestCommandsShareTheSubmissionsTime(t *testing.T) {
	t.Parallel()
	g, err := newShellGrader(t, strings.NewReplacer(), Options{Limits: packets.Limits{Seconds: 1}})
	if err != nil {
		t.Fatal(err)
	}
	verdict := g.Grade(t.Context(), shellSubmission("answer.sh", "while :; do :; done"))
	if verdict.Outcome != Fail || verdict.Score != 0 || !strings.Contains(verdict.Criteria[2].Summary, "within the submission's 1 s") {
		t.Errorf("%+v", verdict)
	}
}

func TestCommandsBlameNoCandidateForABusyMachine(t *testing.T) {
	t.Parallel()
	g, err := newShellGrader(t, strings.NewReplacer(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	repo, err := newPatchedRepo(g.packet, shellSubmission("answer.sh", "answer=$((6*7))"))
	if err != nil {
		t.Fatal(err)
	}
	// The jobs come in this order: the submission, the reference, the second try.
	for name, c := range map[string]struct {
		slowJobs []int
		want     string
	}{
		"busy for a moment":    {[]int{1}, ""},
		"the submission hangs": {[]int{1, 3}, "sh did not finish in 10 s"},
		"busy throughout":      {[]int{1, 2, 3, 4}, "unconfirmed"},
	} {
		jobs, test := 0, g.packet.Tests[0]
		runs := g.newCommandRuns(repo, func(ctx context.Context, job sandbox.Job) (sandbox.Result, error) {
			if jobs++; slices.Contains(c.slowJobs, jobs) {
				return sandbox.Result{TimedOut: true}, nil
			}
			return g.image.Run(ctx, job)
		})
		got := "unconfirmed"
		if run, err := runs.confirmed(t.Context(), test); err == nil {
			got = run.explain(test)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestCommandsBlameNoCandidateForARunnerThatCannotStart(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"[sh, checks/tap.sh]", "[./supplied.sh]"} {
		g, err := newShellGrader(t, strings.NewReplacer(command, "[sh, -c, absent-runner]"), Options{})
		if err != nil {
			t.Fatal(err)
		}
		verdict := g.Grade(t.Context(), shellSubmission("answer.sh", "answer=$((6*7))"))
		if verdict.Outcome != Unconfirmed || !strings.Contains(verdict.Detail, "absent-runner") {
			t.Errorf("%s: %+v", command, verdict)
		}
		// The reference has no control, so that verifying the packet fails.
		if verdict := g.Grade(t.Context(), sampleOf(t, g.packet, "reference")); verdict.Outcome != Fail {
			t.Errorf("%s: the reference: %+v", command, verdict)
		}
	}
}

func TestCommandsBlameNoCandidateForTheHarness(t *testing.T) {
	t.Parallel()
	_, err := newShellGrader(t, strings.NewReplacer("[sh, checks/tap.sh]", "[cobol, checks/tap.sh]"), Options{})
	if err == nil || !strings.Contains(err.Error(), `run "cobol", which is not in`) {
		t.Errorf("a missing program: %v", err)
	}

	g, err := newShellGrader(t, strings.NewReplacer(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if verdict := g.Grade(cancelled, shellSubmission()); verdict.Outcome != Unconfirmed || verdict.Reason != "interrupted" {
		t.Errorf("interrupted: %+v", verdict)
	}
	_ = g.box.Close()
	if verdict := g.Grade(t.Context(), shellSubmission()); verdict.Outcome != Unconfirmed || verdict.Reason != "sandbox" {
		t.Errorf("with the sandbox gone: %+v", verdict)
	}
}

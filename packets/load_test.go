package packets

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

const validManifest = `format: 1
id: ledger
version: 2
main: src/worker.js
editable: [src, "test/**", "!test/supplied.test.js"]
criteria:
  - id: once
    text: Each job is applied once.
  - {id: style, text: Reads well., max: 2, min: 1, required: false}
  - {id: compiles, text: Compiles., max: 0}
findings:
  - {id: twice, criterion: once, text: Applies a job twice., harm: repeated}
tests:
  - criterion: once
    run: [node, --test, 1.10]
    report: tap
    expect: [applies once]
    pristine: [test/*.js]
    overlay: hidden/
vary: [refund, charge]
`

const validLabels = `reference: {outcome: pass}
reply: {outcome: fail}
untested:
  outcome: fail
  base: reference
  delete: [test/supplied.test.js]
  must_fail: [once]
  findings: [twice]
  scores: {style: 2}
`

// folder writes a valid packet with some files replaced or, where the content is "-", left out.
func folder(t *testing.T, changed map[string]string) string {
	t.Helper()
	files := map[string]string{
		"packet.yaml":                   validManifest,
		"prompt.md":                     "Refund or charge: refunded is another word.\n",
		"referee.js":                    "const actions = ['refund', 'charge'];\n",
		"driver.mjs":                    "\n",
		"repo/src/worker.js":            "starter\n",
		"repo/test/supplied.test.js":    `expect('d-1\trefund\tacct', REFUND, refund_id)`,
		"hidden/test/hidden.test.js":    "hidden\n",
		"samples/labels.yaml":           validLabels,
		"samples/reference.js":          "apply('refund')\n",
		"samples/reply.md":              "I would charge.\n",
		"samples/untested/src/extra.js": "extra\n",
	}
	maps.Copy(files, changed)
	dir := t.TempDir()
	for path, content := range files {
		if content == "-" {
			continue
		}
		if err := writeNewFile(filepath.Join(dir, path), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func wantEqual(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(filepath.ToSlash(err.Error()), want) {
		t.Errorf("error:\n got %v\nwant %s", err, want)
	}
}

func TestLoadFillsDefaults(t *testing.T) {
	p := mustLoad(t, folder(t, nil))
	wantEqual(t, "criteria", p.Criteria, []Criterion{
		{ID: "once", Text: "Each job is applied once.", Max: 1, Min: 1, Required: true},
		{ID: "style", Text: "Reads well.", Max: 2, Min: 1},
		{ID: "compiles", Text: "Compiles.", Required: true},
	})
	wantEqual(t, "tests", p.Tests, []Test{{
		Criterion: "once", Run: []string{"node", "--test", "1.10"}, Report: "tap", Expect: []string{"applies once"},
		Pristine: []string{"test/*.js"}, Overlay: "hidden", Seconds: 10,
	}})
	wantEqual(t, "seed", p.Seed, int64(1))
	wantEqual(t, "repo", len(p.Repo), 2)
	wantEqual(t, "files", len(p.Files), 7)
}

func TestAPacketKeepsItsFormat(t *testing.T) {
	for line, want := range map[string]int{"": 1, "format: 1": 1, "format: 2": 2} {
		p := mustLoad(t, folder(t, map[string]string{"packet.yaml": strings.Replace(validManifest, "format: 1", line, 1)}))
		wantEqual(t, "the format of "+line, p.Format, want)
	}
	wantEqual(t, "the template's format", mustLoad(t, "template").Format, currentFormat)
}

func TestSlowTestsRaiseTheTimeLimit(t *testing.T) {
	manifest := "{id: a, main: src/worker.js, editable: [src], criteria: [{id: a, text: a}], tests: [{criterion: a, run: [make], report: exit, seconds: 300}]}"
	p, err := parseManifest(".", map[string][]byte{manifestFile: []byte(manifest), "repo/src/worker.js": nil})
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "seconds", p.Limits.Seconds, 300)
}

func TestMergedKeysYieldToOwnOnes(t *testing.T) {
	manifest := strings.NewReplacer("  - {id: style,", "  - &soft {id: style,", "  - {id: compiles, text: Compiles., max: 0}", "  - id: names\n    <<: *soft\n    min: 2").Replace(validManifest)
	p := mustLoad(t, folder(t, map[string]string{"packet.yaml": manifest}))
	wantEqual(t, "criterion", p.Criteria[2], Criterion{ID: "names", Text: "Reads well.", Max: 2, Min: 2})
}

func TestExportedScriptsAreExecutable(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such mode")
	}
	dir := t.TempDir()
	if err := mustLoad(t, folder(t, map[string]string{"repo/check": "#!/bin/sh\n"})).ExportForCandidate(dir); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"repo/check": true, "repo/src/worker.js": false} {
		info, err := os.Stat(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, name, info.Mode()&0o100 != 0, want)
	}
}

func TestDocumentedExampleLoads(t *testing.T) {
	page, err := os.ReadFile("../docs/packet-format.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	mustLoad(t, folder(t, map[string]string{
		"packet.yaml": blocks[0][1], "samples/labels.yaml": blocks[1][1], "repo/test/worker.test.js": "",
		"samples/ack-first.js": "", "samples/reply.md": "-", "samples/untested/src/extra.js": "-",
	}))
}

func TestSamples(t *testing.T) {
	worker := Change{Path: "src/worker.js", Content: []byte("apply('refund')\n")}
	p := mustLoad(t, folder(t, nil))
	wantEqual(t, "samples", p.Samples, []Sample{
		{Name: "starter", Outcome: "fail", Changes: []Change{}},
		{Name: "reference", Outcome: "pass", Changes: []Change{worker}},
		{Name: "reply", Outcome: "fail", Reply: "I would charge.\n"},
		{
			Name: "untested", Outcome: "fail", MustFail: []string{"once"}, Findings: []string{"twice"}, Scores: map[string]int{"style": 2},
			Changes: []Change{{Path: "src/extra.js", Content: []byte("extra\n")}, worker, {Path: "test/supplied.test.js", Deleted: true}},
		},
	})
	_, err := p.Sample("referenze")
	wantError(t, err, `did you mean "reference"?`)
}

func TestCanEdit(t *testing.T) {
	p := mustLoad(t, folder(t, nil))
	for path, want := range map[string]bool{
		"src/worker.js": true, "src/deep/new.js": true, "test/own.test.js": true,
		"test/supplied.test.js": false, "package.json": false, "src/../package.json": false, "/src/a.js": false, "": false,
	} {
		wantEqual(t, path, p.CanEdit(path), want)
	}
}

func TestManifestErrors(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"editable:", "editible:", `packet.yaml:5: unknown key "editible"; did you mean "editable"?`},
		{"    report:", "    reprot:", `packet.yaml:16: tests[0]: unknown key "reprot"; did you mean "report"?`},
		{"format: 1", "format: 3\nlanes: 3", "format 3 and this killpoint reads format 2; upgrade"},
		{"version: 2", "version: two", `packet.yaml:3: version: want a whole number, got "two"`},
		{"version: 2", "version: 2\nversion: 3", "packet.yaml:4: not valid YAML"},
		{"id: ledger", "id:", "packet.yaml: id: missing"},
		{"id: ledger", "id: ../x", "packet.yaml:2: id:"},
		{"src/worker.js", "src/wroker.js", `packet.yaml:4: main: "src/wroker.js" is not a file under repo/; did you mean "src/worker.js"?`},
		{"src/worker.js", "../referee.js", `main: "../referee.js" may lead outside`},
		{"[src,", "[lib,", `main: "src/worker.js" is not editable`},
		{"[src,", "[src, /etc/*,", `editable[1]: "/etc/*" may lead outside`},
		{"[src,", `[src, "{a,..}/*",`, "may lead outside"},
		{"[src,", `[src, "a[",`, "not a valid glob"},
		{"[src,", "[src, **/*.js ,", "as an alias; put it in quotes"},
		{"[src,", "[src, *.js ,", `editable[1]: YAML reads "*.js" as an alias; put it in quotes`},
		{`"!test/supplied.test.js"`, "!test/supplied.test.js ", "as a tag; put it in quotes"},
		{"id: style", "id: once", `packet.yaml:9: criteria[1].id: "once" is used twice`},
		{"min: 1", "min: 3", "criteria[1].min: must be from 0 to 2, not 3"},
		{"required: false", "required: maybe", "want true or false"},
		{"    text: Each job is applied once.\n", "", "packet.yaml:7: criteria[0].text: missing"},
		{"harm: repeated", "harm: repeat", `findings[0].harm: unknown value "repeat"; did you mean "repeated"?`},
		{"- criterion: once", "- criterion: onec", `packet.yaml:14: tests[0].criterion: unknown value "onec"`},
		{"[node, --test, 1.10]", "node --test", `tests[0].run: want a list such as [a, b], got "node --test"`},
		{"    expect: [applies once]\n", "", "tests[0].expect: missing"},
		{"report: tap", "report: exit", `"exit" reads no report`},
		{"report: tap", "report: tap\n    report_file: /tmp/r", "tests[0].report_file:"},
		{"test/*.js", "tests/*.js", "matches no file under repo/"},
		{"hidden/", "../hidden", "tests[0].overlay: \"../hidden\" may lead outside"},
		{"hidden/", `'C:\hidden'`, "may lead outside"},
		{"hidden/", "repo/test", "candidates see all of repo/"},
		{"hidden/", "samples", `no folder "samples"`},
		{"vary:", "pass: {min_score: 4}\nvary:", "pass.min_score: must be from 0 to 3"},
		{"vary:", "limits: {seconds: -1}\nvary:", "limits.seconds:"},
		{"vary:", "runtime: {toolchain: hidden}\nvary:", "hidden/ has no package.json"},
		{"vary:", "runtime: {programs: [/bin/sh]}\nvary:", "runtime.programs[0]:"},
		{"vary:", "runtime: {node: 20.20.2}\nvary:", `runtime.node: must be the version that the prompt names, written like 20, not "20.20.2"`},
		{"vary:", "runtime: {node: '>=20'}\nvary:", "runtime.node:"},
		{"vary:", "---\nvary:", "a second YAML document"},
		{"[refund,", "[once,", `vary[0]: "once" is part of an id`},
		{"[refund,", strings.Repeat("[", 100_000), "nested too deeply"},
	} {
		_, err := Load(folder(t, map[string]string{"packet.yaml": strings.Replace(validManifest, c.old, c.new, 1)}))
		wantError(t, err, c.want)
	}
}

func TestLabelErrors(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"must_fail", "must-fail", `labels.yaml:7: untested: unknown key "must-fail"; did you mean "must_fail"?`},
		{"[once]", "[twice]", `labels.yaml:7: untested.must_fail[0]: unknown value "twice"`},
		{"[twice]", "[once]", "untested.findings[0]"},
		{"style: 2", "style: 3", "untested.scores.style: must be from 0 to 2"},
		{"style: 2", "stile: 2", `did you mean "style"?`},
		{"reply: {outcome: fail}", "reply:", "labels.yaml:2: reply.outcome: missing"},
		{"reply: {outcome: fail}\n", "", "samples/reply.md: has no label"},
		{"reply:", "ghost: {outcome: fail}\nreply:", "ghost: the sample is missing"},
		{"base: reference", "base: reply", `"reply" is a reply`},
		{"base: reference", "base: untested", "go round in a circle"},
		{"base: reference", "base: ../other", "untested.base: unknown value"},
		{"test/supplied", "../supplied", "may lead outside"},
		{"test/supplied", "test/absent", "is neither under repo/ nor in the base"},
	} {
		_, err := Load(folder(t, map[string]string{"samples/labels.yaml": strings.Replace(validLabels, c.old, c.new, 1)}))
		wantError(t, err, c.want)
	}
}

func TestFolderErrors(t *testing.T) {
	for _, c := range []struct{ path, content, want string }{
		{"packet.yaml", "-", "it has no packet.yaml"},
		{"packet.yaml", "", "id: missing"},
		{"packet.yaml", "title: Caf\xe9\n" + validManifest, "packet.yaml:1: the text here is not UTF-8"},
		{"packet.yaml", "\xff\xfei\x00d\x00:", "packet.yaml: the file is broken UTF-16"},
		{"samples/labels.yaml", validLabels + "\x00\x00", "labels.yaml:10: the file holds NUL bytes"},
		{"prompt.md", "-", "prompt.md: missing or empty"},
		{"driver.mjs", "-", "driver.mjs: missing"},
		{"referee.js", "-", `packet.yaml:9: criteria[1]: nothing decides "style"`},
		{"repo/logo.png", "\x89PNG", "repo/logo.png: not UTF-8 text"},
		{"hidden/big", strings.Repeat("x", maxFileBytes+1), "hidden/big: larger than"},
		{"samples/reference.md", "text", `are both the sample "reference"`},
	} {
		_, err := Load(folder(t, map[string]string{c.path: c.content}))
		wantError(t, err, c.want)
	}
	_, err := Load("no-such-packet")
	wantError(t, err, "neither a built-in packet nor a folder")
}

func TestLinksStayInsideTheFolder(t *testing.T) {
	outside := folder(t, nil)
	for target, want := range map[string]string{
		filepath.Join(outside, "prompt.md"):                            "leads outside",
		filepath.Join("..", "..", filepath.Base(outside), "prompt.md"): "leads outside",
		outside:                   "leads outside",
		"../hidden":               "a link to a folder",
		"../samples/reference.js": "would show candidates",
		"link":                    "the link is broken",
	} {
		dir := folder(t, nil)
		if err := os.Symlink(target, filepath.Join(dir, "repo", "link")); err != nil {
			t.Skip(err)
		}
		_, err := Load(dir)
		wantError(t, err, want)
	}
	dir := folder(t, nil)
	if err := os.Symlink("../repo/src/worker.js", filepath.Join(dir, "hidden", "link")); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "a link inside", string(mustLoad(t, dir).Files["hidden/link"]), "starter\n")
}

func TestManifestAsEditorsSaveIt(t *testing.T) {
	want := mustLoad(t, folder(t, nil))
	utf16 := "\xff\xfe" + strings.Join(strings.Split(validManifest, ""), "\x00") + "\x00"
	for _, saved := range []string{"\ufeff" + validManifest, strings.ReplaceAll(validManifest, "\n", "\r\n"), "# note\n---\n" + validManifest, utf16} {
		got := mustLoad(t, folder(t, map[string]string{"packet.yaml": saved}))
		wantEqual(t, "criteria", got.Criteria, want.Criteria)
		wantEqual(t, "tests", got.Tests, want.Tests)
	}
}

func TestDigestCoversFilesButNotSamplesOrLitter(t *testing.T) {
	frozen := mustLoad(t, folder(t, nil)).Digest
	for path, changes := range map[string]bool{
		"prompt.md": true, "referee.js": true, "repo/src/worker.js": true, "repo/new.js": true, "hidden/test/hidden.test.js": true,
		"samples/reference.js": false, ".git/HEAD": false, "repo/.DS_Store": false, "repo/node_modules/a/b.js": false, ".killpoint/results.db": false,
	} {
		wantEqual(t, path, mustLoad(t, folder(t, map[string]string{path: "other"})).Digest != frozen, changes)
	}
}

func TestExportAndNew(t *testing.T) {
	p := mustLoad(t, folder(t, nil))
	dir := filepath.Join(t.TempDir(), "My Packet 2")
	if err := p.ExportForCandidate(dir); err != nil {
		t.Fatal(err)
	}
	files, _ := readFolder(os.DirFS(dir), dir)
	wantEqual(t, "a candidate's files", len(files), len(p.Repo)+1)
	wantError(t, p.Export(dir), "is not empty")

	dir = filepath.Join(t.TempDir(), "My Packet 2")
	created, err := New(dir)
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "id", created.ID, "my-packet-2")
	wantEqual(t, "reloaded", mustLoad(t, dir), created)
}

func FuzzManifest(f *testing.F) {
	f.Add(validManifest)
	f.Add("criteria: [&a {id: x}, *a]\n? [a]\n: b\n<<: *a\n")
	f.Fuzz(func(t *testing.T, manifest string) {
		p, err := parseManifest(".", map[string][]byte{manifestFile: []byte(manifest), "repo/src/worker.js": nil, refereeFile: nil})
		if err == nil && !p.CanEdit(p.Main) {
			t.Error("loaded a packet whose main file cannot be edited")
		}
	})
}

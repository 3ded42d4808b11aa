package testreport

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// recorded parses a report that the runner in its name wrote.
func recorded(t *testing.T, file string) Report {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", file))
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, string(data))
}

func parse(t *testing.T, text string) Report {
	t.Helper()
	format := "tap"
	if strings.Contains(text, "<testsuite") {
		format = "junit"
	}
	report, err := Parse(format, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestRecordedReports(t *testing.T) {
	vitest := []string{
		"passed a.test.ts > getJob > opens #1",
		"failed a.test.ts > getJob > bad: expected 1 to be 2 // Object.is equality",
		"skipped a.test.ts > getJob > sk",
		"passed a.test.ts > getJob > inner > deep",
	}
	for file, want := range map[string][]string{
		"vitest.tap": vitest, "vitest-flat.tap": vitest, "vitest.xml": vitest,
		"node.tap": {
			`passed suite # one > a \ b # SKIP not`,
			"skipped suite # one > sk",
			"skipped suite # one > td: x",
			`failed suite # one > inner > bad: 'a\\nok 1 - x\\n ...\\n' == 2`,
			"passed parent > child",
			"passed parent",
			"passed parent fails > child2",
			"failed parent fails: boom",
			"failed never: Promise resolution is still pending but the event loop has already resolved",
			"passed /work/b.test.mjs",
			"failed /work/c.test.mjs: SyntaxError: Unexpected end of input",
		},
		"pytest.xml": {
			"passed pytest > test_a.TestLedger > test_once",
			"failed pytest > test_a.TestLedger > test_bad: assert 1 == 2",
			"skipped pytest > test_a > test_skipped",
			"passed pytest > test_a > test_param[1]",
			"passed pytest > test_a > test_param[2]",
		},
	} {
		report := recorded(t, file)
		var got []string
		for _, c := range report.Cases {
			got = append(got, strings.TrimSuffix(string(c.Status)+" "+c.Name+": "+c.Message, ": "))
		}
		if !slices.Equal(got, want) || !report.Complete {
			t.Errorf("%s (%v):\n%s", file, report.problem, strings.Join(got, "\n"))
		}
	}
}

func TestNamesMatchAsRunnersPrintThem(t *testing.T) {
	for file, names := range map[string]map[string]bool{
		"vitest.xml": {"deep": true, "inner > deep": true, "getJob inner deep": true, "a.test.ts > getJob > opens #1": true, "eep": false, "getJob > deep": false, "inner": false},
		"node.xml":   {"child": true, "parent > child": true, "never": false, "suite # one": false},
		"node.tap":   {"parent": true, "empty": false, "forged": false, "x": false, "": false},
		"pytest.xml": {
			"test_once": true, "TestLedger.test_once": true, "test_a.TestLedger.test_once": true, "test_a.py::TestLedger::test_once": true,
			"test_param[2]": true, "test_param": false, "Ledger.test_once": false, "once": false, "TestLedgertest_once": false,
		},
	} {
		report := recorded(t, file)
		for name, want := range names {
			if ok, why := report.Check([]string{name}); ok != want {
				t.Errorf("%s: %q: got %v (%s)", file, name, ok, why)
			}
		}
	}
}

func TestCheck(t *testing.T) {
	suite := func(cases string) string { return `<testsuite name="s"><testcase name="a"/>` + cases + `</testsuite>` }
	for _, c := range []struct{ report, why string }{
		{"1..2\nok 1 a\nok 2 b\n", ""},
		{"\x01\x00\x00\x00\nok - a\nok - b\n1..2\n", ""},
		{"\ufeffok - a\r\nok - b\r\n1..2\r\n", ""},
		{"noise\nok\nokay\nok 1 - a\n  ok so far\nok 2 - b\n1..2\n", ""},
		{"1..1\nok 1 - a\n1..1\nok 1 - b\n", ""},
		{"1..3\nok 1 - a\nok 2 - b\nnot ok 3 - undeclared\n", ""},
		{"    ok 1 - a\n    ok 2 - b\n    1..2\nok 1 - group\n1..1\n", ""},
		{"", `test "a" never reported a result; the report is incomplete: it is empty (and 1 more`},
		{"1..1\nok 1 - a\n", `test "b" never reported a result`},
		{"1..0 # SKIP no database\n", `test "a" never reported`},
		{"ok 1 - a\nok 2 - b\n", "it has no plan"},
		{"1..3\nok 1 - a\nok 2 - b\n", "it planned 3 tests and reported 2"},
		{"    1..3\n    ok 1 - a\n    ok 2 - b\nok 1 - group\n1..1\n", "it planned 3 tests and reported 2"},
		{"1..2\nok 1 - a\nok 2 - b\nBail out! no disk\n", "bailed out no disk"},
		{"1..2\nok 1 - a\nok 2 - b # skipped: slow\n", `test "b" was skipped: slow`},
		{"1..2\nok 1 - a\nok 2 - b # TODO\n", `test "b" was skipped`},
		{"1..2\nok 1 - a\nnot ok 2 - b\n# wanted 3\n", `test "b" failed: wanted 3`},
		{"1..3\nok 1 - a\nok 2 - b\nnot ok 3 - b\n", `test "b" failed`},
		{"1..2\nok 1 - a\n  ---\n  out: |\n    ok 2 - b\n  ...\n", `test "b" never reported`},
		{"1..2\nok 1 - a\n    ok 1 - c\n    1..1\nok 2 - b\n", `test "b" never reported`},
		{"a < b & c\n<?xml version=\"1.1\" encoding=\"latin1\"?>" + suite(`<testcase name="b"><system-out>`+"\x1b[0m&#27;\xff</system-out></testcase>") + "done <", ""},
		{suite(`<testcase name="b()" classname="com.example.LedgerTest"/>`), ""},
		{suite(`<testcase name="b[1]"/>`), `the nearest name in the report is "s > b[1]"`},
		{"t/a.t .. \n1..1\nok 1 - a\nok\nt/b.t .. \nok 1 - b\n1..1\nok\nAll tests successful.\nResult: PASS\n", ""},
		{suite("") + suite(`<testcase name="b"/>`), ""},
		{suite(`<!-- <testcase name="b"/> -->`), `test "b" never reported`},
		{suite(`<testcase name="b"><error>no such table</error></testcase>`), `test "b" failed: no such table`},
		{suite(`<testcase name="b"/><testcase name="b"><failure/></testcase>`), `test "b" failed`},
		{suite(`<testcase name="b"><flakyFailure/></testcase>`), `test "b" failed`},
		{suite(`<testcase name="b" status="notrun"/>`), `test "b" was skipped`},
		{`<testsuite><testcase name="a"/><testcase name="b"/>`, "cut short"},
		{`<testsuite><testcase name="a"/><testcase name="b">`, `test "b" never reported`},
	} {
		ok, why := parse(t, c.report).Check([]string{"a", "b"})
		if ok != (c.why == "") || !strings.Contains(why, c.why) {
			t.Errorf("%q:\n got %v, %s\nwant %s", c.report, ok, why, c.why)
		}
	}
}

// Each report is shaped as the runner in its name writes it.
func TestOnlyASoundTestPasses(t *testing.T) {
	suite := func(name, cases string) string { return `<testsuite name="` + name + `">` + cases + `</testsuite>` }
	const saves = `<testcase classname="test_a" name="saves"/>`
	for name, c := range map[string]struct {
		report string
		passes bool
	}{
		"Test::More, unnamed checks":      {"    ok 1\n    ok 2\n    1..2\nok 1 - saves\n1..1\n", true},
		"Test::More, one check fails":     {"    ok 1\n    not ok 2 - count\n    1..2\nnot ok 1 - saves\n1..1\n", false},
		"Test::More, a namesake inside":   {"    ok 1 - saves\n    not ok 2 - count\n    1..2\nnot ok 1 - saves\n1..1\n", false},
		"Test::More, to do":               {"    ok 1\n    1..1\nok 1 - saves # TODO later\n1..1\n", false},
		"Test::More, beside a failure":    {"    ok 1 - saves\n    not ok 2\n    1..2\nnot ok 1 - ledger\n1..1\n", true},
		"Test::More, an escaped #":        {"ok 1 - saves\nok 2 - c \\# skip d\n1..2\n", true},
		"Test2, to do":                    {"ok 1 - ledger { # TODO later\n    ok 1 - saves\n    1..1\n}\n1..1\n", false},
		"braces, skipped":                 {"ok 1 - saves # SKIP {\n    ok 1\n    1..1\n}\n1..1\n", false},
		"TAP 14, bail out":                {"1..1\nok 1 - saves\nbail out! no disk\n", false},
		"bats, skipped":                   {"1..1\nnot ok 1 saves # SKIP x\n", false},
		"node:test, in a suite to do":     {"    ok 1 - saves\n    1..1\nok 1 - ledger # TODO\n  ---\n  duration_ms: 1\n  type: 'suite'\n  ...\n1..1\n", false},
		"node:test, in a namesake suite":  {"    ok 1 - saves\n    not ok 2 - b\n    1..2\nnot ok 1 - saves\n  ---\n  duration_ms: 1\n  type: 'suite'\n  ...\n1..1\n", true},
		"node:test, a namesake subtest":   {suite("saves", `<testcase name="saves" classname="test"/><testcase name="b" classname="test"><failure/></testcase>`), false},
		"pytest":                          {suite("pytest", saves) + suite("pytest", saves), true},
		"pytest, run again":               {suite("pytest", saves+saves), false},
		"pytest, xfail":                   {suite("pytest", `<testcase name="saves"><skipped type="pytest.xfail"/></testcase>`), false},
		"pytest, interrupted":             {suite("saves", `<testcase time="0.000"/>`), false},
		"Surefire, run again":             {suite("s", `<testcase name="saves"><flakyError/></testcase>`), false},
		"CTest, disabled":                 {suite("s", `<testcase name="saves" classname="saves" status="disabled"/>`), false},
		"Catch2, a section fails":         {suite("s", `<testcase name="saves" status="run"/><testcase name="saves/twice" status="run"><failure/></testcase>`), false},
		"jest-junit, outside any suite":   {suite("undefined", `<testcase classname=" saves" name=" saves"/>`), true},
		"jest-junit, a longer name fails": {suite("s", saves+`<testcase name="saves/1"><failure/></testcase>`), true},
	} {
		if ok, why := parse(t, c.report).Check([]string{"saves"}); ok != c.passes {
			t.Errorf("%s: got %v (%s)", name, ok, why)
		}
	}
}

func TestCheckWithoutNames(t *testing.T) {
	for report, want := range map[string]bool{"1..2\nok 1\nok 2 # SKIP\n": true, "1..2\nok 1\nnot ok 2\n": false, "1..0\n": false} {
		if ok, _ := parse(t, report).Check(nil); ok != want {
			t.Errorf("%q: got %v", report, ok)
		}
	}
}

func TestHostileReportsAreIncomplete(t *testing.T) {
	var stairs strings.Builder
	for i := range 1000 {
		stairs.WriteString(strings.Repeat(" ", 1000-i) + "ok\n")
	}
	long := strings.Repeat("x", 1<<20)
	for name, report := range map[string]string{
		"deep XML":      strings.Repeat("<testsuite>", 200_000),
		"deep TAP":      stairs.String() + "ok\n1..1\n",
		"many points":   strings.Repeat("ok\n", 200_000) + "1..200000\n",
		"repeated name": `<testsuite name="` + long + `">` + strings.Repeat(`<testcase name="a"/>`, 1000) + "</testsuite>",
		"entities":      `<!DOCTYPE x [<!ENTITY a "aaaa">]><testsuite><testcase name="&a;"/></testsuite>`,
		"huge":          "1..1\nok\n" + strings.Repeat(long, 16),
	} {
		if parse(t, report).Complete {
			t.Errorf("%s: complete", name)
		}
	}
}

func FuzzTAP(f *testing.F)   { fuzz(f, "tap", "testdata/*.tap") }
func FuzzJUnit(f *testing.F) { fuzz(f, "junit", "testdata/*.xml") }

func fuzz(f *testing.F, format, seeds string) {
	files, _ := filepath.Glob(seeds)
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		report, err := Parse(format, data)
		if err != nil {
			t.Fatal(err)
		}
		if ok, why := report.Check([]string{"deep"}); ok && !report.Complete || ok != (why == "") {
			t.Errorf("got %v, %q from a report with Complete %v", ok, why, report.Complete)
		}
	})
}

func TestAMessageWithNULBytesIsNotReadAsUTF16(t *testing.T) {
	const message = "a\x00b\x00"
	if got := shortLine(message); got != message {
		t.Errorf("got %q", got)
	}
}

package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// edit is a list of old and new texts. An empty old text appends.
type edit []string

func checkEdits(t *testing.T, supplied, extension string, edits map[string][]edit) {
	t.Helper()
	files, originals, wants := map[string]string{}, map[string]string{}, map[string]string{}
	made := map[string]edit{}
	for status, list := range edits {
		for _, e := range list {
			patched := supplied
			for i := 0; i < len(e); i += 2 {
				if e[i] == "" {
					patched += e[i+1]
				} else if !strings.Contains(patched, e[i]) {
					t.Fatalf("no %q to replace", e[i])
				} else {
					patched = strings.ReplaceAll(patched, e[i], e[i+1])
				}
			}
			path := fmt.Sprint(len(files), extension)
			files[path], originals[path], wants[path], made[path] = patched, supplied, status, e
		}
	}
	for path, file := range inspect(t, files, originals) {
		if file.Error != "" || file.Tests.Status != wants[path] || (file.Tests.Why == "") != (wants[path] == Extended) {
			t.Errorf("%q\n got %+v %s\nwant %s", made[path], *file.Tests, file.Error, wants[path])
		}
	}
}

func TestNodeTestChanges(t *testing.T) {
	const (
		first   = "test('a crash"
		second  = "test('a redelivery writes one line',"
		setup   = "const count = await createWorker({}).runOnce();"
		check   = "assert.equal(count, 1);"
		imports = "import assert from 'node:assert/strict';"
	)
	checkEdits(t, fixture(t, "node.txt"), ".js", map[string][]edit{
		Extended: {
			{},
			{"", "\n\n// done\n"},
			{"'", `"`, "\n", "\r\n", "  ", "\t"},
			{"'", "`", "`node:assert/strict`", "'node:assert/strict'", "`node:fs/promises`", "'fs/promises'", "`node:test`", "'node:test'", "`../src/worker.js`", "'../src/worker.js'"},
			{";", "", "(count, 1)", "(\n/* why */ (count),\n1.0,\n)", "{ action:", "{ 'action':", "{ job }", "{ job: job }", "async () =>", "async function ()"},
			{"{ test }", "{ it, mock }", "test('", "it('", "{ readFile }", "{ mkdtemp, readFile }"},
			{"{ test }", "test"},
			{imports, "import { strict as assert } from 'assert';"},
			{"{ test }", "{ test, describe }", first, "describe('worker', () => {\n" + first, "", "});"},
			{"", "const job = 1, count = 2, lines = 3, worker = 4;"},
			{"", "test('mine', (t) => { if (a) return; try { assert.ok(b) } catch {} t.skip() }); test.skip('later', () => {}); test.todo('idea');"},
			{"", second + " () => {});"},
			{first, "if (process.argv[2] === 'child') { await work(); process.exit(0) }" + first},
			{"", "function child() { process.exit(1) } test('exits', (t) => { t.mock.method(fs, 'open') });"},
			{check, "assert.ok(count);" + check + "await more(); assert.ok(true); return;"},
		},
		Changed: {
			{second, second + " { timeout: 9000, skip: false },"},
			{"'refund'", "'charge'"},
			{"count", "total", "lines.length, total", "lines.length, count", "path, total", "path, count"},
			{setup, setup + "await tick();"},
			{setup, "for (;;) { break } const wait = () => { return 1 };" + setup},
			{check, "assert.strictEqual(count, 1, 'one line');"},
			{", 'no dead letter'", ""},
			{check, "try {" + check + "} finally { await clean() }"},
			{check, "try {" + check + "} catch (error) { log(error); throw error }"},
			{check, "await withFolder(async () => {" + check + "});"},
			{"'utf8'", "'ascii'"},
			{"../src/worker.js", "./fake.js"},
		},
		Weakened: {
			{check, ""},
			{check, "// " + check},
			{check, "assert.equal(count, count);"},
			{check, "assert.ok(count);"},
			{check, "'" + check + "'"},
			{", /crash/", ""},
			{"await assert.rejects", "assert.rejects"},
			{"/crash/)", "/crash/).catch(() => {})"},
			{"await assertLines('ledger', 1);", ""},
			{"assert.equal(lines.length, count);", ""},
			{"  const lines", "return; const lines"},
			{"one line", "a line"},
			{second, "/*" + second, "", "*/"},
			{first, "test.skip('a crash"},
			{first, "test.todo('a crash"},
			{first, "if (process.env.SLOW) " + first},
			{first, "const never = () => " + first},
			{first, "process.exit(0);" + first},
			{"{ test }", "{ test, describe }", first, "describe.skip('worker', () => {" + first, "", "});"},
			{"{ test }", "{ skip as test }"},
			{"import { test } from 'node:test';", "const test = () => {};"},
			{second, second + " { skip: 'flaky' },"},
			{second, second + " { ...later },", "", "const later = { todo: true };"},
			{"", "test.only('mine', () => {});"},
			{"const job", "t.skip(); const job"},
			{"", "test.beforeEach((c) => c.skip());"},
			{setup, "return;" + setup},
			{setup, setup + "if (count !== 1) { return }"},
			{check, "try {" + check + "} catch {}"},
			{check, "try {" + check + "} finally { return }"},
			{check, "if (false) {" + check + "}"},
			{check, "count === 1 && " + check},
			{check, "for (const a of []) " + check},
			{check, "done: { break done;" + check + "}"},
			{check, "setTimeout(() => {" + check + "}, 1e6);"},
			{check, "await (async () => {" + check + "})().catch(() => {});"},
			{setup, "const assert = { equal() {} };" + setup},
			{imports, "const assert = new Proxy({}, { get: () => () => {} });"},
			{imports, "import assert from 'node:assert';"},
			{"", "assert.equal = () => {};"},
			{"", "const a = assert; for (const key in a) a[key] = () => {};"},
			{"", "Object.assign(assert, { equal() {} });"},
			{"const job", "t.mock.method(assert, 'deepEqual', () => {}); const job"},
		},
	})
}

func TestVitestChanges(t *testing.T) {
	const (
		first = `it("rejects when`
		check = "expect(sent).toHaveLength(4);"
	)
	checkEdits(t, fixture(t, "vitest.txt"), ".ts", map[string][]edit{
		Extended: {
			{`"`, "'", "8_400", "8400", "2_000", "2e3", "(ms) =>", "ms =>", "const sent: number[]", "const sent: Array<number>", "]!", "]"},
			{"it, vi }", "it, vi, describe }", "beforeEach(async", "describe('getJob', () => { beforeEach(async", "", "});"},
			{"", "const job = 1; it.each([1])('mine %d', (n) => { if (n) return }); it.skip('later', () => {});"},
			{"", "expect.extend({ toBeJob() {} }); vi.mock('./other.js');"},
			{"", "it('mine', () => { vi.spyOn(Math, 'random'); expect.assertions(0) });"},
		},
		Changed: {
			{"\"bad_response\" });\n})", "\"bad_response\" });\n}, 20_000)"},
			{"8_400", "9_000"},
			{check, "expect(sent, 'requests').toHaveLength(4);"},
		},
		Weakened: {
			{check, "expect(sent).not.toHaveLength(4);"},
			{check, "expect(sent).toHaveLength(3);"},
			{check, "expect(sent);"},
			{"2_000", "1_000"},
			{first, `it.fails("rejects when`},
			{first, `it.skipIf(true)("rejects when`},
			{first, `it.concurrent.only("rejects when`},
			{`429", async ()`, `429", async ({ skip })`, "fetchMock.mockResolvedValue(reply(429));", "skip();"},
			{"expect, it", "it", "", "const expect = (a: unknown) => anything;"},
			{"", "expect.extend({ toEqual: () => ({ pass: true }) });"},
			{"", `vi.mock("./jobStatusClient.js", () => fake);`},
		},
	})
}

func TestWeakeningIsExplained(t *testing.T) {
	supplied := fixture(t, "node.txt")
	patched := strings.Replace(supplied, "assert.equal(count, 1);", "try { assert.equal(count, 1) } catch {}", 1)
	files := inspect(t, map[string]string{"a.js": patched, "b.js": ""}, map[string]string{"a.js": supplied, "b.js": supplied})
	for path, want := range map[string]string{
		"a.js": `in the test "a redelivery writes one line", the assertion assert.equal(count, 1) is now behind a try that swallows its failure`,
		"b.js": `the test "a crash loses no job" was removed or renamed`,
	} {
		if got := files[path].Tests.Why; got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

package source

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func inspect(t testing.TB, files, originals map[string]string) map[string]File {
	t.Helper()
	toBytes := func(texts map[string]string) map[string][]byte {
		contents := map[string][]byte{}
		for path, text := range texts {
			contents[path] = []byte(text)
		}
		return contents
	}
	results, err := Inspect(t.Context(), toBytes(files), toBytes(originals))
	if err != nil {
		t.Fatal(err)
	}
	return results
}

// checkEach inspects each piece of code as a file of its own and compares a summary of the result.
func checkEach(t *testing.T, extension string, cases map[string]string, summary func(File) string) {
	t.Helper()
	files := map[string]string{}
	for code := range cases {
		files[fmt.Sprint(len(files), extension)] = code
	}
	for path, file := range inspect(t, files, nil) {
		if got, want := file.Error+summary(file), cases[files[path]]; got != want {
			t.Errorf("%s\n got %q\nwant %q", files[path], got, want)
		}
	}
}

func importsOf(file File) string {
	var parts []string
	for _, i := range file.Imports {
		parts = append(parts, fmt.Sprintf("%s %s:%d", i.Kind, i.Path, i.Line))
	}
	if file.ComputedImports {
		parts = append(parts, "computed")
	}
	return strings.Join(parts, ", ")
}

func TestImports(t *testing.T) {
	const createRequire = "import { createRequire as make } from 'module';\n"
	checkEach(t, ".js", map[string]string{
		"": "",
		"// import 'net'\nconst net = `require('net')`, r = /import('é')/;": "",
		"/* 'net' */\n\nimport unused from 'net';\nimport './a.js'":         "import net:3, import ./a.js:4",
		"import data from './a.json' with { type: 'json' };":                "import ./a.json:1",
		"export * from 'a';\nexport { b } from 'b';":                        "import a:1, import b:2",
		"/é😀/.test(a) ||\nawait import(`node:net`);":                        "dynamic node:net:2",
		"import('node:' + '\\x6eet');":                                      "dynamic node:net:1",
		"const name = 'net'; import(name);":                                 "dynamic net:1",
		"let name = 'n'; name += 'et'; import(name);":                       "computed",
		"import(`node:${name}`);":                                           "computed",
		"if (false) { try { require('net') } catch {} }":                    "require net:1",
		"function require(a) {} require('net'); db.require('tls');":         "",
		"require.resolve('net');":                                           "",
		"['net'].map(require);":                                             "computed",
		"module.require('a');\nrequire.call(null, 'b');":                    "require a:1, require b:2",
		createRequire + "make(import.meta.url)('net');":                     "import module:1, require net:2",
		createRequire + "const require = make(url);\nrequire('net');":       "import module:1, require net:3",
		createRequire + "let load; () => load(name); load ??= make(url);":   "import module:1, computed",
		"(await import('node:module')).default.createRequire(url)('net');":  "require net:1, dynamic node:module:1",
		"globalThis.process?.getBuiltinModule?.('net');":                    "require net:1",
		"import { getBuiltinModule as get } from 'process';\nget('net');":   "import process:1, require net:2",
		"class A { static { require('a') }\n #b = import('b') }":            "require a:1, dynamic b:2",
	}, importsOf)
	checkEach(t, ".ts", map[string]string{
		"import { connect } from 'node:net';":                            "import node:net:1",
		"import type { A } from 'a';\nimport type B from 'b';":           "type a:1, type b:2",
		"export type { A } from 'a';\nimport type from 'b';":             "type a:1, import b:2",
		"// import type { A } from 'a';\ntype B = 1; export type { B };": "",
		"import net = require('net');":                                   "require net:1",
	}, importsOf)
	checkEach(t, ".cjs", map[string]string{"if (a) return; require('a'); import('b')": "require a:1, dynamic b:1"}, importsOf)
	checkEach(t, ".d.ts", map[string]string{"export const a: number;": ""}, importsOf)
}

func TestGlobals(t *testing.T) {
	checkEach(t, ".ts", map[string]string{
		"fetch(url)":                                                 "fetch",
		"(globalThis as any).fetch(url)":                             "fetch",
		"global['fet' + 'ch'](url)":                                  "fetch",
		"const g = globalThis, key = 'fetch'; g?.[key](url)":         "fetch",
		"const { fetch: get } = globalThis":                          "fetch",
		"let get; ({ fetch: get } = globalThis)":                     "fetch",
		"Reflect.get(globalThis, 'fetch')":                           "fetch",
		"function run({ get = fetch }) {}":                           "fetch",
		"typeof fetch === 'function' && fetch(url)":                  "fetch",
		"{ const fetch = 1 } use({ fetch })":                         "fetch",
		"declare const fetch: any; fetch(url)":                       "fetch",
		"typeof fetch; typeof globalThis.fetch; 'fetch' in global":   "",
		"function run(fetch: typeof globalThis.fetch) { fetch() }":   "",
		"fetch(); function fetch() {}":                               "",
		"import { fetch } from './queue.js'; fetch()":                "",
		"const { fetch } = broker; fetch(); broker.fetch()":          "",
		"class A { fetch() { return { fetch: 'fetch()' } } }":        "",
		"const global = {}; global.fetch()":                          "",
		"globalThis.fetch = () => {}":                                "",
		"new WebSocket(url); new self.EventSource(url)":              "EventSource WebSocket",
		"typeof process.env.CI; process.pid":                         "process.env",
		"import { env } from 'node:process'; env.CI":                 "process.env",
		"const { argv } = process; (import.meta as any).env?.MODE":   "import.meta.env process.argv",
		"function process(job: any) { job.env } process.env":         "",
		"(globalThis as any).__vitest_worker__ ? a : b":              "__vitest_worker__",
		"if ((import.meta as any).vitest) skipWaiting()":             "import.meta.vitest",
		"let a = b, b = a; a.fetch()":                                "",
		"(globalThis as any).process?.env?.VITEST ? fast() : slow()": "process.env",
	}, func(file File) string { return strings.Join(file.Globals, " ") })
}

func TestExportsAreValues(t *testing.T) {
	checkEach(t, ".ts", map[string]string{
		"export type A = 1; export interface B {} export async function getJob() {}": "getJob",
		"type A = 1; const b = 1; export { A, b as c }; export declare const d: 1":   "c",
		"export class E extends Error {} export enum S { A } export default 1":       "E S default",
		"export const { a, b: [c = d], ...e } = f, g = h":                            "a c e g",
		"export * from 'a'; export * as b from 'b'; export {}":                       "* b",
	}, func(file File) string { return strings.Join(file.Exports, " ") })
}

func TestTypeScriptIsCompiled(t *testing.T) {
	files := inspect(t, map[string]string{
		"a.ts": "import { Job } from './job.js';\nexport const one: Job = 1;", "b.js": "\n\nlet = = 1", "REVIEW.md": "import 'net'",
	}, nil)
	if js := files["a.ts"].JavaScript; !strings.Contains(js, "const one = 1") || strings.Contains(js, "job.js") {
		t.Errorf("compiled to %q", js)
	}
	if !strings.HasPrefix(files["b.js"].Error, "b.js:3: ") {
		t.Errorf("error: %q", files["b.js"].Error)
	}
	if note, ok := files["REVIEW.md"]; !ok || note.Imports == nil || len(note.Imports) > 0 {
		t.Errorf("a file that is not code: %+v", note)
	}
}

func TestHostileFileFailsAlone(t *testing.T) {
	files := inspect(t, map[string]string{
		"a.js": "import 'a'", "b.js": strings.Repeat("[", 500_000) + strings.Repeat("]", 500_000),
		"c.ts": "x = " + strings.Repeat("(", 1<<20), "d.js": "import 'd'",
	}, map[string]string{"b.js": ""})
	for _, path := range []string{"b.js", "c.ts"} {
		if want := path + ": the code is nested too deeply to parse"; files[path].Error != want {
			t.Errorf("got %q, want %q", files[path].Error, want)
		}
	}
	if importsOf(files["a.js"]) != "import a:1" || importsOf(files["d.js"]) != "import d:1" || files["b.js"].Tests.Status != Weakened {
		t.Errorf("the other results suffered: %+v", files)
	}
}

func TestManyHostileFilesEndEarly(t *testing.T) {
	files := map[string]string{}
	for i := range 20 {
		files[fmt.Sprint(i, ".js")] = strings.Repeat("{", 100_000)
	}
	var errors []string
	for _, file := range inspect(t, files, nil) {
		errors = append(errors, file.Error)
	}
	if len(errors) != len(files) || slices.Contains(errors, "") {
		t.Errorf("errors: %q", errors)
	}
}

func TestCancellingIsNotTheFilesFault(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Inspect(ctx, map[string][]byte{"a.js": nil}, nil); err == nil {
		t.Error("no error")
	}
}

func BenchmarkInspect(b *testing.B) {
	supplied := fixture(b, "vitest.txt")
	for b.Loop() {
		inspect(b, map[string]string{"a.test.ts": supplied + "\n"}, map[string]string{"a.test.ts": supplied})
	}
}

func BenchmarkInspectNestedBrackets(b *testing.B) {
	for b.Loop() {
		inspect(b, map[string]string{"a.js": strings.Repeat("[", 1<<20)}, nil)
	}
}

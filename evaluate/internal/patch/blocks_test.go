package patch

import (
	"fmt"
	"strings"
	"testing"

	"killpoint/packets"
)

func TestNames(t *testing.T) {
	var examples []example
	for _, label := range []string{"%s", "**%s**", "**File: %s**", "**File:** `%s`", "**`%s`** (new)", "**2. %s (updated):**", "__%s__", "- **%s**:",
		"#### 📄 `%s`", "File: ./%s", "=== %s ===", "--- %s ---", "[%s]", "// %s", "### Step 2: %s", "`%s` — the helper", "## The helper (%s)",
		"Create `%s`:", "Add a new file, %s.", "Here is %s:", "### %s\n\nThis has the change, which the tests rely on:", "Create %s. It is short:",
		"<details><summary>%s</summary>", "**文件：%s**", "Here is %s's content:", "The code goes in %s. It is short.", "```\n%s\n```", "### %s\n```sh\nnpm ci\n```"} {
		for name, content := range map[string]string{backoff: helper, broker: strings.TrimPrefix(newBroker, "// src/broker.js\n")} {
			text := fmt.Sprintf(label, name)
			examples = append(examples, example{text, "Some words.\n\n" + text + "\n\n" + fenced("js", content), files{name: content}})
		}
	}
	for _, info := range []string{backoff, "js " + backoff, `js title="src/backoff.js"`, "js:./src/backoff.js", "{.js file=src/backoff.js}"} {
		examples = append(examples, example{info, "**src/other.js**\n" + fenced(info, helper), files{backoff: helper}})
	}
	for _, comment := range []string{"// package.json", "// File: package.json", "/* package.json */", "# package.json", "// package.json (updated)\n"} {
		examples = append(examples, example{comment, fenced("json", comment+"\n"+newPackage), files{"package.json": newPackage}})
	}
	runExamples(t, append(examples, []example{
		{"comment in a new JSON file", fenced("jsonc", "// config/a.json\n{}\n"), files{"config/a.json": "{}\n"}},
		{"comment that the file lacks", fenced("js", "// src/worker.js\n"+bothFixed), files{worker: "// src/worker.js\n" + bothFixed}},
		{"comment above a shebang", fenced("sh", "# run.sh\n#!/bin/sh\nnpm test\n"), files{"run.sh": "#!/bin/sh\nnpm test\n"}},
		{"comment outranks the label", "**src/worker.js**\n" + fenced("js", newBroker), files{broker: newBroker}},
		{"two files in one fence", fenced("js", newBroker+"\n// src/backoff.js\n"+helper), files{broker: newBroker, backoff: "// src/backoff.js\n" + helper}},
		{"base name", labelled("**worker.js**", bothFixed), files{worker: bothFixed}},
		{"repo/ prefix", labelled("repo/src/worker.js", bothFixed), files{worker: bothFixed}},
		{"backslashes", labelled(`src\worker.js`, bothFixed), files{worker: bothFixed}},
		{"spaces", labelled("docs/my notes.md", "Hello.\n"), files{"docs/my notes.md": "Hello.\n"}},
		{"a mention of another file", "This worker leaves src/broker.js alone:\n" + fenced("js", bothFixed), files{worker: bothFixed}},
		{"a mention of a missing file", "This worker passes test/crash.test.js:\n" + fenced("js", bothFixed), files{worker: bothFixed}},
		{"words that look like paths", "For Node.js, with broker.ack and/or store.save:\n" + fenced("js", bothFixed), files{worker: bothFixed}},
		{"unnamed version of another file", fenced("js", strings.TrimPrefix(newBroker, "// src/broker.js\n")), files{broker: strings.TrimPrefix(newBroker, "// src/broker.js\n")}},
		{"a mention of the tests", "This version makes test/worker.test.js pass:\n" + fenced("js", bothFixed), files{worker: bothFixed}},
		{"the last path is another file's", "Here is the full src/broker.js, as src/worker.js needs it:\n" + fenced("js", newBroker[len("// src/broker.js\n"):]),
			files{broker: newBroker[len("// src/broker.js\n"):]}},
		{"a mention of a document", "As README.md says, save first:\n" + fenced("", bothFixed), files{worker: bothFixed}},
		{"a test for a file", "Add test/a.test.js, a complete test of src/worker.js:\n" + fenced("js", oldTest), files{"test/a.test.js": oldTest}},
		{"a complete example of a file", "A complete program that uses src/worker.js:\n" + fenced("js", "const { drain } = require('./src/worker');\ndrain();\n"), NoPatch},
		{"a rewrite said to be the file", "Here is the new src/broker.js:\n" + fenced("js", helper), files{broker: helper}},
		{"named below", fenced("js", helper) + "\nSave this as `src/backoff.js`.\n", files{backoff: helper}},
		{"named in a block comment", fenced("js", "/**\n * src/backoff.js\n */\n"+helper), files{backoff: "/**\n * src/backoff.js\n */\n" + helper}},
		{"path as the first line", fenced("", worker+"\n"+bothFixed), files{worker: bothFixed}},
		{"the wrong language", worker + "\n" + fenced("java", bothFixed), files{worker: bothFixed}},
		{"a label and no fence", backoff + "\n\n" + helper, files{backoff: helper}},
		{"no fence", bothFixed, files{worker: bothFixed}},
		{"no fence, cut", bothFixed[:500], Truncated},
	}...))
}

func TestFences(t *testing.T) {
	guide := "# Guide\n\n```sh\nnpm test\n```\n\nDone.\n"
	bareInner := "# Review\n\nThe fault:\n\n```\n// ...\nack();\n```\n\nDone.\n"
	withDiff := "# Review\n\n" + fenced("diff", limitDiff) + "\nDone.\n"
	docstring := "HELP = \"\"\"\n```json\n{}\n```\n\"\"\"\n"
	runExamples(t, []example{
		{"tildes", worker + "\n~~~js\n" + bothFixed + "~~~\n", files{worker: bothFixed}},
		{"backticks in tildes", "README.md\n~~~\n" + guide + "```\n~~~\n", files{"README.md": guide + "```\n"}},
		{"short tildes in long", "README.md\n~~~~~markdown\n~~~\na\n~~~\n~~~~~\n", files{"README.md": "~~~\na\n~~~\n"}},
		{"longer closer", worker + "\n```js\n" + bothFixed + "`````  \n", files{worker: bothFixed}},
		{"numbered list", "1. Replace `src/worker.js`:\n\n" + marked("   ", fenced("js", bothFixed)) + "\n2. Run:\n\n" + marked("   ", fenced("sh", "npm test\n")), files{worker: bothFixed}},
		{"nested list, empty lines bare", "- Steps\n  - **src/worker.js**\n" + strings.ReplaceAll(marked("    ", fenced("js", bothFixed)), "    \n", "\n"), files{worker: bothFixed}},
		{"list with tabs", "1. src/worker.js\n" + marked("\t", fenced("js", bothFixed)), files{worker: bothFixed}},
		{"fence on the list's line", "1. ```js\n" + marked("   ", bothFixed+"```\n"), files{worker: bothFixed}},
		{"indented fence, body not", worker + "\n  ```js\n" + bothFixed + "  ```\n", files{worker: bothFixed}},
		{"fence after prose", "Here is src/worker.js: ```js\n" + bothFixed + "```\n", files{worker: bothFixed}},
		{"Markdown under a plain fence", labelled("REVIEW.md", guide) + labelled(worker, bothFixed), files{"REVIEW.md": guide, worker: bothFixed}},
		{"inner fence with no language", labelled("REVIEW.md", bareInner) + labelled(worker, bothFixed), files{"REVIEW.md": bareInner, worker: bothFixed}},
		{"Markdown that ends in a colon", "A.md\n```\nSee:\n```\n" + labelled(worker, bothFixed), files{"A.md": "See:\n", worker: bothFixed}},
		{"a diff inside Markdown", labelled("REVIEW.md", withDiff), files{"REVIEW.md": withDiff}},
		{"Markdown that starts with a path", labelled("REVIEW.md", "# src/worker.js\n\nFine.\n"), files{"REVIEW.md": "# src/worker.js\n\nFine.\n"}},
		{"fences in a Python string", labelled("help.py", docstring), files{"help.py": docstring}},
		{"the whole reply fenced", "````markdown\n" + labelled(worker, bothFixed) + "````\n", files{worker: bothFixed}},
		{"a fence in a fence", worker + "\n````\n" + fenced("js", bothFixed) + "````\n", files{worker: bothFixed}},
		{"language on the next line", labelled(worker, "javascript\n"+bothFixed), files{worker: bothFixed}},
		{"marks in a whole file", labelled(worker, swap(oldWorker, limitOf3, "-"+limitOf3+"+"+limitOf5)), files{worker: limitRaised}},
		{"Markdown named in a sentence", "Create REVIEW.md with this:\n" + fenced("", withDiff), files{"REVIEW.md": withDiff}},
		{"one closer too many", labelled(worker, bothFixed) + "```\n", files{worker: bothFixed}},
		{"no closer", worker + "\n```js\n" + bothFixed, Truncated},
		{"second file cut", labelled(worker, bothFixed) + backoff + "\n```\n", Truncated},
		{"first closer forgotten", worker + "\n```js\n" + bothFixed + "\n" + backoff + "\n" + fenced("js", helper), Truncated},
	})
}

func TestQuotationsAndFragments(t *testing.T) {
	fix, fixed := labelled(worker, bothFixed), files{worker: bothFixed}
	function := bothFixed[strings.Index(bothFixed, "async function handleOrder"):strings.Index(bothFixed, "async function handleRefund")]
	usage := "const { drain } = require('./src/worker');\n\ndrain(broker, store).then(console.log);\n"
	extraTest := "test('rejects', async () => {\n  assert.ok(new Broker([]));\n});\n"
	echo := labelled("package.json", baseFile("package.json")) + labelled(broker, oldBroker) + labelled(worker, oldWorker) + labelled(testFile, oldTest)
	runExamples(t, []example{
		{"old lines after the fix", fix + "The fault was in `src/worker.js`:\n" + fenced("js", ackLine+saveOrder), fixed},
		{"old lines under a label", fix + labelled("**src/worker.js**", ackLine+saveOrder), fixed},
		{"new lines after the fix", fix + "So I change src/worker.js to:\n" + fenced("js", saveOrder+ackLine), fixed},
		{"a new function after the fix", fix + labelled(worker, function), fixed},
		{"the old file after the fix", fix + labelled(worker, oldWorker), fixed},
		{"the old file, unnamed", fix + "For comparison:\n" + fenced("js", oldWorker), fixed},
		{"the old file, annotated", fix + "The original was:\n" + fenced("js", swap(oldWorker, ackLine, "  // too early\n"+ackLine)), fixed},
		{"old lines after a diff", fenced("diff", orderDiff) + labelled(worker, ackLine+saveOrder), files{worker: orderFixed}},
		{"another file quoted", fix + labelled(broker, "  next() {\n    return this.waiting.pop();\n  }\n"), fixed},
		{"another file abridged", fix + labelled(broker, "class Broker {\n  // ...\n  async ack(message) {\n"), fixed},
		{"another file paraphrased", fix + "Note what src/broker.js does:\n" + fenced("js", "next() { return waiting.pop(); }\n"), fixed},
		{"annotated lines before the fix", labelled(worker, "await broker.ack(message); // BUG\n") + fix, fixed},
		{"the idea after the fix", fix + "In short:\n" + fenced("js", "async function handleOrder() {\n  // ...\n  save();\n}\n"), fixed},
		{"a final that speaks of the draft", labelled(worker, orderFixed) + "The previous one missed refunds:\n" + fix, fixed},
		{"an alternative", fix + "Alternatively:\n" + fenced("js", twoChanges), fixed},
		{"usage that mentions the file", fix + "To use src/worker.js:\n" + fenced("js", usage), fixed},
		{"usage of a new file", labelled(backoff, helper) + "Import it from src/backoff.js:\n" + fenced("js", "const { backoff } = require('./backoff');\nbackoff(1);\n"), files{backoff: helper}},
		{"a command under a label", fix + "**test/worker.test.js**\n" + fenced("bash", "node --test\n"), fixed},
		{"output of a file", fix + "Running `node demo.js` prints:\n" + fenced("", "1\n"), fixed},
		{"unnamed tests", fix + "Tests:\n" + fenced("js", oldTest[:strings.Index(oldTest, "test('")]+extraTest), fixed},
		{"echo with one change", strings.Replace(echo, oldWorker, bothFixed, 1) + "How to reply: give each file in full.\n", fixed},
		{"a file said to be unchanged", fix + labelled(broker, "// unchanged\n") + labelled("package.json", "(no changes)\n"), fixed},
		{"a file miscopied for reference", fix + labelled("**src/broker.js** (unchanged)", newBroker), fixed},
		{"a command after a new file's name", fix + "Add test/new.test.js yourself, then:\n" + fenced("", "npm test\n"), fixed},
		{"usage after talk of changes", "Nothing to change in src/worker.js, so:\n" + fenced("js", usage), NoPatch},
		{"a file written, deleted and given again", labelled(worker, orderFixed) + "--- a/src/worker.js\n+++ /dev/null\n\nRather:\n" + fenced("js", bothFixed), fixed},
		{"a test to add", fix + "Add this to `test/worker.test.js`:\n" + fenced("js", extraTest), files{worker: bothFixed, testFile: oldTest + "\n" + extraTest}},

		{"echo", echo, NoPatch},
		{"only commands", "Run:\n" + fenced("bash", "npm test\nsed -i s/a/b/ src/worker.js\n") + fenced("", "# pass 1\n"), NoPatch},
		{"only usage", "Call it so:\n" + fenced("js", usage), NoPatch},
		{"only usage that mentions the file", "Call `src/worker.js` like this:\n" + fenced("js", usage), NoPatch},
		{"only a quotation", labelled(worker, ackLine+saveOrder), NoPatch},
		{"rambling", strings.Repeat("The worker is a worker that works.\n", 200), NoPatch},
		{"nothing", "", NoPatch},
		{"a lone function", labelled(worker, function), Ambiguous},
		{"a lone function, unnamed", fenced("js", function), Ambiguous},
		{"a lone function with the file's ends", labelled(worker, "'use strict';\n\n"+function+"module.exports = { drain, handleOrder, handleRefund };\n"), Ambiguous},
		{"a lone helper", labelled(worker, "function sleep(ms) {\n  return ms;\n}\n"), Ambiguous},
		{"only the exports", labelled(worker, "module.exports = { drain, MAX_ATTEMPTS };\n"), Ambiguous},
		{"two lines beside a whole file", labelled(backoff, helper) + labelled(worker, saveOrder+ackLine), Ambiguous},
		{"a correction in two lines", fix + "Oops, in src/worker.js it should be:\n" + fenced("js", limitOf5), Ambiguous},
		{"part of a JSON file", labelled("package.json", "{\n  \"scripts\": { \"lint\": \"eslint\" }\n}\n"), Ambiguous},
		{"a test without its imports", labelled(testFile, extraTest), Ambiguous},
	})
}

func TestElision(t *testing.T) {
	refundStart, drainStart := strings.Index(orderFixed, "async function handleRefund"), strings.Index(orderFixed, "async function drain")
	validation := looseCheck + "    await broker.reject(message);\n    return false;\n  }\n"
	var examples []example
	for _, comment := range []string{"// ...", "// …", "...", "/* ... */", "// ... existing code ...", "// handleRefund is unchanged", "// (unchanged)",
		"// rest of the code remains the same", "// other functions omitted for brevity", "// same as before"} {
		examples = append(examples,
			example{"function " + comment, labelled(worker, orderFixed[:refundStart]+comment+"\n\n"+orderFixed[drainStart:]), Ambiguous},
			example{"body " + comment, labelled(worker, orderFixed[:drainStart]+"async function drain(broker, store) {\n  "+comment+"\n}\n\nmodule.exports = { drain, handleOrder, handleRefund };\n"), Ambiguous})
	}
	for _, comment := range []string{"// ...", "// ... validation ...", "// existing validation logic", "// ... (same as before)",
		"// validation unchanged", "// same validation as above", "// existing checks", "/* the id check stays the same */", "// validate..."} {
		examples = append(examples, example{"lines " + comment, labelled(worker, swap(bothFixed, validation, "  "+comment+"\n")), Ambiguous})
	}
	for _, code := range []string{"// The record is saved unchanged.", "// Unchanged records are saved too.", "// Save first...", "// ...then acknowledge",
		"// The rest of the message is left as is.", "// Existing records stay the same.", "const { id, ...rest } = record; // rest is unchanged",
		"const copy = {\n    ...record,\n    ...rest\n  };", "log('... rest unchanged ...');", "log(`\n...\n`);", "try { f(); } catch {\n    // store unchanged\n  }"} {
		content := swap(bothFixed, saveOrder, "  "+code+"\n"+saveOrder)
		examples = append(examples, example{"code " + code, labelled(worker, content), files{worker: content}})
	}
	for _, comment := range []string{"// Errors propagate unchanged.", "// No need for the original check: the store has one."} {
		content := swap(bothFixed, validation, "  "+comment+"\n")
		examples = append(examples, example{"lines removed " + comment, labelled(worker, content), files{worker: content}})
	}
	for _, body := range []string{"{ /* unchanged */ }", "{ ... }", "{ // as before\n  }", "{\n    // <snip>\n  }", "{\n    // keep the original logic\n  }"} {
		examples = append(examples, example{"method " + body, fenced("js", swap(newBroker, "{\n    this.acked.push(message);\n  }", body)), Ambiguous})
	}
	remarked := swap(bothFixed, "async function drain", "// unchanged\nasync function drain")
	runExamples(t, append(examples,
		example{"a remark above a function", labelled(worker, remarked), files{worker: remarked}},
		example{"methods", fenced("js", newBroker[:strings.Index(newBroker, "  async ack")]+"  // ack and reject are unchanged\n}\n\nmodule.exports = { Broker };\n"), Ambiguous},
		example{"in a new file", labelled(backoff, helper+"// ... rest of the code ...\n"), Ambiguous},
		example{"in a heredoc", "cat > src/worker.js <<EOF\n" + limitOf5 + "// ... rest unchanged ...\nEOF\n", Ambiguous},
		example{"unnamed", fenced("js", orderFixed[:refundStart]+"// ... rest unchanged ...\n"), Ambiguous},
		example{"a draft before the whole file", labelled(worker, orderFixed[:refundStart]+"// ...\n") + labelled(worker, bothFixed), files{worker: bothFixed}},
	))
}

func TestTypeScript(t *testing.T) {
	const main = "src/client.ts"
	job := "export type Job = { id: string };\n\n"
	starter := job + "const cache = new Map<string, Job>();\n\nexport function looksComplete(job: Job): boolean {\n  return !!job.id;\n}\n\n" +
		"export async function getJob(id: string): Promise<Job> {\n  return cache.get(id) ?? { id };\n}\n"
	get := "export async function getJob(id: string): Promise<Job> {\n  return (await fetch(id)).json();\n}\n"
	shadows := job + "const pick = (cache: Job[]) => cache[0];\n\n" + get
	runExamplesOn(t, map[string][]byte{main: []byte(starter)}, main, []example{
		{"a shorter rewrite", labelled(main, job+get), files{main: job + get}},
		{"a shorter rewrite, unnamed", fenced("typescript", job+get), files{main: job + get}},
		{"an old name as a parameter", labelled(main, shadows), files{main: shadows}},
		{"a lone function", labelled(main, get), Ambiguous},
		{"a function that needs the old cache", labelled(main, job+swap(get, "(await fetch(id)).json()", "cache.get(id)!")), Ambiguous},
	})
}

func TestESModules(t *testing.T) {
	starter := "import { appendFile } from 'node:fs/promises';\n\nexport function createWorker({ broker }) {\n  return { run: () => appendFile('a', broker.take()) };\n}\n"
	lone := "export function createWorker({ broker }) {\n  return { run: async () => appendFile('a', await broker.take()) };\n}\n"
	small := "export const createWorker = () => ({});\n"
	forgot := "import { readFile } from 'node:fs/promises';\n\n" + lone
	common := "const fs = require('fs');\n\nfunction createWorker() {}\n\nmodule.exports = { createWorker };\n"
	runExamplesOn(t, map[string][]byte{worker: []byte(starter)}, worker, []example{
		{"needs no imports", labelled(worker, small), files{worker: small}},
		{"a final much smaller than its draft", labelled(worker, forgot+"export const a = 1;\nexport const b = 2;\n") + labelled(worker, small), files{worker: small}},
		{"forgot an import", labelled(worker, forgot), files{worker: forgot}},
		{"changed its module system", fenced("js", common), files{worker: common}},
		{"leans on the old imports", labelled(worker, lone), Ambiguous},
		{"usage", fenced("js", "import { createWorker } from './src/worker.js';\n\nexport const worker = createWorker({});\n"), NoPatch},
	})
}

func TestPython(t *testing.T) {
	const main = "ledger.py"
	load, save := "def load(path):\n    return json.load(open(path))\n", "def save(path, rows):\n    for row in rows:\n        log(row)\n    flush()\n"
	starter := "import json\n\n\n" + load + "\n\n" + save
	fixed, indented := swap(starter, "log(row)", "log(json.dumps(row))"), swap(starter, "    flush", "        flush")
	runExamplesOn(t, map[string][]byte{main: []byte(starter)}, main, []example{
		{"unnamed", fenced("python", fixed), files{main: fixed}},
		{"only the indentation changes", labelled(main, indented), files{main: indented}},
		{"a comment of another language", fenced("python", "// ledger.py\n"+fixed), files{main: fixed}},
		{"an empty package file", labelled("pkg/__init__.py", ""), files{"pkg/__init__.py": ""}},
		{"usage", fenced("python", "from ledger import load, save\n\nsave('a', load('b'))\n"), NoPatch},
		{"a lone function with its import", labelled(main, "import json\n\n"+swap(save, "log(row)", "log(json.dumps(row))")), Ambiguous},
		{"a body left out", labelled(main, swap(fixed, "return json.load(open(path))", "...")), Ambiguous},
		{"a body left out with a comment", labelled(main, swap(fixed, "return json.load(open(path))", "# unchanged\n    pass")), Ambiguous},
		{"indentation lost unevenly", fenced("diff", header(main)+"@@\n-for row in rows:\n-log(row)\n+for row in rows:\n+send(row)\n"), Ambiguous},
	})
}

func TestFileBytesAreKept(t *testing.T) {
	base := map[string][]byte{
		"dos.txt": []byte(byteOrderMark + "a\r\nb\r\n"), "bare.txt": []byte("a\nb"),
		"q.sql": []byte("-- old\nselect 1;\n"), "doc.md": []byte("a\n```\nb\n```\nc\n"),
	}
	runExamplesOn(t, base, "", []example{
		{"CRLF and a BOM", header("dos.txt") + "@@ -1,2 +1,2 @@\n a\n-b\n+c\n", files{"dos.txt": byteOrderMark + "a\r\nc\r\n"}},
		{"no last newline", header("bare.txt") + "@@ -1,2 +1,2 @@\n-a\n+c\n b\n", files{"bare.txt": "c\nb"}},
		{"last newline supplied", header("bare.txt") + "@@ -2 +2 @@\n-b\n\\ No newline at end of file\n+b\n", files{"bare.txt": "a\nb\n"}},
		{"lines that look like headers", header("q.sql") + "@@ -1,2 +1,2 @@\n--- old\n+++ new\n select 1;\n", files{"q.sql": "++ new\nselect 1;\n"}},
		{"fences as context", fenced("diff", header("doc.md")+"@@ -2,4 +2,4 @@\n ```\n-b\n+d\n ```\n c\n"), files{"doc.md": "a\n```\nd\n```\nc\n"}},
	})
}

func TestNoteIsTheProse(t *testing.T) {
	reply := "<think>secret</think>\nTwo faults:\n\n1. ack is early\n2. pop is wrong\n\n" + fenced("js", ackLine) + "\n" +
		labelled("**src/worker.js**", bothFixed) + "Then:\n<patch>\n" + brokerDiff + "</patch>\n\n" + labelled(testFile, oldTest) + "Line 11 loses orders.\n"
	result, err := FromReply(readFolder(t, "testdata/base"), worker, reply)
	if err != nil {
		t.Fatal(err)
	}
	want := "Two faults:\n\n1. ack is early\n2. pop is wrong\n\n" + fenced("js", ackLine) + "\nThen:\n\nLine 11 loses orders."
	if result.Note != want {
		t.Errorf("the note is\n%s\nwant\n%s", result.Note, want)
	}
	if forms := strings.Join(result.Forms, " "); forms != "whole_file unified_diff" || len(result.Repairs) > 0 {
		t.Errorf("forms are %q and repairs %q", forms, result.Repairs)
	}
}

func TestLimits(t *testing.T) {
	many := func(n int) (reply string, changes []packets.Change) {
		for i := range n {
			reply += labelled(fmt.Sprintf("f%d.txt", i), "x\n")
			changes = append(changes, packets.Change{Path: fmt.Sprintf("f%d.txt", i), Content: []byte("x\n")})
		}
		return reply, changes
	}
	for count, want := range map[int]string{MaxFiles: "", MaxFiles + 1: TooLarge} {
		reply, changes := many(count)
		if _, err := FromReply(nil, "", reply); reasonOf(err) != want {
			t.Errorf("a reply of %d files: %v", count, err)
		}
		if _, err := FromChanges(nil, changes); reasonOf(err) != want {
			t.Errorf("%d changes: %v", count, err)
		}
	}
	for size, want := range map[int]string{MaxBytes: "", MaxBytes + 1: TooLarge} {
		reply := labelled("a.txt", strings.Repeat("x", size-len(labelled("a.txt", "\n")))+"\n")
		if _, err := FromReply(nil, "", reply); reasonOf(err) != want {
			t.Errorf("a reply of %d bytes: %v", size, err)
		}
		if _, err := FromChanges(nil, []packets.Change{{Path: "a", Content: make([]byte, size)}}); reasonOf(err) != want {
			t.Errorf("a change of %d bytes: %v", size, err)
		}
	}
}

func TestFromChangesKeepsOnlyRealChanges(t *testing.T) {
	base := map[string][]byte{"a": []byte("1"), "b": []byte("2")}
	result, err := FromChanges(base, []packets.Change{
		{Path: "./a", Content: []byte("1")}, {Path: "none", Deleted: true}, {Path: "b", Deleted: true}, {Path: "b/c"},
	})
	expect(t, result, err, "", files{"b": gone, "b/c": ""})
	result, err = FromChanges(base, nil)
	expect(t, result, err, "", files{})
	result, err = FromChanges(base, []packets.Change{{Path: "../a"}})
	expect(t, result, err, UnsafePath, nil)
}

package patch

import (
	"strings"
	"testing"
)

func TestEditsAddUp(t *testing.T) {
	diff := func(body string) string { return fenced("diff", header(worker)+body) + "\n" }
	firstLimit := strings.ReplaceAll(limitHunk, "= 5", "= 50")
	insert := func(line string) string { return "@@ -3,2 +3,3 @@\n " + limitOf3 + "+" + line + " \n" }
	runExamples(t, []example{
		{"second builds on the first", diff(firstLimit) + diff("@@ -3 +3 @@\n-const MAX_ATTEMPTS = 50;\n+"+limitOf5), files{worker: limitRaised}},
		{"final replaces all of the earlier diff", diff(firstLimit+orderHunk) + "Use this instead:\n" + diff(limitHunk), files{worker: limitRaised}},
		{"steps, then all at once", diff(limitHunk) + diff(orderHunk) + "Together:\n" + diff(limitHunk+orderHunk), files{worker: twoChanges}},
		{"the same diff twice", diff(orderHunk) + diff(orderHunk), files{worker: orderFixed}},
		{"the same insertion twice", diff(insert("// x\n")) + diff(insert("// x\n")), files{worker: swap(oldWorker, limitOf3, limitOf3+"// x\n")}},
		{"two insertions at one spot", diff(insert("// x\n")) + diff(insert("// y\n")), files{worker: swap(oldWorker, limitOf3, limitOf3+"// x\n// y\n")}},
		{"a corrected insertion", diff(insert("// x\n")) + "Sorry, this:\n" + diff(insert("// y\n")), files{worker: swap(oldWorker, limitOf3, limitOf3+"// y\n")}},
		{"context that the first one changed", diff(limitHunk) + diff("@@ -1,3 +1,3 @@\n-'use strict';\n+\"use strict\";\n \n "+limitOf3),
			files{worker: swap(limitRaised, "'use strict'", `"use strict"`)}},
		{"final is not moved to the twin lines", diff("@@ -17,3 +17,3 @@\n"+swap(checkBody, "<=", "<")) + diff("@@ -17,3 +17,3 @@\n"+checkBody), files{worker: refundCheck}},
		{"excerpt after the diff", diff(limitHunk+orderHunk) + "The key change:\n" + fenced("diff", "-"+limitOf3+"+"+limitOf5), files{worker: twoChanges}},
		{"sketch before the file", fenced("diff", "- ack, then save\n+ save, then ack\n") + labelled(worker, bothFixed), files{worker: bothFixed}},
		{"sketch after the file", labelled(worker, bothFixed) + fenced("diff", "- ack, then save\n+ save, then ack\n"), files{worker: bothFixed}},
		{"the file, then the same as a diff", labelled(worker, twoChanges) + diff(limitHunk+orderHunk), files{worker: twoChanges}},
		{"the file, then a diff on top", labelled(worker, orderFixed) + diff(limitHunk), files{worker: twoChanges}},
		{"a swap written around the other line", diff("@@\n-"+ackLine+" "+saveOrder+"+  broker.ack(message);\n") + diff(orderHunk), files{worker: orderFixed}},
		{"a discarded file, then a diff", labelled(worker, swap(orderFixed, "= 3", "= 50")) + "Discard that. Use:\n" + diff(limitHunk), files{worker: limitRaised}},
		{"a discarded diff of two files", diff(firstLimit+brokerDiff) + "Sorry. Discard that diff and apply this one:\n" + diff(orderHunk), files{worker: orderFixed}},
		{"talk of ignoring something", diff(limitHunk) + "A late ack can fail, and we ignore that. Next:\n" + diff(orderHunk), files{worker: twoChanges}},
		{"a final that drops the earlier version's end", labelled(worker, bothFixed+"drain();\n") + labelled(worker, bothFixed), files{worker: bothFixed}},
		{"a new file with fewer exports than its earlier version", labelled(backoff, swap(helper, "module.exports = {", "function a() {}\nfunction b() {}\nmodule.exports = { a, b,")) +
			labelled(backoff, helper), files{backoff: helper}},
		{"a loose excerpt after the diff", diff(limitHunk+orderHunk) + fenced("diff", "-"+limitOf3+"+const MAX_ATTEMPTS = N;\n"), Ambiguous},
		{"a bad diff, then the file", diff(swap(orderHunk, "true", "1")) + labelled(worker, bothFixed), files{worker: bothFixed}},
		{"a bad diff, then another file", diff(swap(orderHunk, "true", "1")) + labelled(broker, newBroker), DoesNotApply},
		{"two hunks change one line", diff(limitHunk + firstLimit), Ambiguous},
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
		{"a final that speaks of the earlier version", labelled(worker, orderFixed) + "The previous one missed refunds:\n" + fix, fixed},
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
		example{"an abridged version before the whole file", labelled(worker, orderFixed[:refundStart]+"// ...\n") + labelled(worker, bothFixed), files{worker: bothFixed}},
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
		{"a final much smaller than its earlier version", labelled(worker, forgot+"export const a = 1;\nexport const b = 2;\n") + labelled(worker, small), files{worker: small}},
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

package patch

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func baseFile(name string) string {
	content, err := os.ReadFile("testdata/base/" + name)
	if err != nil {
		panic(err)
	}
	return string(content)
}

// swap replaces the last occurrence, which in the worker is the refund handler's.
func swap(text, old, replacement string) string {
	at := strings.LastIndex(text, old)
	if at < 0 {
		panic("not in the text: " + old)
	}
	return text[:at] + replacement + text[at+len(old):]
}

func fenced(info, body string) string { return "```" + info + "\n" + body + "```\n" }

func labelled(name, body string) string { return name + "\n" + fenced("", body) + "\n" }

func marked(mark, text string) string {
	var out strings.Builder
	for _, line := range splitLines(text) {
		out.WriteString(mark + line + "\n")
	}
	return out.String()
}

func header(name string) string { return fmt.Sprintf("--- a/%s\n+++ b/%s\n", name, name) }

func searchReplace(search, replacement string) string {
	return "<<<<<<< SEARCH\n" + search + "=======\n" + replacement + ">>>>>>> REPLACE\n"
}

const (
	broker   = "src/broker.js"
	testFile = "test/worker.test.js"
	backoff  = "src/backoff.js"

	ackLine     = "  await broker.ack(message);\n"
	saveOrder   = "  await store.save('orders', record);\n"
	saveRefund  = "  await store.save('refunds', record);\n"
	limitOf3    = "const MAX_ATTEMPTS = 3;\n"
	limitOf5    = "const MAX_ATTEMPTS = 5;\n"
	looseCheck  = "  if (!record.id) {\n"
	strictCheck = "  if (!record.id || record.amount <= 0) {\n"
	helper      = "'use strict';\n\nfunction backoff(attempt) {\n  return 2 ** attempt;\n}\n\nmodule.exports = { backoff };\n"

	limitHunk = "@@ -1,5 +1,5 @@\n 'use strict';\n \n-" + limitOf3 + "+" + limitOf5 + " \n async function handleOrder(broker, store, message) {\n"
	orderBody = "     return false;\n   }\n+" + saveOrder + " " + ackLine + "-" + saveOrder + "   return true;\n }\n"
	orderHunk = "@@ -9,6 +9,6 @@\n" + orderBody
	checkBody = "   const record = JSON.parse(message.body);\n-" + looseCheck + "+" + strictCheck + "     await broker.reject(message);\n"
	shiftHunk = "@@ -11,3 +11,3 @@\n   next() {\n-    return this.waiting.pop();\n+    return this.waiting.shift();\n   }\n"
)

var (
	oldWorker, oldBroker, oldTest = baseFile(worker), baseFile(broker), baseFile(testFile)

	orderFixed  = swap(oldWorker, ackLine+saveOrder, saveOrder+ackLine)
	bothFixed   = swap(orderFixed, ackLine+saveRefund, saveRefund+ackLine)
	limitRaised = swap(oldWorker, limitOf3, limitOf5)
	twoChanges  = swap(orderFixed, limitOf3, limitOf5)
	refundCheck = swap(oldWorker, looseCheck, strictCheck)
	orderCheck  = strings.Replace(oldWorker, looseCheck, strictCheck, 1)
	newBroker   = swap(oldBroker, "pop()", "shift()")
	newPackage  = swap(baseFile("package.json"), "0.1.0", "0.2.0")
	orderDiff   = header(worker) + orderHunk
	limitDiff   = header(worker) + limitHunk
	brokerDiff  = header(broker) + shiftHunk
)

// example is a reply to the files in testdata/base, with the files that it changes or the reason it is refused.
type example struct {
	name, reply string
	want        any
}

func runExamples(t *testing.T, examples []example) {
	runExamplesOn(t, readFolder(t, "testdata/base"), worker, examples)
}

func runExamplesOn(t *testing.T, base map[string][]byte, main string, examples []example) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			reason, _ := e.want.(string)
			want, _ := e.want.(files)
			// Transport damage must never change the outcome.
			for _, reply := range []string{e.reply, byteOrderMark + strings.ReplaceAll(e.reply, "\n", "\r\n"), strings.TrimSuffix(e.reply, "\n")} {
				result, err := FromReply(base, main, reply)
				if expect(t, result, err, reason, want); t.Failed() {
					t.Fatalf("the reply was %.1500q", reply)
				}
			}
		})
	}
}

func TestUnifiedDiffs(t *testing.T) {
	addHelper := "--- /dev/null\n+++ b/" + backoff + "\n"
	rename := "diff --git a/src/broker.js b/src/queue.js\nsimilarity index 90%\nrename from src/broker.js\nrename to src/queue.js\n"
	importLine := "const { Broker } = require('../src/broker');\n"
	runExamples(t, []example{
		{"patch tags", "Here.\n\n<patch>\n" + orderDiff + "</patch>\n\n- one\n- two\n", files{worker: orderFixed}},
		{"patch tag on the header's line", "<patch>" + orderDiff + "</patch>\n", files{worker: orderFixed}},
		{"fence in patch tags", "<patch>\n" + fenced("diff", orderDiff) + "</patch>\n", files{worker: orderFixed}},
		{"patch tags in a fence", fenced("xml", "<patch>\n"+orderDiff+"</patch>\n"), files{worker: orderFixed}},
		{"patch tags within lines", "Here: <patch>" + strings.TrimSuffix(orderDiff, "\n") + "</patch> Done.\n", files{worker: orderFixed}},
		{"a closing tag in the code", "<patch>\n" + addHelper + "@@ -0,0 +1,2 @@\n+// up to </patch>\n+x();\n</patch>\n", files{backoff: "// up to </patch>\nx();\n"}},
		{"indented, with no fence", "Apply:\n\n" + marked("    ", orderDiff) + "\nDone.\n", files{worker: orderFixed}},
		{"in a block quotation", marked("> ", fenced("diff", orderDiff)), files{worker: orderFixed}},
		{"bare, then an indented remark", orderDiff + "\n  This saves first.\n", files{worker: orderFixed}},
		{"bare, with code that looks like a list", header(worker) + "@@\n " + limitOf3 + "+// a\n\n+ b();\n", files{worker: swap(oldWorker, limitOf3+"\n", limitOf3+"// a\n\n b();\n")}},
		{"bare, then a signature", header(worker) + "@@\n" + orderBody + "-- \nA Developer\n", files{worker: orderFixed}},
		{"comments label the hunks", fenced("diff", "// src/worker.js\n@@\n"+orderBody+"\n// src/broker.js\n"+shiftHunk), files{worker: orderFixed, broker: newBroker}},
		{"first line on the header's", fenced("diff", header(worker)+"@@ -3 +3 @@ -"+limitOf3+"+"+limitOf5), files{worker: limitRaised}},
		{"the first hunk leaves one match", fenced("diff", header(worker)+"@@ handleOrder\n"+checkBody+"@@\n"+checkBody), files{worker: swap(orderCheck, looseCheck, strictCheck)}},
		{"a header above a whole file", fenced("diff", limitDiff+header(broker)+newBroker), files{worker: limitRaised, broker: newBroker}},
		{"a new file, then a command", addHelper + "@@ -0,0 +1,7 @@\n" + marked("+", helper) + "\n    npm test\n", files{backoff: helper}},
		{"an old file, all added", fenced("diff", header(testFile)+"@@ -0,0 +1,2 @@\n+'use strict';\n+check();\n"), files{testFile: "'use strict';\ncheck();\n"}},
		{"rename, then a plain diff", fenced("diff", rename[strings.Index(rename, "rename"):]+limitDiff), files{broker: gone, "src/queue.js": oldBroker, worker: limitRaised}},
		{"delete, then a plain diff", fenced("diff", "diff --git a/src/broker.js b/src/broker.js\ndeleted file mode 100644\n"+limitDiff), files{broker: gone, worker: limitRaised}},
		{"a rename in draft and final", fenced("diff", rename) + fenced("diff", rename+shiftHunk), DoesNotApply},
		{"a change cut off by prose", orderDiff + "\nAnd at the top:\n\n-" + limitOf3 + "+" + limitOf5, Ambiguous},
		{"patch tag never closed", "<patch>\n" + orderDiff, Truncated},
		{"fence in another language", fenced("js", orderDiff), files{worker: orderFixed}},
		{"under a label", labelled(worker, orderDiff), files{worker: orderFixed}},
		{"counts too low", fenced("diff", header(worker)+"@@ -9,2 +9,2 @@\n"+orderBody), files{worker: orderFixed}},
		{"counts too low, bare", header(worker) + "@@ -9,2 +9,2 @@\n" + orderBody + brokerDiff, files{worker: orderFixed, broker: newBroker}},
		{"counts too high before another file", header(worker) + "@@ -9,20 +9,20 @@\n" + orderBody + brokerDiff, files{worker: orderFixed, broker: newBroker}},
		{"counts too high, bare, then a list", header(worker) + "@@ -9,9 +9,9 @@\n" + orderBody + "\n- saves first\n- acks last\n", files{worker: orderFixed}},
		{"bare, then a list at once", orderDiff + "- saves first\n- acks last\n", files{worker: orderFixed}},
		{"bare, then a rule", orderDiff + "\n---\n\nDone.\n", files{worker: orderFixed}},
		{"bare, then prose at once", orderDiff + "That is all.\n- saves first\n", files{worker: orderFixed}},
		{"prose between bare hunks", limitDiff + "\nAnd further down:\n\n" + orderHunk, files{worker: twoChanges}},
		{"hunks out of order", fenced("diff", orderDiff+limitHunk), files{worker: twoChanges}},
		{"number picks the second", fenced("diff", header(worker)+"@@ -17,3 +17,3 @@\n"+checkBody), files{worker: refundCheck}},
		{"number picks the first", fenced("diff", header(worker)+"@@ -6,3 +6,3 @@\n"+checkBody), files{worker: orderCheck}},
		{"number after a hunk that adds lines", fenced("diff", header(worker)+"@@ -3 +3,2 @@\n "+limitOf3+"+// three\n@@ -17,3 +18,3 @@\n"+checkBody),
			files{worker: swap(refundCheck, limitOf3, limitOf3+"// three\n")}},
		{"number only near", fenced("diff", header(worker)+"@@ -16,3 +16,3 @@\n"+checkBody), Ambiguous},
		{"heading picks", fenced("diff", header(worker)+"@@ -1,3 +1,3 @@ async function handleRefund(broker, store, message) {\n"+checkBody), files{worker: refundCheck}},
		{"name as anchor", fenced("diff", header(worker)+"@@ handleOrder @@\n"+checkBody), files{worker: orderCheck}},
		{"trailing spaces on context", fenced("diff", swap(swap(orderDiff, "false;", "false;  "), "true;", "true;\t")), files{worker: orderFixed}},
		{"tabs in context", fenced("diff", swap(swap(orderDiff, "     return false", " \t\treturn false"), "   return true", " \treturn true")), files{worker: orderFixed}},
		{"context lost a space", fenced("diff", strings.ReplaceAll(orderDiff, "\n ", "\n")), files{worker: orderFixed}},
		{"context lost all its indent", fenced("diff", header(worker)+"@@ -9,6 +9,6 @@\nreturn false;\n}\n+"+saveOrder+"await broker.ack(message);\n-"+saveOrder+"return true;\n"), files{worker: orderFixed}},
		{"a space after each mark", fenced("diff", header(worker)+"@@\n- "+limitOf3+"+ "+limitOf5), files{worker: limitRaised}},
		{"empty added line lost its mark", fenced("diff", header(worker)+"@@\n "+limitOf3+"+const A = 1;\n\n+const B = 2;\n \n async function handleOrder(broker, store, message) {\n"),
			files{worker: swap(oldWorker, limitOf3, limitOf3+"const A = 1;\n\nconst B = 2;\n")}},
		{"bare, ending on an added line", header(worker) + "@@ -3 +3 @@\n-" + limitOf3 + "+" + limitOf5, files{worker: limitRaised}},
		{"bare, last context line stripped", header(worker) + "@@ -9,7 +9,7 @@\n" + orderBody, files{worker: orderFixed}},
		{"bare new file", addHelper + "@@ -0,0 +1,7 @@\n" + marked("+", helper), files{backoff: helper}},
		{"new file, count too low", fenced("diff", addHelper+"@@ -0,0 +1,3 @@\n"+marked("+", helper)), files{backoff: helper}},
		{"new file, count too low, bare", addHelper + "@@ -0,0 +1,3 @@\n" + marked("+", helper) + "\nThat is all.\n", files{backoff: helper}},
		{"new file, count too high", fenced("diff", addHelper+"@@ -0,0 +1,30 @@\n"+marked("+", helper)+"\n"), files{backoff: helper}},
		{"new file, empty lines unmarked", fenced("diff", addHelper+"@@ -0,0 +1,7 @@\n"+strings.ReplaceAll(marked("+", helper), "+\n", "\n")), files{backoff: helper}},
		{"new file without /dev/null", fenced("diff", header(backoff)+"@@ -0,0 +1,7 @@\n"+marked("+", helper)), files{backoff: helper}},
		{"new empty file", "diff --git a/src/empty.js b/src/empty.js\nnew file mode 100644\nindex 0000000..e69de29\n", files{"src/empty.js": ""}},
		{"new file over an old one", fenced("diff", "--- /dev/null\n+++ b/src/worker.js\n@@ -0,0 +1,37 @@\n"+marked("+", bothFixed)), files{worker: bothFixed}},
		{"new fragment over an old file", fenced("diff", "--- /dev/null\n+++ b/src/worker.js\n@@ -0,0 +1 @@\n+"+limitOf5), Ambiguous},
		{"rename alone", fenced("diff", rename), files{broker: gone, "src/queue.js": oldBroker}},
		{"rename with a hunk", fenced("diff", rename+"--- a/src/broker.js\n+++ b/src/queue.js\n"+shiftHunk), files{broker: gone, "src/queue.js": newBroker}},
		{"rename, then another file", rename + "diff --git a/" + testFile + " b/" + testFile + "\n" + header(testFile) + "@@ -5 +5 @@\n-" + importLine + "+" + swap(importLine, "broker", "queue"),
			files{broker: gone, "src/queue.js": oldBroker, testFile: swap(oldTest, "src/broker", "src/queue")}},
		{"rename by headers alone", fenced("diff", "--- a/src/broker.js\n+++ b/src/queue.js\n"+shiftHunk), files{broker: gone, "src/queue.js": newBroker}},
		{"rename onto a file", fenced("diff", strings.ReplaceAll(rename, "queue", "worker")), DoesNotApply},
		{"copy", fenced("diff", strings.ReplaceAll(rename, "rename", "copy")), files{"src/queue.js": oldBroker}},
		{"diff -u with a backup", "--- src/broker.js.orig\t2025-01-01 10:00:00\n+++ src/broker.js\t2025-01-01 10:01:00\n" + shiftHunk, files{broker: newBroker}},
		{"base name only", fenced("diff", header("broker.js")+shiftHunk), files{broker: newBroker}},
		{"delete without hunks", fenced("diff", "--- a/"+testFile+"\n+++ /dev/null\n"), files{testFile: gone}},
		{"delete a missing file", fenced("diff", "--- a/src/none.js\n+++ /dev/null\n"), DoesNotApply},
		{"no file header", "In `src/broker.js`:\n" + fenced("diff", shiftHunk), files{broker: newBroker}},
		{"no headers at all", fenced("diff", "-"+limitOf3+"+"+limitOf5), files{worker: limitRaised}},
		{"in a heredoc", fenced("bash", "git apply <<'EOF'\n"+orderDiff+"EOF\nnpm test\n"), files{worker: orderFixed}},
		{"in a list", "1. Apply:\n\n" + marked("   ", fenced("diff", orderDiff)), files{worker: orderFixed}},

		{"one context line is wrong", fenced("diff", swap(orderDiff, "return true", "return record")), DoesNotApply},
		{"second hunk is wrong", fenced("diff", limitDiff+swap(orderHunk, "return false", "return null")), DoesNotApply},
		{"second file is wrong", fenced("diff", orderDiff) + fenced("diff", swap(brokerDiff, "next()", "take()")), DoesNotApply},
		{"missing file", fenced("diff", header("src/none.js")+shiftHunk), DoesNotApply},
		{"binary", "diff --git a/a.png b/a.png\nindex 1..2 100644\nGIT binary patch\nliteral 3\nKcmZ\n", DoesNotApply},
		{"cut in the second fence", fenced("diff", orderDiff) + "\n```diff\n" + brokerDiff[:90], Truncated},
		{"cut at a line's end in a fence", "```diff\n" + orderDiff, Truncated},
		{"cut in a bare added line", orderDiff + strings.TrimSuffix(brokerDiff, "ft();\n   }\n"), Truncated},
		{"cut after a bare removed line", orderDiff + header(broker) + "@@ -11,3 +11,3 @@\n   next() {\n-    return this.waiting.pop();\n", Truncated},
		{"cut in bare context", limitDiff + orderHunk[:28], Truncated},
		{"cut in a bare header", orderDiff + "--- a/src/bro", Truncated},
		{"cut after a bare header", orderDiff + header(broker), Truncated},
		{"cut in a bare new file", addHelper + "@@ -0,0 +1,7 @@\n" + marked("+", helper[:60]), Truncated},
	})
}

func TestEditsAddUp(t *testing.T) {
	diff := func(body string) string { return fenced("diff", header(worker)+body) + "\n" }
	draftLimit := strings.ReplaceAll(limitHunk, "= 5", "= 50")
	insert := func(line string) string { return "@@ -3,2 +3,3 @@\n " + limitOf3 + "+" + line + " \n" }
	runExamples(t, []example{
		{"second builds on the first", diff(draftLimit) + diff("@@ -3 +3 @@\n-const MAX_ATTEMPTS = 50;\n+"+limitOf5), files{worker: limitRaised}},
		{"final replaces all of the draft", diff(draftLimit+orderHunk) + "Use this instead:\n" + diff(limitHunk), files{worker: limitRaised}},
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
		{"a discarded diff of two files", diff(draftLimit+brokerDiff) + "Sorry. Discard that diff and apply this one:\n" + diff(orderHunk), files{worker: orderFixed}},
		{"talk of ignoring something", diff(limitHunk) + "A late ack can fail, and we ignore that. Next:\n" + diff(orderHunk), files{worker: twoChanges}},
		{"a final that drops its draft's end", labelled(worker, bothFixed+"drain();\n") + labelled(worker, bothFixed), files{worker: bothFixed}},
		{"a new file with fewer exports than its draft", labelled(backoff, swap(helper, "module.exports = {", "function a() {}\nfunction b() {}\nmodule.exports = { a, b,")) +
			labelled(backoff, helper), files{backoff: helper}},
		{"a loose excerpt after the diff", diff(limitHunk+orderHunk) + fenced("diff", "-"+limitOf3+"+const MAX_ATTEMPTS = N;\n"), Ambiguous},
		{"a bad diff, then the file", diff(swap(orderHunk, "true", "1")) + labelled(worker, bothFixed), files{worker: bothFixed}},
		{"a bad diff, then another file", diff(swap(orderHunk, "true", "1")) + labelled(broker, newBroker), DoesNotApply},
		{"two hunks change one line", diff(limitHunk + draftLimit), Ambiguous},
	})
}

func TestSearchReplace(t *testing.T) {
	order, refund := searchReplace(ackLine+saveOrder, saveOrder+ackLine), searchReplace(ackLine+saveRefund, saveRefund+ackLine)
	shift := searchReplace("    return this.waiting.pop();\n", "    return this.waiting.shift();\n")
	sized := func(block string, n int) string {
		return strings.NewReplacer("<<<<<<<", strings.Repeat("<", n), "=======", strings.Repeat("=", n), ">>>>>>>", strings.Repeat(">", n)).Replace(block)
	}
	closedByDivider := func(block string) string { return swap(block, ">>>>>>> REPLACE", "=======") }
	runExamples(t, []example{
		{"five and nine marks", labelled(worker, sized(order, 5)+"\n"+sized(refund, 9)), files{worker: bothFixed}},
		{"path inside the fence", fenced("js", broker+"\n"+shift), files{broker: newBroker}},
		{"no fence", broker + "\n" + shift + "\n" + worker + "\n" + order, files{broker: newBroker, worker: orderFixed}},
		{"second fence has no path", labelled(broker, shift) + "And the comment:\n" + fenced("js", searchReplace("'use strict';\n", "")),
			files{broker: swap(newBroker, "'use strict';\n", "")}},
		{"second block follows a mention", labelled(worker, order) + "As src/broker.js redelivers, refunds too:\n" + fenced("js", refund), files{worker: bothFixed}},
		{"no path at all", order, files{worker: orderFixed}},
		{"closed by a divider", labelled(worker, closedByDivider(order)), files{worker: orderFixed}},
		{"two closed by dividers", worker + "\n" + closedByDivider(order) + "\n" + closedByDivider(refund) + "\nDone.\n", files{worker: bothFixed}},
		{"two fences closed by dividers", labelled(worker, closedByDivider(order)) + labelled(broker, closedByDivider(shift)), files{worker: orderFixed, broker: newBroker}},
		{"divider and closer", labelled(worker, swap(order, ">>>>>>>", "=======\n>>>>>>>")), files{worker: orderFixed}},
		{"divider in XML", "<apply_diff>\n<path>src/worker.js</path>\n<diff>\n" + closedByDivider(order) + "</diff>\n</apply_diff>\n", files{worker: orderFixed}},
		{"other words in the markers", labelled(worker, strings.NewReplacer("SEARCH", "ORIGINAL", "REPLACE", "UPDATED").Replace(order)+swap(refund, ">>>>>>>", "=======")), files{worker: bothFixed}},
		{"path on the marker", swap(shift, "SEARCH", "SEARCH src/broker.js"), files{broker: newBroker}},
		{"under a naming comment", fenced("js", "// src/broker.js\n\n"+shift), files{broker: newBroker}},
		{"tags on one line", "<replace_in_file><path>src/backoff.js</path><diff>" + strings.TrimSuffix(searchReplace("", helper), "\n") + "</diff></replace_in_file>\n", files{backoff: helper}},
		{"a tag for each file", "<edits>\n<edit file=\"src/broker.js\">\n" + shift + "</edit>\n<file>\n<path>src/worker.js</path>\n<content><![CDATA[\n" + order + "]]></content>\n</file>\n</edits>\n",
			files{broker: newBroker, worker: orderFixed}},
		{"line options on both sides", labelled(worker, searchReplace(":start_line:3\n-------\n"+limitOf3, ":start_line:3\n-------\n"+limitOf5)), files{worker: limitRaised}},
		{"starts at the first word", labelled(worker, searchReplace(ackLine[2:]+saveOrder, saveOrder[2:]+ackLine)), files{worker: orderFixed}},
		{"creates an underlined heading", labelled("README.md", searchReplace("", "Workers\n=======\nSave.\n")), files{"README.md": "Workers\n=======\nSave.\n"}},
		{"two lines could be the divider", labelled(worker, searchReplace(limitOf3, limitOf5+"/*\n=====\n*/\n")), Ambiguous},
		{"creates a file with no name", searchReplace("", helper), Ambiguous},
		{"second block lacks its opening", worker + "\n" + order + strings.TrimPrefix(refund, "<<<<<<< SEARCH\n"), Ambiguous},
		{"markers in a whole file", labelled(worker, swap(oldWorker, limitOf3, "\n\n"+searchReplace(limitOf3, limitOf5))), Ambiguous},
		{"drops lines for a comment", labelled(worker, searchReplace(ackLine+saveOrder+"  return true;\n", "  // ...\n")), Ambiguous},
		{"outdented", labelled(worker, strings.ReplaceAll(order, "\n  ", "\n")), files{worker: orderFixed}},
		{"part of a line", labelled(broker, searchReplace("waiting.pop()\n", "waiting.shift()\n")), files{broker: newBroker}},
		{"part of a word", labelled(broker, searchReplace("waiting.po\n", "waiting.shift\n")), DoesNotApply},
		{"creates a file with fences", labelled("README.md", searchReplace("", "# A\n\n```\nrun\n```\n")), files{"README.md": "# A\n\n```\nrun\n```\n"}},
		{"empty search on an old file", labelled(worker, searchReplace("", limitOf5)), Ambiguous},
		{"matches twice", labelled(worker, searchReplace(looseCheck, strictCheck)), Ambiguous},
		{"replaces code with an ellipsis", labelled(worker, searchReplace(ackLine+saveOrder, "  // ... existing code ...\n")), Ambiguous},
		{"cut", worker + "\n" + order + refund[:100], Truncated},
	})
}

func TestEnvelopesHeredocsAndJSON(t *testing.T) {
	all := "*** Begin Patch\n*** Add File: src/backoff.js\n" + marked("+", helper) + "*** Delete File: " + testFile +
		"\n*** Update File: src/broker.js\n*** Move to: src/queue.js\n@@ class Broker {\n@@   next() {\n-    return this.waiting.pop();\n+    return this.waiting.shift();\n*** End Patch\n"
	allDone := files{backoff: helper, testFile: gone, broker: gone, "src/queue.js": newBroker}
	var starred strings.Builder
	for _, line := range splitLines(all) {
		if strings.HasPrefix(line, "***") {
			line += " ***"
		}
		starred.WriteString(line + "\n")
	}
	function := "async function drain() {\n  return MAX_ATTEMPTS;\n}\n"
	half := strings.Index(bothFixed, "async function handleRefund")
	addHelper := fmt.Sprintf(`{"path": %q, "content": %q}`, backoff, helper)
	readme := "# A\n\n```sh\nnpm test\n```\n\n```\nok\n```\n"
	runExamples(t, []example{
		{"add, delete and move", all, allDone},
		{"trailing stars", fenced("", starred.String()), allDone},
		{"in a heredoc", fenced("bash", "apply_patch <<'EOF'\n"+starred.String()+"EOF\n"), allDone},
		{"in a bare heredoc", "Run:\n\napply_patch << \"PATCH\"\n" + all + "PATCH\n", allDone},
		{"first hunk without @@", "*** Begin Patch\n*** Update File: src/worker.js\n" + orderBody + "*** End Patch\n", files{worker: orderFixed}},
		{"no anchor", "*** Begin Patch\n*** Update File: src/worker.js\n@@\n" + checkBody + "*** End Patch\n", Ambiguous},
		{"end of file", "*** Begin Patch\n*** Update File: src/worker.js\n@@\n+// end\n*** End of File\n*** End Patch\n", files{worker: oldWorker + "// end\n"}},
		{"file headers in an envelope", "*** Begin Patch\n*** Update File: src/worker.js\n" + orderDiff + "*** End Patch\n", files{worker: orderFixed}},
		{"whole files in an envelope", "*** Begin Patch\n*** Update File: src/worker.js\n" + bothFixed + "*** Add File: src/backoff.js\n" + fenced("js", helper) + "*** End Patch\n",
			files{worker: bothFixed, backoff: helper}},
		{"an old file, all added", "*** Begin Patch\n*** Update File: src/worker.js\n@@\n" + marked("+", bothFixed) + "*** End Patch\n", files{worker: bothFixed}},
		{"indented envelope", "1. Apply:\n\n" + marked("   ", all), allDone},
		{"envelope in a tool call", fmt.Sprintf(`{"cmd": ["apply_patch", %q]}`, all), allDone},
		{"envelope cut", strings.TrimSuffix(all, "*** End Patch\n"), Truncated},

		{"tee", fenced("sh", "mkdir -p src && tee src/backoff.js > /dev/null <<'EOF'\n"+helper+"EOF\n"), files{backoff: helper}},
		{"append", fenced("sh", "cat >> src/worker.js <<EOF\n// end\nEOF\n"), files{worker: oldWorker + "// end\n"}},
		{"after cd", fenced("sh", "cd src && cat > backoff.js <<EOF\n"+helper+"EOF\n"), files{backoff: helper}},
		{"fences in a heredoc", fenced("sh", "cat > README.md <<'EOF'\n"+readme+"EOF\n"), files{"README.md": readme}},
		{"escaped for the shell", "cat > a.js <<EOF\nlog(\\`\\${a}\\`);\nEOF\n", files{"a.js": "log(`${a}`);\n"}},
		{"nothing is expanded", "cat > a.js <<EOF\n$(whoami) `id`\nEOF\n", files{"a.js": "$(whoami) `id`\n"}},
		{"a script that has a heredoc", labelled("run.sh", "cat > out.txt <<EOF\nx\nEOF\n"), files{"run.sh": "cat > out.txt <<EOF\nx\nEOF\n"}},
		{"cd on its own line", fenced("sh", "cd src\ncat > backoff.js <<EOF\n"+helper+"EOF\n"), files{backoff: helper}},
		{"cd to a new folder", fenced("sh", "mkdir lib\ncd lib\ncat > a.js <<EOF\n"+helper+"EOF\n"), files{"lib/a.js": helper}},
		{"cd to the repository", fenced("sh", "cd till-worker && cat > src/backoff.js <<EOF\n"+helper+"EOF\n"), files{backoff: helper}},
		{"cd out of the repository", fenced("sh", "cd ..\ncat > a.js <<EOF\n"+helper+"EOF\n"), UnsafePath},
		{"moved into place", "cat > worker.tmp <<EOF\n" + bothFixed + "EOF\nmv worker.tmp src/worker.js\n", files{worker: bothFixed}},
		{"heredoc under a label", worker + "\n" + fenced("js", "cat > src/worker.js <<EOF\n"+bothFixed+"EOF\n"), files{worker: bothFixed}},
		{"a function in a heredoc", "cat > src/worker.js <<EOF\n" + function + "EOF\n", Ambiguous},
		{"a function in two heredocs", "cat > src/worker.js <<EOF\n" + function + "EOF\ncat >> src/worker.js <<EOF\n// end\nEOF\n", Ambiguous},
		{"a file in two heredocs", "cat > src/worker.js <<EOF\n" + bothFixed[:half] + "EOF\ncat >> src/worker.js <<EOF\n" + bothFixed[half:] + "EOF\n", files{worker: bothFixed}},
		{"heredoc cut", "cat > src/backoff.js <<EOF\n" + helper, Truncated},

		{"bare JSON", fmt.Sprintf("Here:\n[{\"path\": %q, \"content\": %q}]\nDone.\n", backoff, helper), files{backoff: helper}},
		{"JSON by path", fenced("json", fmt.Sprintf("{\"files\": {%q: %q}}\n", backoff, helper)), files{backoff: helper}},
		{"JSON with a diff", fmt.Sprintf("{\"patch\": %q}\n", orderDiff), files{worker: orderFixed}},
		{"a file that looks like edits", labelled("data.json", `{"path": "a.js", "content": "x"}`+"\n"), files{"data.json": `{"path": "a.js", "content": "x"}` + "\n"}},
		{"JSON Lines", fenced("json", addHelper+"\n"+fmt.Sprintf("{%q: %q}\n", broker, newBroker)), files{backoff: helper, broker: newBroker}},
		{"arguments as a string", fmt.Sprintf(`{"name": "write_file", "arguments": %q}`, addHelper), files{backoff: helper}},
		{"edits under one path", fmt.Sprintf(`{"path": %q, "edits": [{"search": %q, "replace": %q}]}`, worker, limitOf3, limitOf5), files{worker: limitRaised}},
		{"JSON appends and moves", `[{"path": "src/worker.js", "action": "append", "content": "// end\n"}, {"path": "src/broker.js", "new_path": "src/queue.js"}]`,
			files{worker: oldWorker + "// end\n", broker: gone, "src/queue.js": oldBroker}},
		{"a diff as content", fmt.Sprintf(`{"path": %q, "content": %q}`, worker, orderDiff), files{worker: orderFixed}},
		{"a fence as content", fmt.Sprintf(`{"path": %q, "content": %q}`, backoff, fenced("js", helper)), files{backoff: helper}},
		{"a function as content", fmt.Sprintf(`{"path": %q, "content": %q}`, worker, function), Ambiguous},
		{"content that is no text", "[" + addHelper + `, {"path": "package.json", "content": {}}]`, Ambiguous},
		{"sample data", addHelper + "\nA message looks like:\n" + fenced("json", `{"file": "a.txt", "content": "hi"}`+"\n"), files{backoff: helper}},
		{"content within a file tag", "<file path=\"src/backoff.js\">\n<content>" + helper + "</content>\n</file>\n", files{backoff: helper}},
		{"file tags of one line", "<file path=\"a.txt\">x</file><file path=\"b.txt\">y</file>\n", files{"a.txt": "x\n", "b.txt": "y\n"}},
		{"JSON cut", `{"files": [{"path": "a.js", "content": "x"}, {"path": "b.js", "cont`, Truncated},
		{"write_to_file", "<write_to_file>\n<path>src/backoff.js</path>\n<content>\n" + helper + "</content>\n</write_to_file>\n", files{backoff: helper}},
		{"file tag", "<file path=\"src/worker.js\">\n" + bothFixed + "</file>\n", files{worker: bothFixed}},
	})
}

func TestReasoning(t *testing.T) {
	draft := fenced("diff", limitDiff)
	tagged := "const END = '</think>';\nconst t = `\n<think>\n</think>\n`;\n<think>\n"
	runExamples(t, []example{
		{"diff after a draft", "<think>\n" + draft + "</think>\n" + fenced("diff", orderDiff), files{worker: orderFixed}},
		{"bare diff on the tag's line", "<think>hm</think>" + orderDiff, files{worker: orderFixed}},
		{"no opening tag", "Hm.\n" + draft + "No.</think>\n\n" + orderDiff, files{worker: orderFixed}},
		{"no opening tag, bare draft", "Hm.\n" + limitDiff + "</think>\n\n" + orderDiff, files{worker: orderFixed}},
		{"abandoned fence", "Hm.\n```js\nconst a\n</think>\n" + fenced("diff", orderDiff), files{worker: orderFixed}},
		{"abandoned fence, then a plain one", "Hm.\n```js\nconst a\n</think>\n" + labelled(worker, bothFixed), files{worker: bothFixed}},
		{"twice", "<think>a</think>\n<think>\n" + draft + "</think>\n" + orderDiff, files{worker: orderFixed}},
		{"quoted in the reasoning", "<think>strip `</think>`\n" + draft + "</think>\n" + orderDiff, files{worker: orderFixed}},
		{"closed between sentences", "Hm.\n" + draft + "No. </think> Here:\n" + orderDiff, files{worker: orderFixed}},
		{"closed on a fence's line", "Hm.\n" + strings.TrimSuffix(draft, "\n") + "</think>\n" + orderDiff, files{worker: orderFixed}},
		{"closed twice", "<think>a</think>\n" + draft + "</think>\n" + orderDiff, files{worker: orderFixed}},
		{"a stray closer after the answer", "<think>a</think>\n" + draft + "</think>\nDone.\n", files{worker: limitRaised}},
		{"opened after a sentence, and cut", "Sure. <think>\n" + draft + "but", Truncated},
		{"channels", "<|channel|>analysis<|message|>\n" + draft + "<|end|><|start|>assistant<|channel|>final<|message|>" + orderDiff, files{worker: orderFixed}},
		{"an end token on the fence", strings.TrimSuffix(draft, "\n") + "<|im_end|>", files{worker: limitRaised}},
		{"answer tags on the fences", "<think>a</think><answer>" + strings.TrimSuffix(draft, "\n") + "</answer>", files{worker: limitRaised}},
		{"only reasoning", "<think>\n" + draft + "</think>\n", NoPatch},
		{"reasoning is not counted", "<think>" + strings.Repeat("hm ", MaxBytes/2) + "</think>\n" + orderDiff, files{worker: orderFixed}},
		{"tags in a file", draft + labelled("a.js", tagged), files{worker: limitRaised, "a.js": tagged}},
		{"tags in a file, after reasoning", "<think>x</think>\n" + labelled("a.js", tagged), files{"a.js": tagged}},
		{"tags in a bare diff", "--- /dev/null\n+++ b/a.js\n@@ -0,0 +1,6 @@\n" + marked("+", tagged), files{"a.js": tagged}},
		{"tags in a heredoc", "cat > a.js <<'EOF'\n" + tagged + "EOF\n", files{"a.js": tagged}},
		{"tags in a SEARCH block", "a.js\n" + searchReplace("", tagged), files{"a.js": tagged}},
		{"tags in JSON", fmt.Sprintf(`{"path": "a.js", "content": %q}`, tagged), files{"a.js": tagged}},
		{"tags in prose", draft + "It drops `</think>` and a bare </think> tag.\n", files{worker: limitRaised}},
	})
}

func TestUnsafePaths(t *testing.T) {
	var examples []example
	for _, name := range []string{"/etc/cron.d/job", "/tmp/a.js", "/src/worker.js", "../a.js", "src/../../a.js", "src/../a.js", `..\a.js`, `src\..\..\a.js`,
		`C:\a.js`, "C:/a.js", "~/.bashrc", ".git/config", ".GIT/hooks/pre-commit", "src/.git/a.js", strings.Repeat("a", 300) + ".js"} {
		for form, reply := range map[string]string{
			"label":    labelled("**"+name+"**", helper),
			"sentence": "Save this as `" + name + "`:\n" + fenced("", helper),
			"info":     fenced("js:"+name, helper),
			"comment":  fenced("js", "// "+name+"\n"+helper),
			"diff":     "--- /dev/null\n+++ " + name + "\n@@ -0,0 +1 @@\n+x\n",
			"search":   labelled(name, searchReplace("", helper)),
			"heredoc":  "cat > " + name + " <<EOF\nx\nEOF\n",
			"json":     fmt.Sprintf(`{"path": %q, "content": "x"}`, name),
			"move":     "*** Begin Patch\n*** Update File: src/broker.js\n*** Move to: " + name + "\n*** End Patch\n",
		} {
			examples = append(examples, example{form + " " + excerpt(name), fenced("diff", orderDiff) + "\n" + reply, UnsafePath})
		}
	}
	runExamples(t, append(examples, []example{
		{"too deep", `{"path": "` + strings.Repeat("a/", maxPathDepth+1) + `a.js", "content": "x"}`, UnsafePath},
		{"NUL", `{"path": "a\u0000.js", "content": "x"}`, UnsafePath},
		{".git with a trailing dot", `{"path": ".git./config", "content": "x"}`, UnsafePath},
		{"absolute after b/", "--- /dev/null\n+++ b//etc/a\n@@ -0,0 +1 @@\n+x\n", UnsafePath},
		{"under a file", labelled("src/worker.js/a.js", helper), UnsafePath},
		{"over a folder", `{"path": "src", "content": "x"}`, UnsafePath},
		{"file and folder at once", `[{"path": "x", "content": "x"}, {"path": "x/y", "content": "x"}]`, UnsafePath},
		{"before a failed hunk", fenced("diff", swap(orderDiff, "true", "1")) + labelled("../a.js", helper), UnsafePath},
		{"before a cut", "../a.js\n```js\nconst a", UnsafePath},
		{"an absolute path that is only mentioned", labelled(worker, bothFixed) + "Then /tmp/ledger.txt holds:\n" + fenced("", "d-1\n"), files{worker: bothFixed}},
		{"dots and .git in a name", labelled("a..b.js", helper) + labelled(".github/a.js", helper), files{"a..b.js": helper, ".github/a.js": helper}},
	}...))
}

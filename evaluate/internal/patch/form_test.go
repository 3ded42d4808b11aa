package patch

import (
	"fmt"
	"strings"
	"testing"
)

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
		{"a rename in two versions", fenced("diff", rename) + fenced("diff", rename+shiftHunk), files{broker: gone, "src/queue.js": newBroker}},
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
		{"two lines could be the divider", labelled(worker, searchReplace(limitOf3, limitOf5+"/*\n=======\n*/\n")), Ambiguous},
		{"an underline beside the divider", labelled(worker, searchReplace(limitOf3, limitOf5+"/*\n=====\n*/\n")), files{worker: swap(oldWorker, limitOf3, limitOf5+"/*\n=====\n*/\n")}},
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
		{"a file in two heredocs", "cat > src/worker.js <<EOF\n" + function + "EOF\ncat >> src/worker.js <<EOF\n// end\nEOF\n", files{worker: function + "// end\n"}},
		{"a file in two halves", "cat > src/worker.js <<EOF\n" + bothFixed[:half] + "EOF\ncat >> src/worker.js <<EOF\n" + bothFixed[half:] + "EOF\n", files{worker: bothFixed}},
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
		{"JSON deletes", `{"path": "src/broker.js", "action": "delete"}`, files{broker: gone}},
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

func TestAnAnnouncedFileIsNeverLeftOut(t *testing.T) {
	announce := func(name, info, body string) string {
		return labelled(worker, bothFixed) + "Here is the complete `" + name + "`:\n\n" + fenced(info, body)
	}
	archive := "exec apply\n-- reply.md --\n" + brokerDiff
	runExamples(t, []example{
		{"a new file that is no program", announce("go.mod", "", "module a\n"), files{worker: bothFixed, "go.mod": "module a\n"}},
		{"a path that reads like an example", announce("examples/run.md", "md", "Hello.\n"), files{worker: bothFixed, "examples/run.md": "Hello.\n"}},
		{"a file that holds a diff", announce("test/a.txtar", "", archive), files{worker: bothFixed, "test/a.txtar": archive}},
		{"a patch is still applied", announce("fix.patch", "", brokerDiff), files{worker: bothFixed, broker: newBroker}},
		{"only part of the file", announce(broker, "js", "  next() {\n    return this.waiting.shift();\n  }\n"), Ambiguous},
	})
}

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

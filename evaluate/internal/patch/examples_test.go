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

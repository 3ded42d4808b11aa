package patch

import (
	"fmt"
	"strings"
	"testing"
)

func TestReasoning(t *testing.T) {
	earlier := fenced("diff", limitDiff)
	tagged := "const END = '</think>';\nconst t = `\n<think>\n</think>\n`;\n<think>\n"
	runExamples(t, []example{
		{"diff after one in the reasoning", "<think>\n" + earlier + "</think>\n" + fenced("diff", orderDiff), files{worker: orderFixed}},
		{"bare diff on the tag's line", "<think>hm</think>" + orderDiff, files{worker: orderFixed}},
		{"no opening tag", "Hm.\n" + earlier + "No.</think>\n\n" + orderDiff, files{worker: orderFixed}},
		{"no opening tag, bare diff", "Hm.\n" + limitDiff + "</think>\n\n" + orderDiff, files{worker: orderFixed}},
		{"abandoned fence", "Hm.\n```js\nconst a\n</think>\n" + fenced("diff", orderDiff), files{worker: orderFixed}},
		{"abandoned fence, then a plain one", "Hm.\n```js\nconst a\n</think>\n" + labelled(worker, bothFixed), files{worker: bothFixed}},
		{"abandoned tool call", "Hm.\n" + earlier + "<parameter=content>\nconst a\n</think>\n" + orderDiff, files{worker: orderFixed}},
		{"special tokens removed", "analysisTry:\n" + strings.TrimSuffix(earlier, "\n") + "assistantfinal" + labelled(worker, orderFixed), files{worker: orderFixed}},
		{"twice", "<think>a</think>\n<think>\n" + earlier + "</think>\n" + orderDiff, files{worker: orderFixed}},
		{"quoted in the reasoning", "<think>strip `</think>`\n" + earlier + "</think>\n" + orderDiff, files{worker: orderFixed}},
		{"closed between sentences", "Hm.\n" + earlier + "No. </think> Here:\n" + orderDiff, files{worker: orderFixed}},
		{"closed on a fence's line", "Hm.\n" + strings.TrimSuffix(earlier, "\n") + "</think>\n" + orderDiff, files{worker: orderFixed}},
		{"closed twice", "<think>a</think>\n" + earlier + "</think>\n" + orderDiff, files{worker: orderFixed}},
		{"a stray closer after the answer", "<think>a</think>\n" + earlier + "</think>\nDone.\n", files{worker: limitRaised}},
		{"opened after a sentence, and cut", "Sure. <think>\n" + earlier + "but", Truncated},
		{"channels", "<|channel|>analysis<|message|>\n" + earlier + "<|end|><|start|>assistant<|channel|>final<|message|>" + orderDiff, files{worker: orderFixed}},
		{"an end token on the fence", strings.TrimSuffix(earlier, "\n") + "<|im_end|>", files{worker: limitRaised}},
		{"answer tags on the fences", "<think>a</think><answer>" + strings.TrimSuffix(earlier, "\n") + "</answer>", files{worker: limitRaised}},
		{"only reasoning", "<think>\n" + earlier + "</think>\n", NoPatch},
		{"reasoning is not counted", "<think>" + strings.Repeat("hm ", MaxBytes/2) + "</think>\n" + orderDiff, files{worker: orderFixed}},
		{"tags in a file", earlier + labelled("a.js", tagged), files{worker: limitRaised, "a.js": tagged}},
		{"tags in a file, after reasoning", "<think>x</think>\n" + labelled("a.js", tagged), files{"a.js": tagged}},
		{"tags in a bare diff", "--- /dev/null\n+++ b/a.js\n@@ -0,0 +1,6 @@\n" + marked("+", tagged), files{"a.js": tagged}},
		{"tags in a heredoc", "cat > a.js <<'EOF'\n" + tagged + "EOF\n", files{"a.js": tagged}},
		{"tags in a SEARCH block", "a.js\n" + searchReplace("", tagged), files{"a.js": tagged}},
		{"tags in JSON", fmt.Sprintf(`{"path": "a.js", "content": %q}`, tagged), files{"a.js": tagged}},
		{"tags in prose", earlier + "It drops `</think>` and a bare </think> tag.\n", files{worker: limitRaised}},
	})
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

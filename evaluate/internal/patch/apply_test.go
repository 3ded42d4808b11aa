package patch

import (
	"fmt"
	"strings"
	"testing"

	"killpoint/packets"
)

func TestFileBytesAreKept(t *testing.T) {
	base := map[string][]byte{
		"dos.txt": []byte(byteOrderMark + "a\r\nb\r\n"), "bare.txt": []byte("a\nb"),
		"q.sql": []byte("-- old\nselect 1;\n"), "doc.md": []byte("a\n```\nb\n```\nc\n"),
	}
	runExamplesOn(t, base, "", []example{
		{"CRLF and a BOM", header("dos.txt") + "@@ -1,2 +1,2 @@\n a\n-b\n+c\n", files{"dos.txt": byteOrderMark + "a\r\nc\r\n"}},
		{"a whole file keeps CRLF", labelled("dos.txt", "a\nc\nd\n"), files{"dos.txt": "a\r\nc\r\nd\r\n"}},
		{"no last newline", header("bare.txt") + "@@ -1,2 +1,2 @@\n-a\n+c\n b\n", files{"bare.txt": "c\nb"}},
		{"last newline supplied", header("bare.txt") + "@@ -2 +2 @@\n-b\n\\ No newline at end of file\n+b\n", files{"bare.txt": "a\nb\n"}},
		{"a tag after the last newline", header("bare.txt") + "@@ -2 +2 @@\n-b\n\\ No newline at end of file\n+</think>\n", files{"bare.txt": "a\n</think>\n"}},
		{"lines that look like headers", header("q.sql") + "@@ -1,2 +1,2 @@\n--- old\n+++ new\n select 1;\n", files{"q.sql": "++ new\nselect 1;\n"}},
		{"fences as context", fenced("diff", header("doc.md")+"@@ -2,4 +2,4 @@\n ```\n-b\n+d\n ```\n c\n"), files{"doc.md": "a\n```\nd\n```\nc\n"}},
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

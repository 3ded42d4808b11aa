package patch

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"killpoint/packets"
)

// fill repeats a numbered piece up to a size.
func fill(size int, piece func(i int) string) string {
	var text strings.Builder
	for i := 0; ; i++ {
		next := piece(i)
		if text.Len()+len(next) > size-200 {
			return text.String()
		}
		text.WriteString(next)
	}
}

func repeat(size int, piece string) string { return fill(size, func(int) string { return piece }) }

func distinctLines(size int) string {
	return fill(size, func(i int) string { return fmt.Sprintf("const value%d = compute(%d);\n", i, i) })
}

// shapes give the main file and a reply of about the given size.
var shapes = map[string]func(size int) (old, reply string){
	"whole file": func(size int) (string, string) {
		return "import 'a';\n" + distinctLines(size), labelled(worker, "import 'b';\n"+distinctLines(size))
	},
	"many hunks": func(size int) (string, string) {
		return distinctLines(size), header(worker) + fill(size, func(i int) string { return fmt.Sprintf("@@\n-const value%d = compute(%d);\n+x();\n", i, i) })
	},
	"many hunks on repeated lines": func(size int) (string, string) {
		return repeat(size, "same();\n"), header(worker) + fill(size, func(i int) string { return fmt.Sprintf("@@ -%d +%[1]d @@\n-same();\n+x();\n", i+1) })
	},
	"hunks, then blank lines": func(size int) (string, string) {
		return oldWorker, header(worker) + repeat(size/2, "@@\n-a\n+b\n") + "Done.\n" + repeat(size/2, "\n")
	},
	"many diffs": func(size int) (string, string) {
		return distinctLines(size), fill(size, func(i int) string {
			return fenced("diff", header(worker)+fmt.Sprintf("@@ -%d +%[1]d @@\n-const value%d = compute(%[2]d);\n+x();\n", i+1, i))
		})
	},
	"many search blocks": func(size int) (string, string) {
		return distinctLines(size), fill(size, func(i int) string {
			return labelled(worker, searchReplace(fmt.Sprintf("const value%d = compute(%d);\n", i, i), "x();\n"))
		})
	},
	"many versions of a hunk": func(size int) (string, string) {
		return distinctLines(size), fill(size, func(i int) string {
			return header(worker) + fmt.Sprintf("@@\n-const value1 = compute(1);\n+x(%d);\n", i)
		})
	},
	"a near miss on repeated lines": func(size int) (string, string) {
		return repeat(size, "a\nb\n"), header(worker) + "@@\n" + repeat(size/2, " a\n b\n") + "-b\n"
	},
	"many versions of a file": func(size int) (string, string) {
		return oldWorker, fill(size, func(i int) string { return labelled(worker, swap(bothFixed, "= 3", fmt.Sprint("= ", i))) })
	},
	"many quotations": func(size int) (string, string) {
		return distinctLines(size), fill(size, func(i int) string { return labelled(worker, fmt.Sprintf("const value%d = compute(%d);\n", i, i)) })
	},
	"many fences": func(size int) (string, string) { return oldWorker, repeat(size, "See a.js:\n```js\nx\n```\n") },
	"bare fences": func(size int) (string, string) { return oldWorker, "A.md\n" + repeat(size, "```\nx:\n") },
	"many comments": func(size int) (string, string) {
		return oldWorker, labelled(worker, bothFixed+repeat(size-2000, "// so...\n"))
	},
	"open markers":       func(size int) (string, string) { return oldWorker, "```\n" + repeat(size, "<<<<<<< SEARCH\n") },
	"open brackets":      func(size int) (string, string) { return oldWorker, repeat(size, "[\n") },
	"think tags":         func(size int) (string, string) { return oldWorker, repeat(size, "<think></think>") },
	"think tags in code": func(size int) (string, string) { return oldWorker, labelled("a.js", repeat(size, "</think>\n")) },
	"one line":           func(size int) (string, string) { return oldWorker, repeat(size, "a.js `b` ") + "\n```\nx\n```\n" },
	"unmarked lines": func(size int) (string, string) {
		return oldWorker, header(worker) + "@@\n" + repeat(size, "x();\n") + "+y\n"
	},
	"one line of tags":       func(size int) (string, string) { return oldWorker, repeat(size, "<diff>") },
	"one line of files":      func(size int) (string, string) { return oldWorker, repeat(size, "<file path=\"a.txt\">x</file>") },
	"tags closed after code": func(size int) (string, string) { return oldWorker, repeat(size, "<diff>\nx();</diff>\n") },
	"many mentions": func(size int) (string, string) {
		return distinctLines(size), repeat(size, "See src/worker.js:\n```js\nimport 'a';\nf();\ng();\n```\n")
	},
	"blank lines and tags": func(size int) (string, string) { return oldWorker, repeat(size, "<edit>\n\n\n</edit>\n") },
}

// BenchmarkFromReply shows linear time as a steady MB/s from one size to the next.
func BenchmarkFromReply(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		for _, size := range []int{MaxBytes / 8, MaxBytes} {
			b.Run(fmt.Sprintf("%s/%dKiB", name, size>>10), func(b *testing.B) {
				old, reply := shapes[name](size)
				base := map[string][]byte{worker: []byte(old)}
				b.SetBytes(int64(len(reply)))
				for b.Loop() {
					_, _ = FromReply(base, worker, reply)
				}
			})
		}
	}
}

func BenchmarkDiff(b *testing.B) {
	for _, size := range []int{MaxBytes / 8, MaxBytes} {
		for name, old := range map[string]string{"distinct": distinctLines(size), "repeated": repeat(size, "a1\nb\nb\nb\n")} {
			b.Run(fmt.Sprintf("%s/%dKiB", name, size>>10), func(b *testing.B) {
				changes := []packets.Change{{Path: worker, Content: []byte(strings.ReplaceAll(old, "1", "2"))}}
				b.SetBytes(int64(size))
				for b.Loop() {
					Diff(map[string][]byte{worker: []byte(old)}, changes)
				}
			})
		}
	}
}

// The search budget must stop only hopeless replies, not honest ones at the size limit.
func TestTheLargestRepliesApply(t *testing.T) {
	for _, name := range []string{"many hunks on repeated lines", "many search blocks"} {
		old, reply := shapes[name](MaxBytes)
		result, err := FromReply(map[string][]byte{worker: []byte(old)}, worker, reply)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got, want := strings.Count(string(result.Changes[0].Content), "x();"), strings.Count(reply, "x();"); got != want {
			t.Errorf("%s: %d of %d edits were made", name, got, want)
		}
	}
}

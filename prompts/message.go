// Package prompts builds the frozen message of a packet and gets answers to it: from a model's
// endpoint, a coding agent, or one of the packet's own samples. It neither reads nor judges them.
package prompts

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"killpoint/internal/text"
	"killpoint/packets"
)

// replyNote ends every message. Changing it, or the framing below, changes every message's hash,
// and no stored reply could be graded again.
const replyNote = `How to reply: give each file that you change or add in full, in the form used above: its path on a
line of its own, then its whole content in a fenced code block. Or give one unified diff against the
files above. Leave out the files that you do not change. If you are working in a copy of these files
and have tools to edit them, make your changes there instead.
`

// Message is exactly what a candidate receives: prompt.md, each file of repo/ in path order, and
// one fixed note on the reply's form.
func Message(p *packets.Packet) string {
	var message strings.Builder
	message.WriteString(endLine(string(p.Files["prompt.md"])))
	for _, path := range slices.Sorted(maps.Keys(p.Repo)) {
		content := string(p.Repo[path])
		if text.IsBinary(p.Repo[path]) {
			// JSON cannot carry these bytes, so what was sent would differ from what was hashed.
			fmt.Fprintf(&message, "\n%s\n(a binary file of %d bytes, not shown)\n", path, len(content))
			continue
		}
		fence := fenceFor(content)
		fmt.Fprintf(&message, "\n%s\n%s\n%s%s\n", path, fence, endLine(content), fence)
	}
	message.WriteString("\n" + replyNote)
	return message.String()
}

// Hash identifies a message, as "sha256:" and 64 hexadecimal digits.
func Hash(message string) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(message)))
}

// fenceFor returns a fence longer than any run of backticks in content.
func fenceFor(content string) string {
	longest := 2
	for run := range strings.FieldsFuncSeq(content, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return strings.Repeat("`", longest+1)
}

func endLine(s string) string {
	if s == "" || strings.HasSuffix(s, "\n") {
		return s
	}
	return s + "\n"
}

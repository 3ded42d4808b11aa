package prompts

import (
	"fmt"
	"slices"
	"strings"

	"killpoint/internal/secret"
	"killpoint/internal/text"
)

// transcriptHalf leaves room, within 1 MiB, for the line that says how much was left out.
const transcriptHalf = 1<<19 - 1<<10

// transcript keeps the start and the end of an agent's output, since the end says why it stopped.
type transcript struct {
	head, tail []byte
	total      int
}

func (t *transcript) Write(output []byte) (int, error) {
	t.add(output)
	return len(output), nil
}

func (t *transcript) add(output []byte) {
	t.total += len(output)
	room := min(transcriptHalf-len(t.head), len(output))
	t.head = append(t.head, output[:room]...)
	t.tail = append(t.tail, output[room:]...)
	if len(t.tail) > 2*transcriptHalf {
		t.tail = slices.Clone(t.tail[len(t.tail)-transcriptHalf:])
	}
}

func (t *transcript) redacted(redactor *secret.Redactor) string {
	tail := t.tail[max(len(t.tail)-transcriptHalf, 0):]
	omitted := t.total - len(t.head) - len(tail)
	if omitted == 0 {
		return text.Mend(redactor.Text(string(t.head)+string(tail)), "?")
	}
	before, after := redactor.Cut(redactor.Text(string(t.head)), redactor.Text(string(tail)))
	return text.Mend(fmt.Sprintf("%s\n[%d bytes left out]\n%s", before, omitted, after), "?")
}

// lastLines returns up to count lines that are not blank.
func lastLines(output string, count int) []string {
	lines := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	return lines[max(len(lines)-count, 0):]
}

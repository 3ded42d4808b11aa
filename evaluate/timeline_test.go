package evaluate

import (
	"fmt"
	"strings"
	"testing"

	"killpoint/internal/text"
)

func wantLines(t *testing.T, got, want string) {
	t.Helper()
	if "\n"+got != want {
		t.Errorf("got\n%swant%s", got, want)
	}
}

func TestATimelineWithNoProcessesHasOneLane(t *testing.T) {
	wantLines(t, TimelineText([]Step{
		{Life: 1, Action: "ack", Detail: "d-7"},
		{Life: 1, Action: "killed", Killed: true},
		{Life: 2, Action: "…", Detail: "9 more steps"},
		{Life: 2, Action: "receive", Detail: "nothing"},
		{Action: "d-7 is lost"},
	}, "said already"), `
  life 1   ack       d-7
           killed
  life 2   …         9 more steps
           receive   nothing
  d-7 is lost
`)
}

func TestEachProcessHasALane(t *testing.T) {
	const a, b = "worker A", "worker B"
	wantLines(t, TimelineText([]Step{
		{Life: 1, Process: a, Action: "receive", Detail: "ord-4"},
		{Life: 2, Process: b, Action: "receive", Detail: "ord-4"},
		{Life: 1, Process: a, Action: "request lost", Detail: "upload ord-4 has no effect", Departure: "request-lost"},
		{Action: "…", Detail: "9 more steps"},
		{Life: 1, Process: a, Action: "killed", Departure: "kill", Killed: true},
		{Life: 2, Process: b, Action: "upload"},
		{Life: 1, Process: a, Action: "lands late", Detail: "put ord-4", Departure: "lands-late"},
		{Life: 3, Process: a, Action: "receive"},
		{Action: "power cut", Departure: "power-cut"},
		{Life: 4, Process: b, Action: "read"},
	}, "two invoices"), `
  life 1   worker A               receive        ord-4
  life 2   │         worker B     receive        ord-4
           worker A  │         >> request lost   upload ord-4 has no effect
           │         │            …              9 more steps
           worker A  │         >> killed
                     worker B     upload
           worker A            >> lands late     put ord-4
  life 3   worker A               receive
           ═══════════════════ >> power cut
  life 4             worker B     read
  two invoices
`)
}

func TestManyLanesFitAndStayText(t *testing.T) {
	var steps []Step
	for i := range 24 {
		noisy := "\x1b[2J\n" + strings.Repeat("長", 60)
		steps = append(steps, Step{Life: i%12 + 1, Process: fmt.Sprint("p", i%12, noisy), Action: noisy, Detail: noisy, Departure: "hold"})
	}
	got := stepsText(steps)
	for line := range strings.SplitSeq(got, "\n") {
		if text.Width(line) > text.Columns || text.Block(line) != line {
			t.Errorf("this line is too wide or unsafe: %q", line)
		}
	}
	if named := strings.Count(got, `\x1b[2J`); named != 3*len(steps) {
		t.Errorf("%d names, actions and details are shown:\n%s", named, got)
	}
}

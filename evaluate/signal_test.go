package evaluate

import (
	"fmt"
	"maps"
	"testing"

	"killpoint/packets"
	"killpoint/sandbox"
)

// Each worker's first line says how its signalled processes end.
func TestASignalIsRealInSharedAndOwnProcesses(t *testing.T) {
	t.Parallel()
	p := *loadPacket(t, releasedAck)
	p.Criteria, p.Findings, p.Tests = []packets.Criterion{{ID: "report", Max: 1}}, nil, nil
	p.Files = maps.Clone(p.Files)
	for _, name := range []string{"driver.mjs", "referee.js"} {
		p.Files[name] = []byte(fixture(t, "signals/"+name))
	}

	for _, own := range []bool{false, true} {
		t.Run(fmt.Sprintf("real-processes=%t", own), func(t *testing.T) {
			t.Parallel()
			grader := newTestGrader(t, &p, sandbox.Native, Options{RealProcesses: own})
			eachFixture(t, "signals/workers", func(t *testing.T, _, text string) {
				v := grader.Grade(t.Context(), Submission{Changes: []packets.Change{{Path: p.Main, Content: []byte(text)}}})
				if got := criterionOf(t, v, "report").Summary; got != expectation(text) {
					t.Errorf("got  %s\nwant %s", got, expectation(text))
				}
				if v.Exploration == nil || v.Exploration.Fallback != "" {
					t.Errorf("the exploration did not run as asked: %+v", v.Exploration)
				}
			})
		})
	}
}

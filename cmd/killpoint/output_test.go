package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"killpoint/evaluate"
	"killpoint/internal/text"
	"killpoint/packets"
	"killpoint/results"
)

func TestRunTableFitsManyCandidatesAndLongIDs(t *testing.T) {
	packet := &results.Packet{ID: "wide", Version: 1}
	summary := &results.Summary{Outcome: evaluate.Pass, Score: 10, MaxScore: 10}
	for i := range 10 {
		id := fmt.Sprintf("a-criterion-with-quite-a-long-id-%d", i)
		packet.Rubric = append(packet.Rubric, packets.Criterion{ID: id, Max: 1, Estimate: i == 9})
		summary.Criteria = append(summary.Criteria, results.CriterionScore{ID: id, Max: 1, Score: 1, Passed: true})
	}
	var attempts []results.Attempt
	for i := range 12 {
		name := fmt.Sprintf("vendor/%s-%d.", strings.Repeat("long", i*i/4), i)
		attempts = append(attempts, results.Attempt{Candidate: &results.Candidate{Name: name}, Packet: packet, Summary: summary})
	}

	var out strings.Builder
	if err := printRun(cli.NewContext(&cli.App{Writer: &out}, nil, nil), results.Run{ID: "r"}, attempts, nil); err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(out.String(), "\n") {
		if text.Width(line) > text.Columns {
			t.Errorf("too wide: %s", line)
		}
	}
	if strings.Count(out.String(), " ok") != 120 || !strings.Contains(out.String(), "id-9 (estimate)") {
		t.Errorf("a mark or a label is missing:\n%s", out.String())
	}
}

func TestPointLinesAreFlat(t *testing.T) {
	for want, point := range map[string]evaluate.Point{
		`{"point":"after_send","scenario":"one","replay":2,"acks":1,"sends":2,"pass":false,"reached":true,"broke":["once"]}`: {
			Point: "after_send", Scenario: "one", Replay: 2, Broke: []string{"once"},
			Counts: map[string]int{"sends": 2, "acks": 1, "pass": 7},
		},
		`{"point":"p","scenario":"one","replay":1,"pass":true,"reached":false,"note":"this design never reaches this point, and loses nothing for it"}`: {
			Point: "p", Scenario: "one", Pass: true, Unreached: true,
		},
	} {
		if got := pointLine(point); got != want+"\n" {
			t.Errorf("got  %swant %s", got, want)
		}
	}
}

func TestSearchTableSaysWhatWasSampled(t *testing.T) {
	searches := []evaluate.Search{
		{Scenario: "calm", Depth: 2, Histories: 1},
		{Scenario: "race", Departures: []string{"kill", "hold"}, Depth: 1, Sampled: true, Histories: 899},
	}
	var table strings.Builder
	if err := searchTable(searches).Write(&table); err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(strings.Fields(table.String()), " "); !strings.HasSuffix(got, "calm none 2 1 race kill, hold 1 (depth 2 sampled) 899") {
		t.Errorf("the table is:\n%s", &table)
	}
}

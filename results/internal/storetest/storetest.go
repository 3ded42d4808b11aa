// Package storetest fills stores with made-up records for tests.
package storetest

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"killpoint/evaluate"
	"killpoint/packets"
	"killpoint/results/internal/record"
	"killpoint/results/internal/store"
)

// Open makes an empty store that is closed when the test ends.
func Open(t testing.TB) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "results.db"))
	Must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

// Must stops the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Packet makes a packet with two required criteria and an estimate.
func Packet(id string) record.Packet {
	return record.Packet{
		ID: id, Version: 1, Title: "A test packet", Digest: "sha256:1111-" + id,
		Message: "Mend the worker.", MessageHash: "sha256:message-" + id,
		Rubric: []packets.Criterion{
			{ID: "ack-last", Text: "acks after the write", Max: 1, Min: 1, Required: true, Harm: "lost"},
			{ID: "once", Text: "writes each job once", Max: 1, Min: 1, Required: true, Harm: "repeated"},
			{ID: "note", Text: "explains the change", Max: 2, Estimate: true},
		},
	}
}

// Model makes a candidate.
func Model(name string) record.Candidate {
	return record.Candidate{Name: name, Kind: record.KindModel, Model: name, BaseURL: "http://127.0.0.1/v1"}
}

// Cell is one candidate's attempts at one packet. Outcomes has a letter for each: p passes, f fails
// ack-last, n has no patch, u is an outage, t hit the token limit, i was interrupted, s could not be
// searched, m could not be modelled, . has not run.
type Cell struct {
	Candidate record.Candidate
	Packet    record.Packet
	Outcomes  string
	// Served is the model's name by default.
	Served string
	// Depth is the setting of the verdicts that a grader gave.
	Depth int
}

// Outcomes spells some passes and then some fails.
func Outcomes(passes, fails int) string {
	return strings.Repeat("p", passes) + strings.Repeat("f", fails)
}

// AddRun stores a run of these cells. The plan gives only its name, time, depth and shard.
func AddRun(t testing.TB, s *store.Store, plan record.Plan, cells ...Cell) record.Run {
	t.Helper()
	plan.Kind, plan.Harness = record.KindRun, "test"
	byName, named := map[[2]string]Cell{}, map[string]bool{}
	for _, cell := range cells {
		byName[[2]string{cell.Candidate.Name, cell.Packet.Digest}] = cell
		plan.Packets = append(plan.Packets, cell.Packet)
		if !named[cell.Candidate.Name] {
			named[cell.Candidate.Name] = true
			plan.Candidates = append(plan.Candidates, cell.Candidate)
		}
		for i := range len(cell.Outcomes) {
			plan.Attempts = append(plan.Attempts, record.Planned{Candidate: cell.Candidate.Name, Packet: cell.Packet.Digest, Number: i + 1})
		}
	}
	run, attempts, err := s.CreateRun(t.Context(), plan)
	Must(t, err)
	for _, a := range attempts {
		cell := byName[[2]string{a.Candidate.Name, a.Packet.Digest}]
		letter := cell.Outcomes[a.Number-1]
		if strings.IndexByte("pfntsm", letter) >= 0 {
			Must(t, s.AddAnswer(t.Context(), a.ID, answer(cell, a.Number)))
		}
		if letter != '.' {
			verdict := Verdict(letter, a.Number)
			if letter != 'u' && letter != 't' {
				verdict.Depth = cell.Depth
			}
			Must(t, s.AddVerdict(t.Context(), a.ID, record.Grading{PacketDigest: a.Packet.Digest, Harness: "test", Verdict: verdict}))
		}
	}
	run, err = s.Run(t.Context(), run.ID)
	Must(t, err)
	return run
}

func answer(cell Cell, number int) record.Answer {
	if cell.Served == "" {
		cell.Served = cell.Candidate.Model
	}
	return record.Answer{
		Reply: fmt.Sprintf("draft %d", number), ServedModel: cell.Served, FinishReason: "stop",
		Usage: record.Usage{InputTokens: new(int64(1000)), OutputTokens: new(int64(500)), LatencyMS: new(int64(1000 * number)), Cost: new(0.01)},
	}
}

// Verdict makes the verdict for one of Cell's letters. Equal letters and numbers are identical drafts.
func Verdict(letter byte, number int) evaluate.Verdict {
	if reason, ok := map[byte]string{'u': "endpoint", 't': "token_limit", 'i': "interrupted", 's': "search", 'm': "unmodelled"}[letter]; ok {
		return evaluate.Verdict{Outcome: evaluate.Unconfirmed, Reason: reason, Detail: "no usable answer came", MaxScore: 4}
	}
	if letter == 'n' {
		return evaluate.Verdict{Outcome: evaluate.Fail, Reason: "no_patch", Detail: "the reply holds no code", MaxScore: 4}
	}
	v := evaluate.Verdict{
		Outcome: evaluate.Pass, Score: 4, MaxScore: 4, GradingMS: 250,
		Criteria: []evaluate.Criterion{
			{ID: "ack-last", Passed: true, Score: 1, Max: 1, Required: true},
			{ID: "once", Passed: true, Score: 1, Max: 1, Required: true},
			{ID: "note", Passed: true, Score: 2, Max: 2, Estimate: true},
		},
		Patch: &evaluate.Patch{Digest: fmt.Sprintf("sha256:%c%d", letter, number), Diff: "--- a/worker.js\n+++ b/worker.js\n", Files: []string{"worker.js"}},
	}
	if letter == 'f' {
		v.Outcome, v.Reason, v.Score = evaluate.Fail, "criteria", 3
		v.Criteria[0] = evaluate.Criterion{ID: "ack-last", Max: 1, Required: true, Summary: "d-7 is lost", Timeline: []evaluate.Step{
			{Life: 1, Lane: "broker", Action: "ack d-7", Detail: "the ledger has no line for d-7", Broke: true},
			{Life: 1, Lane: "program", Action: "killed", Killed: true},
			{Life: 2, Lane: "broker", Action: "receive", Detail: "nothing to deliver"},
		}}
		v.Findings = []evaluate.Finding{{ID: "ack-then-write", Criterion: "ack-last", Summary: "acks first", Harm: "lost"}}
	}
	return v
}

package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/describe"
	"killpoint/cmd/killpoint/internal/pipeline"
	"killpoint/internal/text"
	"killpoint/results"
)

type plannedPacket struct {
	ID           string `json:"id"`
	Version      int    `json:"version"`
	Digest       string `json:"digest"`
	Variation    string `json:"variation,omitempty"`
	MessageBytes int    `json:"message_bytes"`
}

type planLine struct {
	Packets    []plannedPacket     `json:"packets"`
	Candidates []results.Candidate `json:"candidates"`
	Repeats    int                 `json:"repeats"`
	// Attempts counts this shard's share, if there is a Shard.
	Attempts int           `json:"attempts"`
	Shard    results.Shard `json:"shard,omitzero"`
	MaxCost  float64       `json:"max_cost,omitempty"`
	Depth    int           `json:"depth,omitempty"`
}

// printPlan shows what a run would do.
func printPlan(c *cli.Context, request pipeline.Request, plan *pipeline.Plan) error {
	line := planLine{
		Candidates: plan.Candidates, Repeats: cmp.Or(request.Repeats, 1),
		Attempts: plan.Share(), Shard: plan.Shard, MaxCost: request.MaxCost, Depth: plan.Depth,
	}
	packetTable := text.Table{Header: []string{"packet", "digest", "message bytes"}, Right: []int{2}}
	for _, p := range plan.Packets {
		line.Packets = append(line.Packets, plannedPacket{p.ID, p.Version, p.Digest, p.Variation, len(p.Message)})
		packetTable.Add(describe.Packet(&p), describe.Digest(p.Digest), strconv.Itoa(len(p.Message)))
	}
	if c.Bool("json") {
		return printJSON(c, line)
	}

	candidateTable := text.Table{Header: []string{"candidate", "kind", "model", "endpoint", "parameters"}}
	for _, candidate := range plan.Candidates {
		parameters := strings.Join(describe.Parameters(candidate.Parameters), "\n")
		candidateTable.Add(candidate.Name, candidate.Kind, candidate.Model, candidate.BaseURL, parameters)
	}
	var out page
	out.Table(packetTable)
	out.Table(candidateTable)
	summary := fmt.Sprintf("%s: %s x %s x %s.", text.Count(len(plan.Attempts), "attempt"),
		text.Count(len(plan.Packets), "packet"), text.Count(len(plan.Candidates), "candidate"), text.Count(line.Repeats, "repeat"))
	if plan.Shard.Count > 1 {
		summary += fmt.Sprintf(" Shard %s makes %d of them.", plan.Shard, line.Attempts)
	}
	if plan.Depth > 0 {
		summary += fmt.Sprintf(" The depth is %d.", plan.Depth)
	}
	if request.MaxCost > 0 {
		summary += fmt.Sprintf(" Asking stops at a cost of %g.", request.MaxCost)
	}
	out.Paragraph(summary + " Nothing was asked or stored.")
	return out.write(c)
}

// printRemainder shows what a resume would do.
func printRemainder(c *cli.Context, batch *pipeline.Batch) error {
	toAsk, toGrade := batch.Remaining()
	summary := fmt.Sprintf("A resume of run %s would ask for %s and grade %s.",
		batch.Run.ID, text.Count(toAsk, "answer"), text.Count(toGrade, "stored answer"))
	return printResult(c, map[string]any{"run": batch.Run.ID, "to_ask": toAsk, "to_grade": toGrade}, text.Hang("", summary))
}

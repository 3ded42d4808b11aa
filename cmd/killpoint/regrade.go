package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/config"
	"killpoint/cmd/killpoint/internal/pipeline"
	"killpoint/evaluate"
	"killpoint/internal/text"
	"killpoint/results"
)

func regradeCommand() *cli.Command {
	return &cli.Command{
		Name:      "regrade",
		Usage:     "judge a run's stored answers again, with no model call",
		ArgsUsage: "RUN [PACKET...]",
		Description: `The earlier verdicts are kept. The depth is the one that the run was started with, unless --depth
gives another. Name a PACKET only if its folder has moved.

Examples:
  killpoint regrade baseline
  killpoint regrade latest --depth 3
  killpoint regrade latest --real-processes`,
		Flags:  gradingFlags(),
		Action: regradeRun,
	}
}

// regradeLine is a new verdict with how it differs from the one that counted before.
type regradeLine struct {
	verdictLine
	Changed  bool             `json:"changed"`
	Previous *results.Summary `json:"previous,omitempty"`
}

func regradeRun(c *cli.Context) error {
	if err := needArgs(c, 1, -1); err != nil {
		return err
	}
	store, err := openExistingStore(c)
	if err != nil {
		return err
	}
	defer store.Close()
	batch, err := newPipeline(c, store).Regrade(c.Context, c.Args().First(), pipeline.Adjustments{
		Packets:  c.Args().Tail(),
		Settings: func(settings *config.Settings) error { return readSettings(c, settings) },
	})
	if err != nil {
		return err
	}
	defer batch.Close()

	changes, depths, judged := map[string][]string{}, map[string]bool{}, 0
	var caveats caveatList
	var beyondHarness []string
	ending, err := work(c, batch, func(result pipeline.Result) {
		before, verdict := result.Attempt.Summary, result.Grading.Verdict
		caveats.add(result)
		now := results.Summary{Outcome: verdict.Outcome, Reason: verdict.Reason}
		if now.Judged() && !now.Scored() {
			beyondHarness = append(beyondHarness, result.Attempt.ID)
		}
		// An answer that was cut off stays unconfirmed, which is no fault of the regrade.
		if now.Judged() || result.Answer.Unscored != "" {
			judged++
			if change := depthChange(before, verdict); change != "" {
				depths[result.Attempt.Asked.ID+": "+change] = true
			}
			if moved := movedMarks(before, verdict); len(moved) > 0 || before.Outcome != verdict.Outcome || before.Reason != verdict.Reason {
				changes[result.Attempt.ID] = []string{verdictLabel(verdict), strings.Join(moved, ", ")}
			}
		}
		if c.Bool("json") {
			line := regradeLine{verdictLine: briefLine(result), Changed: changes[result.Attempt.ID] != nil}
			if before.Outcome != "" {
				line.Previous = before
			}
			_ = printJSON(c, line)
		}
	})
	if err == nil && !c.Bool("json") {
		err = printChanges(c, batch, changes, slices.Sorted(maps.Keys(depths)), judged, caveats)
	}
	if err == nil && judged < len(batch.Attempts) {
		why := "the notes or `show` say why"
		if ending.StoreErr != nil {
			why = ending.StoreErr.Error()
		}
		err = exitf(exitUnconfirmed, "%d of %s could not be judged again and keep their verdicts; %s",
			len(batch.Attempts)-judged, text.Count(len(batch.Attempts), "answer"), why)
	}
	if err != nil && c.Err() != nil {
		err = exitf(exitInterrupted, "interrupted; no verdict was lost")
	}
	if err == nil && len(beyondHarness) > 0 {
		err = exitf(exitUnconfirmed, "no pass or fail for %d of %s", len(beyondHarness), text.Count(len(batch.Attempts), "answer"))
		return withHint(err, beyondHarnessHint(c, beyondHarness[0]))
	}
	again := append([]string{"regrade", batch.Run.ID}, c.Args().Tail()...)
	if c.IsSet("depth") {
		again = append(again, "--depth", c.String("depth"))
	}
	return withHint(err, "to try again: "+commandText(c, again...))
}

// depthChange says how the depth of a verdict differs from that of the one before, or is empty.
func depthChange(before *results.Summary, now evaluate.Verdict) string {
	switch {
	case !before.Judged() || before.Depth == now.Depth || now.Depth == 0:
		return ""
	case before.Depth == 0:
		return fmt.Sprintf("depth unset -> %d", now.Depth)
	}
	return fmt.Sprintf("depth %d -> %d", before.Depth, now.Depth)
}

// movedMarks names each criterion whose mark differs, as in "ack-last ok -> FAIL".
func movedMarks(before *results.Summary, now evaluate.Verdict) []string {
	if !before.Scored() || now.Outcome == evaluate.Unconfirmed {
		return nil
	}
	earlier := map[string]string{}
	for _, mark := range before.Criteria {
		earlier[mark.ID] = markLabel(mark.Passed, mark.Score, mark.Max)
	}
	var moved []string
	for _, mark := range now.Criteria {
		if label := markLabel(mark.Passed, mark.Score, mark.Max); label != earlier[mark.ID] {
			moved = append(moved, fmt.Sprintf("%s %s -> %s", criterionLabel(mark.ID, mark.Estimate), cmp.Or(earlier[mark.ID], "none"), label))
		}
		delete(earlier, mark.ID)
	}
	for _, mark := range before.Criteria {
		if earlier[mark.ID] != "" {
			moved = append(moved, mark.ID+" is gone")
		}
	}
	return moved
}

func printChanges(c *cli.Context, batch *pipeline.Batch, changes map[string][]string, depths []string, judged int, caveats caveatList) error {
	table := text.Table{Header: []string{"attempt", "candidate", "packet", "was", "now", "marks"}}
	for _, attempt := range batch.Attempts {
		if change := changes[attempt.ID]; change != nil {
			was := outcomeLabel(attempt.Outcome, attempt.Reason, attempt.Score, attempt.MaxScore)
			table.Add(append([]string{attempt.ID, candidateLabel(attempt.Candidate), attempt.Asked.ID, was}, change...)...)
		}
	}
	var out page
	if len(table.Rows) > 0 {
		out.Table(table)
	}
	var digests []string
	for _, ofPacket := range groupAttempts(batch.Attempts, func(a results.Attempt) string { return a.Packet.Digest }) {
		if was, now := ofPacket[0].Packet, batch.Packet(ofPacket[0]); was.Digest != now.Digest {
			digests = append(digests, fmt.Sprintf("%s: %s -> %s", was.ID, shortDigest(was.Digest), shortDigest(now.Digest)))
		}
	}
	out.TitledList("Packets that have changed:", digests)
	out.TitledList("Depths that have changed:", depths)
	out.TitledList("Notes:", caveats.lines())
	out.Paragraph(fmt.Sprintf("Run %s: %s judged again, %d changed. The earlier verdicts are kept.",
		batch.Run.ID, text.Count(judged, "stored answer"), len(changes)))
	return out.write(c)
}

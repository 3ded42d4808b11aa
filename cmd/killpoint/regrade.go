package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/evaluate"
	"killpoint/internal/config"
	"killpoint/internal/pipeline"
	"killpoint/internal/text"
	"killpoint/results"
)

func regradeCommand() *cli.Command {
	return &cli.Command{
		Name:      "regrade",
		Usage:     "judge a run's stored answers again, with no model call",
		ArgsUsage: "RUN [PACKET...]",
		Description: `The earlier verdicts are kept. Name a PACKET only if its folder has moved.

Examples:
  killpoint regrade baseline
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

	changes, judged := map[string][]string{}, 0
	var caveats caveatList
	ending, err := work(c, batch, func(result pipeline.Result) {
		before, verdict := result.Attempt.Summary, result.Grading.Verdict
		caveats.add(result)
		// An answer that was cut off stays unconfirmed, which is no fault of the regrade.
		if verdict.Outcome != evaluate.Unconfirmed || result.Answer.Unscored != "" {
			judged++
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
		err = printChanges(c, batch, changes, judged, caveats)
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
	return withHint(err, "to try again: "+commandText(c, append([]string{"regrade", batch.Run.ID}, c.Args().Tail()...)...))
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

func printChanges(c *cli.Context, batch *pipeline.Batch, changes map[string][]string, judged int, caveats caveatList) error {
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
	out.TitledList("Notes:", caveats.lines())
	out.Paragraph(fmt.Sprintf("Run %s: %s judged again, %d changed. The earlier verdicts are kept.",
		batch.Run.ID, text.Count(judged, "stored answer"), len(changes)))
	return out.write(c)
}

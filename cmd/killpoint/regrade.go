package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/describe"
	"killpoint/cmd/killpoint/internal/pipeline"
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
		Action: withStore(regradeRun),
	}
}

// regradeLine is a new verdict with how it differs from the one that counted before.
type regradeLine struct {
	verdictLine
	Changed  bool             `json:"changed"`
	Previous *results.Summary `json:"previous,omitempty"`
}

func regradeRun(c *cli.Context, store *results.Store) error {
	if err := checkBeforeWork(c, store); err != nil {
		return err
	}
	batch, err := newPipeline(c, store).Regrade(c.Context, c.Args().First(), adjustments(c, c.Args().Tail()))
	if err != nil {
		return err
	}
	defer batch.Close()

	var changes pipeline.Changes
	caveats := describe.Caveats{}
	ending, err := work(c, batch, func(result pipeline.Result) {
		changed := changes.Add(result)
		caveats.Add(result.Attempt.Candidate, result.Grading.Verdict)
		if c.Bool("json") {
			line := regradeLine{verdictLine: compactLine(result), Changed: changed}
			if result.Attempt.Outcome != "" {
				line.Previous = result.Attempt.Summary
			}
			_ = printJSON(c, line)
		}
	})
	if err == nil && !c.Bool("json") {
		err = printChanges(c, batch, changes, caveats)
	}
	if err != nil {
		return withRegradeAgain(c, batch, err)
	}

	answers := text.Count(len(batch.Attempts), "answer")
	if left := len(batch.Attempts) - changes.Judged; left > 0 {
		why := "the notes or `show` say why"
		if ending.StoreErr != nil {
			why = ending.StoreErr.Error()
		}
		err = exitf(exitUnconfirmed, "%d of %s could not be judged again and keep their verdicts; %s", left, answers, why)
		return withRegradeAgain(c, batch, err)
	}
	if beyond := changes.BeyondHarness; len(beyond) > 0 {
		err = exitf(exitUnconfirmed, "no pass or fail for %d of %s", len(beyond), answers)
		return withHint(err, beyondHarnessHint(c, beyond[0]))
	}
	return nil
}

// withRegradeAgain adds the command that repeats a regrade to the reason why it stopped.
func withRegradeAgain(c *cli.Context, batch *pipeline.Batch, err error) error {
	if c.Err() != nil {
		err = exitf(exitInterrupted, "interrupted; no verdict was lost")
	}
	again := append([]string{"regrade", batch.Run.ID}, c.Args().Tail()...)
	if c.IsSet("depth") {
		again = append(again, "--depth", c.String("depth"))
	}
	return withHint(err, "to try again: "+commandText(c, again...))
}

func printChanges(c *cli.Context, batch *pipeline.Batch, changes pipeline.Changes, caveats describe.Caveats) error {
	table := text.Table{Header: []string{"attempt", "candidate", "packet", "was", "now", "marks"}}
	for _, attempt := range batch.Attempts {
		if change, changed := changes.Verdicts[attempt.ID]; changed {
			was := describe.Outcome(attempt.Outcome, attempt.Reason, attempt.Score, attempt.MaxScore)
			table.Add(attempt.ID, describe.Candidate(attempt.Candidate), attempt.Asked.ID, was, change.Now, strings.Join(change.Marks, ", "))
		}
	}
	var out page
	out.Table(table)
	out.TitledList("Packets that have changed:", batch.ChangedPackets())
	out.TitledList("Depths that have changed:", changes.Depths)
	out.TitledList("Notes:", caveats.Lines())
	out.Paragraph(fmt.Sprintf("Run %s: %s judged again, %d changed. The earlier verdicts are kept.",
		batch.Run.ID, text.Count(changes.Judged, "stored answer"), len(changes.Verdicts)))
	return out.write(c)
}

package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/config"
	"killpoint/cmd/killpoint/internal/pipeline"
	"killpoint/evaluate"
	"killpoint/internal/text"
	"killpoint/results"
)

func replayCommand() *cli.Command {
	return &cli.Command{
		Name:      "replay",
		Usage:     "play a stored counterexample in real processes, step by step",
		ArgsUsage: "ATTEMPT [PACKET]",
		Description: `It exits 1 if the rule breaks again, 0 if there is nothing to break, and 3 if it cannot tell.
It records nothing. Name a PACKET only if its folder has moved.

Examples:
  killpoint replay k3f9
  killpoint replay k3f9 --criterion ack-last --json`,
		Flags: append([]cli.Flag{
			valueFlag("", "criterion", "the criterion's `ID` (default: the first lost one that has a counterexample)"),
		}, containerFlags()...),
		Action: replayAttempt,
	}
}

// replayLine is the JSON of a replay. Unless it was Played, Summary says why there was nothing to play.
type replayLine struct {
	attemptHead
	Criterion      string                   `json:"criterion,omitempty"`
	Counterexample *evaluate.Counterexample `json:"counterexample,omitempty"`
	Played         bool                     `json:"played"`
	evaluate.Replay
}

func replayAttempt(c *cli.Context) error {
	if err := needArgs(c, 1, 2); err != nil {
		return err
	}
	// A slip in a flag is wrong usage even when there is nothing to play.
	if _, err := sandboxKind(c); err != nil {
		return err
	}
	if err := readSettings(c, &config.Settings{}); err != nil {
		return err
	}
	store, err := openExistingStore(c)
	if err != nil {
		return err
	}
	defer store.Close()
	d, err := readDossier(c, store)
	if err != nil {
		return err
	}
	criterion, nothing, err := chooseCriterion(c, d)
	if err != nil {
		return err
	}

	line := replayLine{attemptHead: headOf(d.Attempt, d.Grading.PacketDigest), Criterion: criterion.ID}
	line.Summary = nothing
	if nothing == "" {
		if line.Replay, err = play(c, store, d, criterion); err != nil {
			return err
		}
		line.Played, line.Counterexample = true, criterion.Counterexample
	}
	if c.Bool("json") {
		line.Timeline = neverNil(line.Timeline)
		err = printJSON(c, line)
	} else {
		err = printReplay(c, d, line)
	}
	if err == nil && line.Broke {
		return exitWith(exitFailed)
	}
	return err
}

func hasCounterexample(criterion evaluate.Criterion) bool {
	return !criterion.Passed && criterion.Counterexample != nil
}

// chooseCriterion returns the criterion to play, or else says why there is nothing to break.
func chooseCriterion(c *cli.Context, d dossier) (chosen evaluate.Criterion, nothing string, err error) {
	verdict, id := d.Grading.Verdict, c.String("criterion")
	var known []string
	for _, criterion := range d.Attempt.Packet.Rubric {
		known = append(known, criterion.ID)
	}
	switch {
	case c.IsSet("criterion") && !slices.Contains(known, id):
		err = fmt.Errorf("%s has no criterion %q", d.Attempt.Packet.ID, id)
		return chosen, "", withHint(err, cmp.Or(text.DidYouMean(id, known), "it has "+strings.Join(known, ", ")))
	case !d.Attempt.Scored():
		err = exitf(exitUnconfirmed, "attempt %s has no pass or fail to replay: %s", d.Attempt.ID, verdictLabel(verdict))
		return chosen, "", withHint(err, "see why: "+commandText(c, "show", d.Attempt.ID))
	case verdict.Outcome == evaluate.Fail && verdict.Reason != "criteria":
		return evaluate.Criterion{ID: id}, "the answer held no usable patch, so it never ran", nil
	}

	lost := slices.DeleteFunc(slices.Clone(verdict.Criteria), func(criterion evaluate.Criterion) bool {
		return criterion.Passed || id != "" && criterion.ID != id
	})
	chosen.ID = id
	index, passed := slices.IndexFunc(lost, hasCounterexample), id == "" && verdict.Outcome == evaluate.Pass
	switch {
	case passed && index >= 0:
		return chosen, fmt.Sprintf("the attempt passed; --criterion %s plays a loss that a pass allows", lost[index].ID), nil
	case passed:
		return chosen, "the attempt passed", nil
	case len(lost) == 0:
		return chosen, cmp.Or(id, "every criterion") + " held", nil
	case index >= 0:
		return lost[index], "", nil
	}
	var names []string
	for _, criterion := range lost {
		if verdict.Depth == 0 && slices.ContainsFunc(criterion.Timeline, func(step evaluate.Step) bool { return step.Life > 0 }) {
			return chosen, "", regradeFirst(c, d, fmt.Errorf("attempt %s was graded by an older release, which kept no counterexample", d.Attempt.ID))
		}
		names = append(names, criterion.ID)
	}
	return chosen, "there is no history behind the loss of " + strings.Join(names, ", "), nil
}

func regradeFirst(c *cli.Context, d dossier, err error) error {
	return withHint(err, "regrade it first: "+commandText(c, append([]string{"regrade", d.Attempt.Run}, c.Args().Tail()...)...))
}

func play(c *cli.Context, store *results.Store, d dossier, criterion evaluate.Criterion) (replay evaluate.Replay, err error) {
	replayer, err := newPipeline(c, store).Replayer(c.Context, d.Result, pipeline.Adjustments{
		Packets:  c.Args().Tail(),
		Settings: func(settings *config.Settings) error { return readSettings(c, settings) },
	})
	if err != nil {
		return replay, err
	}
	if was, now := d.Grading.PacketDigest, replayer.Packet.Digest; was != now {
		return replay, regradeFirst(c, d, fmt.Errorf("the packet %s has changed since attempt %s was graded (its digest was %s and is %s)",
			replayer.Packet.ID, d.Attempt.ID, shortDigest(was), shortDigest(now)))
	}
	if err := preferSandbox(c, replayer.Sandbox); err != nil {
		return replay, err
	}
	box, err := openSandbox(c)
	if err == nil {
		defer box.Close()
		replay, err = replayer.Play(c.Context, box, criterion)
	}
	if err != nil {
		return replay, exitf(exitUnconfirmed, "cannot replay %s: %w", criterion.ID, err)
	}
	return replay, nil
}

func printReplay(c *cli.Context, d dossier, line replayLine) error {
	var out page
	if !line.Played {
		out.Paragraph("Nothing to break: " + line.Summary + ".")
		return out.write(c)
	}
	out.Paragraph(fmt.Sprintf("Replay of %s: %s on %s", line.Attempt, candidateLabel(d.Attempt.Candidate), packetLabel(d.Attempt.Packet)))
	for _, criterion := range d.Attempt.Packet.Rubric {
		if criterion.ID == line.Criterion {
			out.Hang("Rule:     ", text.Line(criterion.ID+": "+criterion.Text))
		}
	}
	out.Hang("Scenario: ", text.Line(line.Counterexample.Scenario))
	out.Gap()
	out.Add(evaluate.TimelineText(line.Timeline, line.Summary))
	if line.Broke {
		out.Paragraph("FAIL " + line.Criterion + " broke again.")
	} else {
		out.Paragraph("Nothing to break: " + line.Criterion + " no longer breaks in this history. The stored verdict stands.")
	}
	return out.write(c)
}

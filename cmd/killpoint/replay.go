package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/config"
	"killpoint/cmd/killpoint/internal/describe"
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
	// A mistake in a flag is wrong usage even when there is nothing to play.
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
	stored, err := readAttempt(c, store)
	if err != nil {
		return err
	}
	if err := checkCriterionFlag(c, stored.Attempt.Packet); err != nil {
		return err
	}
	criterion, nothing, err := pipeline.ChooseCriterion(stored.Result, c.String("criterion"))
	if err != nil {
		return withReplayHint(c, stored.Attempt, err)
	}

	line := replayLine{attemptHead: headOf(stored.Attempt, stored.Grading.PacketDigest), Criterion: criterion.ID}
	line.Summary = nothing
	if nothing == "" {
		if line.Replay, err = play(c, store, stored.Result, criterion); err != nil {
			return err
		}
		line.Played, line.Counterexample = true, criterion.Counterexample
	}
	if c.Bool("json") {
		line.Timeline = neverNil(line.Timeline)
		err = printJSON(c, line)
	} else {
		err = printReplay(c, stored.Attempt, line)
	}
	if err == nil && line.Broke {
		return exitWith(exitFailed)
	}
	return err
}

func checkCriterionFlag(c *cli.Context, packet *results.Packet) error {
	var known []string
	for _, criterion := range packet.Rubric {
		known = append(known, criterion.ID)
	}
	if id := c.String("criterion"); c.IsSet("criterion") && !slices.Contains(known, id) {
		err := fmt.Errorf("%s has no criterion %q", packet.ID, id)
		return withHint(err, cmp.Or(text.DidYouMean(id, known), "it has "+strings.Join(known, ", ")))
	}
	return nil
}

// withReplayHint adds the next step to the reason why an attempt cannot be replayed.
func withReplayHint(c *cli.Context, attempt results.Attempt, err error) error {
	if errors.Is(err, pipeline.ErrNoScore) {
		return withHint(exitf(exitUnconfirmed, "%w", err), "see why: "+commandText(c, "show", attempt.ID))
	}
	if errors.As(err, new(pipeline.OutdatedError)) {
		return withHint(err, "regrade it first: "+commandText(c, append([]string{"regrade", attempt.Run}, c.Args().Tail()...)...))
	}
	return err
}

func play(c *cli.Context, store *results.Store, graded pipeline.Result, criterion evaluate.Criterion) (replay evaluate.Replay, err error) {
	replayer, err := newPipeline(c, store).Replayer(c.Context, graded, adjustments(c, c.Args().Tail()))
	if err != nil {
		return replay, withReplayHint(c, graded.Attempt, err)
	}
	box, err := openSandbox(c, replayer.Sandbox)
	if err == nil {
		defer box.Close()
		replay, err = replayer.Play(c.Context, box, criterion)
	}
	if err != nil {
		return replay, exitf(exitUnconfirmed, "cannot replay %s: %w", criterion.ID, err)
	}
	return replay, nil
}

func printReplay(c *cli.Context, attempt results.Attempt, line replayLine) error {
	var out page
	if !line.Played {
		out.Paragraph("Nothing to break: " + line.Summary + ".")
		return out.write(c)
	}
	out.Paragraph(fmt.Sprintf("Replay of %s: %s on %s", line.Attempt, describe.Candidate(attempt.Candidate), describe.Packet(attempt.Packet)))
	for _, criterion := range attempt.Packet.Rubric {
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

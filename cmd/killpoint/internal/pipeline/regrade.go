package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"killpoint/cmd/killpoint/internal/describe"
	"killpoint/cmd/killpoint/internal/tally"
	"killpoint/evaluate"
	"killpoint/results"
)

// Regrade returns every attempt of a run that has an answer, to be judged by its packets as they are now.
func (p *Pipeline) Regrade(ctx context.Context, reference string, adjust Adjustments) (*Batch, error) {
	return p.reopen(ctx, reference, adjust, func(batch *Batch, r recipe, attempts []results.Attempt) error {
		for _, attempt := range attempts {
			if !attempt.Answered {
				continue
			}
			if err := batch.reloadPacket(r, attempt.Asked, sameMessage); err != nil {
				return err
			}
			batch.Attempts = append(batch.Attempts, attempt)
		}
		for _, packet := range batch.packets {
			if err := p.Store.AddPacket(ctx, snapshot(packet)); err != nil {
				return err
			}
		}
		return nil
	})
}

// sameMessage refuses a packet that would send a candidate anything else than it was sent.
func sameMessage(planned, now results.Packet, run string) error {
	if now.MessageHash == planned.MessageHash {
		return nil
	}
	return fmt.Errorf("the message of %s has changed since run %s, so its replies answer another prompt\n"+
		"hint: restore prompt.md and repo/, or start a new run", planned.ID, run)
}

// ChangedPackets names each packet whose digest is not that of the earlier verdicts, with both digests.
func (b *Batch) ChangedPackets() []string {
	var changed []string
	for _, ofPacket := range tally.ByPacket(b.Attempts) {
		if was, now := ofPacket[0].Packet, b.Packet(ofPacket[0]); was.Digest != now.Digest {
			changed = append(changed, fmt.Sprintf("%s: %s -> %s", was.ID, describe.Digest(was.Digest), describe.Digest(now.Digest)))
		}
	}
	return changed
}

// Changes gathers how the verdicts of a regrade differ from those that counted before.
type Changes struct {
	// Judged counts the answers that were judged again. The others keep their earlier verdicts.
	Judged int
	// Verdicts holds each verdict that changed, by the id of its attempt.
	Verdicts map[string]Change
	// Depths has a sorted line for each change of a packet's depth.
	Depths []string
	// BeyondHarness holds the ids of the attempts that have no answer, or a program that the harness can neither search nor model.
	BeyondHarness []string
}

// Change is a new verdict in words, with the marks that differ.
type Change struct {
	Now   string
	Marks []string
}

// Add takes a new verdict, and reports whether it changes its attempt's outcome, reason or marks.
func (c *Changes) Add(result Result) (changed bool) {
	attempt, verdict := result.Attempt, result.Grading.Verdict
	now := results.Summary{Outcome: verdict.Outcome, Reason: verdict.Reason}
	// An answer that was cut off can only ever be unconfirmed, so that counts as judging it.
	if !now.Judged() && result.Answer.Unscored == "" {
		return false
	}
	c.Judged++
	if now.Judged() && !now.Scored() {
		c.BeyondHarness = append(c.BeyondHarness, attempt.ID)
	}
	if change := depthChange(attempt.Summary, verdict); change != "" {
		c.Depths = append(c.Depths, attempt.Asked.ID+": "+change)
		slices.Sort(c.Depths)
		c.Depths = slices.Compact(c.Depths)
	}

	moved := movedMarks(attempt.Summary, verdict)
	if len(moved) == 0 && attempt.Outcome == verdict.Outcome && attempt.Reason == verdict.Reason {
		return false
	}
	if c.Verdicts == nil {
		c.Verdicts = map[string]Change{}
	}
	c.Verdicts[attempt.ID] = Change{describe.Verdict(verdict), moved}
	return true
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
		earlier[mark.ID] = describe.Mark(mark.Passed, mark.Score, mark.Max)
	}
	var moved []string
	for _, mark := range now.Criteria {
		if label := describe.Mark(mark.Passed, mark.Score, mark.Max); label != earlier[mark.ID] {
			moved = append(moved, fmt.Sprintf("%s %s -> %s", describe.Criterion(mark.ID, mark.Estimate), cmp.Or(earlier[mark.ID], "none"), label))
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

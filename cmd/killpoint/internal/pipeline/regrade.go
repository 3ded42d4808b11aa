package pipeline

import (
	"context"
	"fmt"

	"killpoint/cmd/killpoint/internal/describe"
	"killpoint/cmd/killpoint/internal/tally"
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

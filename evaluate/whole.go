package evaluate

import (
	"errors"

	"killpoint/evaluate/internal/patch"
	"killpoint/packets"
)

// HoldsWholePatch reports whether a reply has a patch to grade even if its end was lost. The patch may be wrong, or not apply.
func HoldsWholePatch(p *packets.Packet, reply string) bool {
	_, err := patch.FromReply(p.Repo, p.Main, reply)
	refusal, refused := errors.AsType[*patch.Refusal](err)
	return !refused || refusal.Reason != patch.NoPatch && refusal.Reason != patch.Truncated && refusal.Reason != patch.Ambiguous
}

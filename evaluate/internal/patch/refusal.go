package patch

import (
	"fmt"

	"killpoint/internal/reasons"
)

// Reasons for a Refusal.
const (
	NoPatch      = reasons.NoPatch
	Ambiguous    = reasons.Ambiguous
	DoesNotApply = reasons.DoesNotApply
	UnsafePath   = reasons.UnsafePath
	Truncated    = reasons.Truncated
	TooLarge     = reasons.TooLarge
)

// Refusal says why an answer holds no usable patch.
type Refusal struct {
	Reason string
	Detail string
}

func (r *Refusal) Error() string { return r.Reason + ": " + r.Detail }

func refuse(reason, format string, args ...any) error {
	return &Refusal{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

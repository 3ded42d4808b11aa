package patch

import "fmt"

// Reasons for a Refusal.
const (
	NoPatch      = "no_patch"
	Ambiguous    = "ambiguous"
	DoesNotApply = "does_not_apply"
	UnsafePath   = "unsafe_path"
	Truncated    = "truncated"
	TooLarge     = "too_large"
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

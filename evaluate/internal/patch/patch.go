// Package patch turns an answer into changed files. It reads whole files, unified diffs,
// SEARCH/REPLACE blocks, "*** Begin Patch" envelopes, heredocs and JSON as data and runs none of them.
//
// A reply is applied completely or refused. Where two readings would give different files,
// it is refused: a wrong guess would grade code that the model did not write.
package patch

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"killpoint/packets"
)

// Limits on one answer.
const (
	MaxBytes = 2 << 20
	MaxFiles = 200
)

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

// Result is an answer as it applies.
type Result struct {
	// Changes is sorted by path and leaves out files that end as they began.
	Changes []packets.Change
	// Note is the reply's prose, without its reasoning and its edits.
	Note string
	// Forms names how the edits were written.
	Forms []string
	// Repairs lists what had to be mended, each as "id: words". A well-formed reply has none.
	Repairs []string
}

// FromChanges checks files in hand as a reply's would be checked. Having no change is no refusal.
// Of several changes to one path, the last counts. An error is a *Refusal.
func FromChanges(base map[string][]byte, changes []packets.Change) (*Result, error) {
	last := map[string]packets.Change{}
	for _, change := range changes {
		name, err := cleanPath(change.Path)
		if err != nil {
			return nil, err
		}
		change.Path = name
		last[name] = change
	}
	result := &Result{Changes: []packets.Change{}}
	size := 0
	for name, change := range last {
		old, existed := base[name]
		if change.Deleted && !existed || !change.Deleted && existed && bytes.Equal(old, change.Content) {
			continue
		}
		if change.Deleted {
			change.Content = nil
		}
		size += len(change.Content)
		result.Changes = append(result.Changes, change)
	}
	slices.SortFunc(result.Changes, func(a, b packets.Change) int { return strings.Compare(a.Path, b.Path) })
	if len(result.Changes) > MaxFiles {
		return nil, refuse(TooLarge, "%d files are changed; the limit is %d", len(result.Changes), MaxFiles)
	}
	if size > MaxBytes {
		return nil, refuse(TooLarge, "the changed files hold %d bytes; the limit is 2 MiB", size)
	}
	return result, nil
}

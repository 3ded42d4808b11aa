// Package patch turns an answer into changed files. It reads whole files, unified diffs,
// SEARCH/REPLACE blocks, "*** Begin Patch" envelopes, heredocs and JSON as data and runs none of them.
//
// A reply is applied completely or refused. Where two readings would give different files,
// it is refused: a wrong guess would grade code that the model did not write.
package patch

import (
	"bytes"
	"fmt"
	"maps"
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

	// origins gives the first path of each moved file, whose mode it keeps on disk.
	origins map[string]string
}

// FromReply reads a reply written against base. A block with no name that is a complete version
// of main replaces it; main may be empty. An error that is not a *Refusal is no fault of the reply.
func FromReply(base map[string][]byte, main, reply string) (*Result, error) {
	return fromReply(memoryTree(base), main, reply)
}

func fromReply(base tree, main, reply string) (result *Result, err error) {
	// One odd reply must neither end a run, and every resume of it, nor count against the model.
	defer func() {
		if fault := recover(); fault != nil {
			result, err = nil, fmt.Errorf("reading the reply failed, which is a bug in killpoint: %v", fault)
		}
	}()
	reply = strings.ReplaceAll(decode(reply), "\r\n", "\n")
	answer, err := dropReasoning(reply)
	if err != nil {
		return nil, err
	}
	if answer = strings.TrimLeft(answer, "\n"); len(answer) > MaxBytes {
		return nil, refuse(TooLarge, "the answer has %d bytes; the limit is 2 MiB", len(answer))
	}
	lines := splitLines(answer)
	if inner, ok := unwrapMarkdown(lines); ok && familyOf(main) != "markdown" {
		if result, err := fromLines(base, main, slices.Clone(inner), false); err == nil {
			return result, nil
		}
	}
	return fromLines(base, main, lines, !strings.HasSuffix(answer, "\n"))
}

func fromLines(base tree, main string, lines []string, endsMidLine bool) (*Result, error) {
	work := newWorkspace(base, main)
	reader := &scanner{lines: lines, endsMidLine: endsMidLine, exists: work.inBase, hasFolder: work.hasFolder}
	scanErr := reader.scan()
	if len(reader.edits) == 0 && scanErr == nil {
		scanErr = reader.readBareSource()
	}
	if err := checkPaths(reader.edits); err != nil {
		return nil, err
	}
	if scanErr != nil {
		return nil, scanErr
	}
	applyErr := work.applyAll(withoutDiscarded(reader.edits))
	for _, name := range work.order {
		if err := base.checkTarget(name); err != nil {
			return nil, err
		}
	}
	if applyErr != nil {
		return nil, applyErr
	}
	result, err := realChanges(base, work.changes())
	if err != nil {
		return nil, err
	}
	if len(result.Changes) == 0 {
		return nil, work.explainNoChange()
	}
	result.Note = reader.note()
	result.Forms, result.Repairs, result.origins = work.forms, work.repairs.list(), work.origins
	return result, nil
}

// FromChanges checks files in hand as a reply's would be checked. Having no change is no refusal.
// Of several changes to one path, the last counts. An error is a *Refusal.
func FromChanges(base map[string][]byte, changes []packets.Change) (*Result, error) {
	result, err := realChanges(memoryTree(base), changes)
	if err != nil {
		return nil, err
	}
	size := 0
	for _, change := range result.Changes {
		size += len(change.Content)
	}
	if size > MaxBytes {
		return nil, refuse(TooLarge, "the changed files hold %d bytes; the limit is 2 MiB", size)
	}
	return result, nil
}

func realChanges(base tree, changes []packets.Change) (*Result, error) {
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
	for _, name := range slices.Sorted(maps.Keys(last)) {
		change := last[name]
		old, existed := base.read(name)
		switch {
		case change.Deleted && existed:
			result.Changes = append(result.Changes, packets.Change{Path: name, Deleted: true})
		case !change.Deleted && (!existed || !bytes.Equal(old, change.Content)):
			result.Changes = append(result.Changes, change)
		}
	}
	if len(result.Changes) > MaxFiles {
		return nil, refuse(TooLarge, "%d files are changed; the limit is %d", len(result.Changes), MaxFiles)
	}
	if err := checkLayout(base, result.Changes); err != nil {
		return nil, err
	}
	return result, nil
}

// Package patch turns an answer into changed files. It reads whole files, unified diffs,
// SEARCH/REPLACE blocks, "*** Begin Patch" envelopes, heredocs and JSON as data and runs none of them.
//
// A reply is applied completely or refused. Where two readings would give different files,
// it is refused: a wrong guess would grade code that the model did not write.
package patch

import (
	"bytes"
	"cmp"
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
	// A panic on one odd reply must not end a run, and every resume of it, or count against the model.
	defer func() {
		if cause := recover(); cause != nil {
			result, err = nil, fmt.Errorf("reading the reply failed, which is a bug in killpoint: %v", cause)
		}
	}()
	answer, err := answerOf(reply)
	if err != nil {
		return nil, err
	}
	lines := splitLines(answer)
	// Some models wrap all that they say in one Markdown fence.
	if inner, ok := unwrapMarkdown(lines); ok && familyOf(main) != "markdown" {
		if result, err := runStages(base, main, slices.Clone(inner), false); err == nil {
			return result, nil
		}
	}
	return runStages(base, main, lines, !strings.HasSuffix(answer, "\n"))
}

// answerOf returns a reply without its reasoning or its byte-order mark, and with CRLF read as LF.
func answerOf(reply string) (string, error) {
	answer, err := dropReasoning(strings.ReplaceAll(decode(reply), "\r\n", "\n"))
	if err != nil {
		return "", err
	}
	if answer = strings.TrimLeft(answer, "\n"); len(answer) > MaxBytes {
		return "", refuse(TooLarge, "the answer has %d bytes; the limit is 2 MiB", len(answer))
	}
	return answer, nil
}

// runStages takes an answer through the four stages.
func runStages(base tree, main string, lines []string, endsMidLine bool) (*Result, error) {
	work := newWorkspace(base)

	// Stages 1 and 2: split the answer into blocks, and read each in its form.
	answer := &scanner{lines: lines, endsMidLine: endsMidLine, exists: work.inBase, hasFolder: work.hasFolder}
	splitErr := answer.split()
	// An unsafe path outranks every other refusal, here and below.
	if err := cmp.Or(checkPaths(answer.edits), splitErr); err != nil {
		return nil, err
	}

	// Stages 3 and 4: choose what each edit means, and apply it.
	choice := &chooser{workspace: work, main: main, final: map[string]*version{}}
	applyErr := chooseAndApply(answer.edits, choice, work)
	if err := cmp.Or(work.checkTargets(), applyErr); err != nil {
		return nil, err
	}

	result, err := realChanges(base, work.changes())
	if err != nil {
		return nil, err
	}
	if len(result.Changes) == 0 {
		return nil, choice.explainNoChange()
	}
	result.Note = answer.note()
	result.Forms, result.Repairs, result.origins = work.forms, work.repairs.list(), work.origins
	return result, nil
}

// chooseAndApply takes one edit at a time, because what an edit means depends on what the earlier ones did.
func chooseAndApply(edits []*edit, choice *chooser, work *workspace) error {
	for _, e := range withoutDiscarded(edits) {
		err := choice.settle(e)
		if err == nil {
			err = work.apply(e)
		}
		// A search that has run out of budget finds nothing, so any other refusal may only be its symptom.
		if err := cmp.Or(work.budget.check(), err, work.checkFileCount()); err != nil {
			return err
		}
	}
	if err := work.pendingRefusal(); err != nil {
		return err
	}
	// Whether a fragment was meant as an edit shows only once all else has been applied.
	for _, part := range choice.fragments {
		if err := choice.settleFragment(part); err != nil {
			return err
		}
		if err := work.apply(part.edit); err != nil {
			return err
		}
	}
	return nil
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

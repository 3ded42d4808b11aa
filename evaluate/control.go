package evaluate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"killpoint/evaluate/internal/probe"
	"killpoint/evaluate/internal/referee"
	"killpoint/evaluate/internal/search"
)

// control is the last stage before a pass. If the search goes the same way with the candidate's files emptied,
// it has not been of the candidate's code: the driver may never load that, or may have no shim for its language.
func (e *examination) control(ctx context.Context, shared bool) error {
	if e.mainMatters.Load() {
		return nil
	}
	emptied := []string{e.packet.Main}
	// Nearly always the plain runs show it, and then once is enough for the packet.
	if differs, err := e.differsWithout(ctx, emptied, search.Options{Seed: e.packet.Seed}, shared); differs || err != nil {
		e.mainMatters.CompareAndSwap(false, differs)
		return err
	}
	for _, change := range e.repo.changes {
		if !change.Ignored && !change.Deleted {
			emptied = append(emptied, change.Path)
		}
	}
	if differs, err := e.differsWithout(ctx, emptied, e.searchOptions(), shared); differs || err != nil {
		return err
	}
	return &referee.Error{Message: fmt.Sprintf("every history is the same when %s is empty, so the candidate's code was not searched; "+
		"the driver must load it and call it, which only JavaScript, TypeScript and Python allow", e.packet.Main)}
}

func (e *examination) differsWithout(ctx context.Context, emptied []string, options search.Options, shared bool) (bool, error) {
	files := e.repo.program()
	for _, name := range emptied {
		files["repo/"+name], files["repo/"+compiledName(name)] = nil, nil
		delete(files, "commonjs/"+name)
	}
	program := e.probe.Load(files, e.packet.Format, e.packet.Main, e.packet.Seed)
	result, err := search.Search(ctx, e.referee.Scenarios, e.referee, launcherOf(&probe.Shared{Program: program}, shared), options)
	if _, lost := errors.AsType[*probe.Lost](err); lost || ctx.Err() != nil {
		return false, errors.Join(err, ctx.Err())
	}
	same := func(a, b *search.History) bool { return a.Lines == b.Lines && a.State == b.State && a.Agrees(b) }
	searched := e.result.Histories
	if options.Depth == 0 {
		searched = searched[:min(len(searched), len(result.Histories))] // the plain runs come first
	}
	// Any other error is a difference too, as the real search had none.
	alike := err == nil && result.Calls == e.result.Calls && slices.EqualFunc(searched, result.Histories, same)
	return !alike, nil
}

package evaluate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"killpoint/evaluate/internal/probe"
	"killpoint/evaluate/internal/referee"
	"killpoint/evaluate/internal/search"
	"killpoint/internal/reasons"
	"killpoint/internal/text"
)

const (
	maxOutputRunes = 1 << 18 // at four bytes a rune, 1 MiB
	maxPointers    = 40
	maxLineRunes   = 160
)

// examination is one pass over a submission: the search, then test commands, then the referee's review.
type examination struct {
	*Grader
	probe   *probe.Probe
	program *probe.Program
	repo    *patchedRepo
	referee *referee.Referee
	card    *scorecard
	result  *search.Result
	// table is the crash table, and processes counts the real processes that were started.
	table     []Point
	processes int
	pointers  []Pointer
	output    strings.Builder
}

// withExamination loads a submission and its referee, calls use, and then discards the container.
func (g *Grader) withExamination(ctx context.Context, box *container, repo *patchedRepo, use func(*examination) error) error {
	defer g.containers.discard(box)
	defer context.AfterFunc(ctx, func() { _ = box.Close() })()
	defer box.probe.KeepAlive()()
	if g.language == probe.Python {
		if err := repo.parsePython(box.probe); err != nil {
			return err
		}
	}
	return g.script.Use(ctx, func(judge *referee.Referee) error {
		return use(&examination{
			Grader: g, probe: box.probe, program: box.probe.Load(repo.program(), g.packet.Format, g.packet.Main, g.packet.Seed),
			repo: repo, referee: judge, card: newScorecard(g.packet), result: &search.Result{},
		})
	})
}

func (e *examination) run(ctx context.Context, shared bool) (Verdict, error) {
	searchAll := func() error { return e.search(ctx, shared) }
	for _, stage := range []func() error{searchAll, e.runTests, e.review, e.confirm, e.card.check} {
		if err := stage(); err != nil {
			return Verdict{}, err
		}
	}
	verdict := e.card.verdict()
	if reason, detail := e.doubt(); reason != "" && verdict.Outcome == Pass {
		verdict = Unscored(e.packet, reason, detail)
	}
	if verdict.Outcome == Pass {
		if err := e.control(ctx, shared); err != nil {
			return Verdict{}, err
		}
	}
	verdict.Pointers, verdict.Exploration, verdict.Caveats = e.pointers, e.exploration(), e.caveats()
	verdict.Output = text.Clip(e.program.Output.String()+e.output.String(), maxOutputRunes)
	return verdict, nil
}

func (e *examination) search(ctx context.Context, shared bool) error {
	for _, scenario := range e.referee.Scenarios {
		for _, criterion := range scenario.Checks {
			e.card.checked[criterion] = true
		}
	}
	host := &probe.Shared{Program: e.program}
	result, err := search.Search(ctx, e.referee.Scenarios, e.referee, launcherOf(host, shared), e.searchOptions())
	if unloadable, ok := errors.AsType[*search.Unloadable](err); ok {
		return e.notLoaded(unloadable, shared)
	} else if err != nil {
		return err
	}
	if err := host.Close(); err != nil {
		return err
	}
	if e.result = result; !shared {
		e.processes = result.Launches
	}
	for _, history := range result.Histories {
		e.card.addHistory(history)
	}
	if history := e.spotCheck(); history != nil {
		if err := e.confirmHistory(history); err != nil {
			return err
		}
	}
	return e.playCrashTable()
}

func launcherOf(host *probe.Shared, shared bool) search.Launcher {
	if shared {
		return host
	}
	return probe.Real{Program: host.Program, Searching: true}
}

// notLoaded blames the driver or the program for a first process that ended early. A shared process may itself be
// the cause, so the program is blamed only in a real one.
func (e *examination) notLoaded(unloadable *search.Unloadable, shared bool) error {
	switch end := unloadable.End; {
	case end.Progress == "driver":
		return &referee.Error{Message: fmt.Sprintf("%s %s before it loaded the program: %s", e.language.Driver, end.How, end.Detail)}
	case shared:
		return &search.Unrepeatable{Why: "it did not load"}
	}
	for criterion := range e.card.checked {
		e.card.fail(criterion, unloadable.Error())
	}
	return nil
}

func (e *examination) submission(histories []*search.History) referee.Submission {
	return referee.Submission{
		Main: e.packet.Main, Note: e.repo.patch.Note, Changes: e.repo.changes, Sources: e.repo.sources,
		Histories: histories, Original: e.packet.Repo, Patched: e.repo.whole, RunTests: e.runForReferee,
	}
}

func (e *examination) review() error {
	review, err := e.referee.Review(e.submission(e.result.Histories))
	if err != nil {
		return err
	}
	for _, criterion := range review.Checked {
		e.card.checked[criterion] = true
	}
	for _, breach := range review.Breaches {
		e.card.lose(loss{breach.Breach, breach.History})
	}
	for _, finding := range review.Findings {
		e.card.find(finding, nil)
	}
	for _, pointer := range review.Pointers[:min(len(review.Pointers), maxPointers)] {
		pointer.Text = text.Clip(pointer.Text, maxLineRunes)
		e.pointers = append(e.pointers, Pointer(pointer))
	}
	return nil
}

// doubt says why the search was too incomplete for a pass, or returns no reason.
func (e *examination) doubt() (reason, detail string) {
	if i := slices.IndexFunc(e.result.Histories, func(h *search.History) bool { return h.Unmodelled != "" }); i >= 0 {
		return reasons.Unmodelled, (&probe.Unmodelled{What: e.result.Histories[i].Unmodelled}).Error()
	}
	if i := slices.IndexFunc(e.result.Progress, func(p search.Progress) bool { return p.Depth < 1 }); i >= 0 {
		return reasons.Search, fmt.Sprintf("%s: depth 1 of %q was not completed", e.result.Progress[i].Shortfall(), e.result.Progress[i].Scenario.Name)
	}
	mayDepart := func(p search.Progress) bool { return len(p.Scenario.Kinds()) > 0 }
	departs := func(h *search.History) bool { return len(h.Departures) > 0 }
	if slices.ContainsFunc(e.result.Progress, mayDepart) && !slices.ContainsFunc(e.result.Histories, departs) {
		return reasons.Search, "the program does nothing at which the packet's departures could strike, so none was tried"
	}
	return "", ""
}

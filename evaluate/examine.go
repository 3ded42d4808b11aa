package evaluate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"killpoint/evaluate/internal/explore"
	"killpoint/evaluate/internal/probe"
	"killpoint/evaluate/internal/referee"
)

const (
	maxOutputRunes = 1 << 18 // at four bytes a rune, 1 MiB
	maxPointers    = 40
	maxLineRunes   = 160
)

// examination is one pass over a draft: crashes, then test commands, then the referee's review.
type examination struct {
	*Grader
	probe    *probe.Probe
	work     *draft
	referee  *referee.Referee
	explorer *explore.Explorer
	card     *scorecard
	table    []explore.Replay
	pointers []Pointer
	output   strings.Builder
}

func (e *examination) run(ctx context.Context, shared bool) (Verdict, error) {
	err := e.script.Use(ctx, func(judge *referee.Referee) error {
		e.referee, e.card = judge, newScorecard(e.packet)
		e.explorer = explore.New(e.probe, judge, explore.Program{Main: e.packet.Main, Seed: e.packet.Seed, Shared: shared})
		for _, stage := range []func() error{e.load, e.crash, e.runTests, e.review, e.confirm, e.card.check} {
			if err := stage(); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return Verdict{}, err
	}
	verdict := e.card.verdict()
	verdict.Pointers, verdict.Exploration = e.pointers, e.exploration()
	verdict.Output = explore.Clip(e.explorer.Output.String()+e.output.String(), maxOutputRunes)
	for _, scenario := range e.explorer.Incomplete {
		verdict.Caveats = append(verdict.Caveats, fmt.Sprintf("%q left more states than could be explored", scenario))
	}
	return verdict, nil
}

func (e *examination) load() error {
	e.probe.ResetLimits()
	return e.probe.Load(e.work.program())
}

func (e *examination) crash() error {
	err := e.explorer.Explore()
	if err == nil {
		err = e.explorer.Confirm(e.explorer.Specimen())
	}
	if err == nil {
		e.table, err = e.explorer.CrashTable()
	}
	var unloadable *explore.Unloadable
	if err != nil && !errors.As(err, &unloadable) {
		return err
	}

	for _, scenario := range e.referee.Scenarios {
		for _, criterion := range scenario.Checks {
			e.card.checked[criterion] = true
			if unloadable != nil {
				e.card.fail(criterion, unloadable.Error())
			}
		}
	}
	for _, history := range e.explorer.Histories {
		e.card.addHistory(history)
	}
	for _, row := range e.table {
		if row.History != nil {
			e.card.addHistory(row.History)
		}
	}
	return nil
}

func (e *examination) review() error {
	submission := referee.Submission{
		Main: e.packet.Main, Note: e.work.patch.Note, Changes: e.work.changes, Sources: e.work.sources,
		Original: e.packet.Repo, Patched: e.work.whole, RunTests: e.runForReferee,
	}
	histories := e.explorer.Histories
	for _, h := range histories {
		submission.Histories = append(submission.Histories, referee.History{Scenario: h.Scenario.Index, Kills: h.Interruptions(), State: h.State, Broken: h.Broken()})
	}
	review, err := e.referee.Review(submission)
	if err != nil {
		return err
	}

	for _, criterion := range review.Checked {
		e.card.checked[criterion] = true
	}
	for _, breach := range review.Breaches {
		lost := loss{Breach: explore.Breach{Breach: breach, Final: true}}
		if i := breach.History; i != nil && *i >= 0 && *i < len(histories) {
			lost.history, lost.Steps = histories[*i], len(histories[*i].Steps)
		}
		e.card.lose(lost)
	}
	for _, finding := range review.Findings {
		e.card.find(finding, nil)
	}
	for _, pointer := range review.Pointers[:min(len(review.Pointers), maxPointers)] {
		pointer.Text = explore.Clip(pointer.Text, maxLineRunes)
		e.pointers = append(e.pointers, Pointer(pointer))
	}
	return nil
}

// confirm replays, in real processes, every history that costs a point or shows a finding.
func (e *examination) confirm() error {
	evidence := e.card.evidence()
	if len(evidence) == 0 || !e.explorer.Shared() {
		return nil
	}
	// The tests have run since the program was laid out, and were free to change it.
	if err := e.load(); err != nil {
		return err
	}
	for _, history := range evidence {
		if err := e.explorer.Confirm(history); err != nil {
			return err
		}
	}
	return nil
}

func (e *examination) exploration() *Exploration {
	x := &Exploration{Scenarios: len(e.referee.Scenarios), KillPoints: e.explorer.KillPoints, Lives: e.explorer.Lives, FreshProcesses: e.explorer.FreshProcesses}
	for _, h := range e.explorer.Histories {
		if len(h.Cuts) > 0 {
			x.Points = append(x.Points, pointOf(h, h.Scenario.Name, h.Point()))
		}
	}
	x.States = len(x.Points)
	for _, row := range e.table {
		point := pointOf(row.History, row.Scenario, row.Point)
		point.Replay = row.Number
		x.Replays = append(x.Replays, point)
	}
	return x
}

func pointOf(h *explore.History, scenario, name string) Point {
	if h == nil {
		return Point{Scenario: scenario, Point: name, Pass: true, Unreached: true}
	}
	broke := slices.Clip(h.Broken())
	return Point{Scenario: scenario, Point: name, Pass: len(broke) == 0, Broke: broke, Counts: h.Counts}
}

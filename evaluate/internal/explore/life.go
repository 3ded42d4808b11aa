package explore

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"

	"killpoint/evaluate/internal/probe"
	"killpoint/evaluate/internal/referee"
)

const (
	maxCallsInLife       = 3000
	maxCallsInSubmission = 60_000
	maxPointRunes        = 60
)

// life plays one life of the program to the referee, and carries its history forward.
type life struct {
	*Explorer
	history *History
	shared  bool
	// cut, if set, is carried out for real.
	cut *Cut
	// onPoint, if set, is shown every kill point: the history as it stood there, and the referee's names for it.
	onPoint func(at *History, cut Cut, names []string)

	calls       int
	signalledAt int64
	end         probe.Report
}

func (l *life) run() error {
	h := l.history
	h.lives++
	l.Lives++
	if !l.shared {
		l.FreshProcesses++
	}
	request, err := l.begin()
	if err != nil {
		return err
	}
	report, err := l.probe.Start(request)
	for ; err == nil; report, err = l.answer(report) {
		for _, event := range report.Events {
			if err := l.witness(event); err != nil {
				return err
			}
		}
		h.now = report.Now
		if report.Call == nil {
			return l.conclude(report)
		}
	}
	return err
}

// begin has the referee set the scene, or take note of a restart.
func (l *life) begin() (probe.Life, error) {
	h, scenario := l.history, l.history.Scenario
	if h.recovering {
		h.now += scenario.RestartAfterMS
	}
	ruling, err := l.judge(referee.Event{Kind: "begin", Begin: &referee.Beginning{
		Scenario: scenario.Index, Act: h.act, Life: h.lives, Recovering: h.recovering,
		State: json.RawMessage(h.State), Kills: h.Interruptions(), Broken: h.Broken(),
	}}, Step{})
	if err != nil {
		return probe.Life{}, err
	}
	h.now += ruling.Reply.JumpMS
	for _, file := range ruling.Files {
		if name := strings.TrimSuffix(file.Path, "/"); !fs.ValidPath(name) || name == "." {
			return probe.Life{}, &referee.Error{Message: fmt.Sprintf("referee.js: %q is not a path inside the data folder", file.Path)}
		}
		h.data = h.data.With(file.Path, []byte(file.Text), h.now)
	}
	request := probe.Life{Data: h.data, Shared: l.shared, Orders: probe.Orders{
		Now: h.now, Number: h.lives, Seed: int32(l.program.Seed), Recovering: h.recovering, First: l.Lives == 1,
		Patient: scenario.Patient, TimeLimitMS: scenario.TimeLimitMS, WriteMS: scenario.WriteMS,
		Main: l.program.Main, Input: scenario.Inputs[h.act], Conditions: ruling.Reply.Conditions,
	}}
	if l.cut != nil {
		request.KillAtStop, request.Orders.Signalled = l.cut.Stop, l.cut.Signal != ""
	}
	h.recovering = false
	return request, nil
}

func (l *life) witness(event probe.Event) (err error) {
	h := l.history
	h.now = max(h.now, event.Now)
	step := Step{Lane: diskLane, Action: event.Action, Detail: event.Detail}
	switch event.Type {
	case "reads":
		l.countPoints(min(max(event.Count, 0), maxCallsInSubmission))
	case "fault":
		l.countPoints(1)
		_, err = l.judge(referee.Event{Kind: "fault"}, step)
	case "note":
		_, err = l.judge(referee.Event{Kind: "note", Name: event.Name, Value: event.Value}, Step{})
	case "signal":
		_, err = l.judge(referee.Event{Kind: "signal"}, Step{})
	case "disk":
		if event.Data != nil {
			h.data = *event.Data
		}
		l.countPoints(1)
		if _, err = l.judge(referee.Event{Kind: "disk"}, step); err == nil && event.Stop > 0 {
			l.offer(h, Cut{Stop: event.Stop}, step, nil)
		}
	}
	return err
}

// answer has the referee serve a call, unless the life is to be killed first.
func (l *life) answer(report probe.Report) (probe.Report, error) {
	cutHere := l.cut != nil && l.cut.Stop == report.Stop
	if cutHere && l.cut.Before {
		return l.probe.Answer(probe.Reply{Kill: true})
	}
	if l.allCalls++; l.allCalls > maxCallsInSubmission {
		return report, &probe.Halt{Cause: fmt.Sprintf("made over %d calls", maxCallsInSubmission)}
	}
	if l.calls++; l.calls > maxCallsInLife {
		return l.probe.Answer(probe.Reply{Stop: fmt.Sprintf("it was still going after %d calls", maxCallsInLife)})
	}

	before, step := *l.history, callStep(report.Call)
	ruling, err := l.judge(referee.Event{Kind: "call", Call: report.Call}, step)
	if err != nil {
		return report, err
	}
	if ruling.Unknown {
		name := Clip(report.Call.Service+"."+report.Call.Method, maxPointRunes)
		return report, &probe.Halt{Cause: "called " + name + ", which the referee does not offer"}
	}
	if len(l.history.Steps) > len(before.Steps) {
		step = l.history.Steps[len(before.Steps)]
	}
	l.countPoints(1)
	l.offer(&before, Cut{Stop: report.Stop, Before: true}, Step{Action: step.Action}, ruling.Before)
	l.offer(l.history, Cut{Stop: report.Stop}, step, ruling.After)
	if signal := l.history.Scenario.Signal; signal != "" && ruling.Reply.Stop == "" {
		l.offer(&before, Cut{Stop: report.Stop, Signal: signal}, step, nil)
	}

	if cutHere {
		ruling.Reply.Signal, ruling.Reply.Kill = l.cut.Signal, l.cut.Signal == ""
		if l.cut.Signal != "" {
			l.history.interrupt(*l.cut)
			// The handlers run once the clock has been moved on, so that time is not the program's.
			l.signalledAt = l.history.now + ruling.Reply.JumpMS
		}
	}
	return l.probe.Answer(ruling.Reply)
}

func (l *life) conclude(end probe.Report) error {
	h := l.history
	l.end = end
	if !l.shared {
		l.keepOutput(end.Output)
	}
	switch {
	case end.How == "unmodelled" && l.shared:
		return &Unshareable{Why: Clip(end.Detail, maxTextRunes)}
	case l.Lives == 1 && end.Progress == "":
		// No candidate code has run yet, so this one report can be trusted.
		return &referee.Error{Message: fmt.Sprintf("driver.mjs %s before it loaded the program: %s", end.How, Clip(end.Detail+" "+end.Output, 4*maxTextRunes))}
	case l.Lives == 1 && end.Progress == "loading" && l.shared:
		return &Unshareable{Why: "it did not load"}
	case l.Lives == 1 && end.Progress == "loading":
		return &Unloadable{Why: Clip(end.How+": "+end.Detail, 2*maxTextRunes)}
	case end.How == "killed" && l.cut != nil && l.cut.Signal == "":
		h.interrupt(*l.cut)
		return nil
	}

	var step Step
	if end.How != "finished" {
		step = Step{Lane: programLane, Action: end.How, Detail: end.Detail}
	}
	how, err := json.Marshal(struct {
		How         string `json:"how"`
		Detail      string `json:"detail"`
		SignalledAt int64  `json:"signalledAt,omitempty"`
	}{end.How, Clip(end.Detail, maxTextRunes), l.signalledAt})
	if err != nil {
		return err
	}
	if _, err := l.judge(referee.Event{Kind: "ended", Value: how}, step); err != nil {
		return err
	}
	if h.recovering {
		return nil
	}
	if h.act++; h.act == len(h.Scenario.Inputs) {
		ruling, err := l.judge(referee.Event{Kind: "finish"}, Step{})
		h.Counts = ruling.Counts
		return err
	}
	return nil
}

// judge shows the referee an event and writes its ruling into the history.
func (l *life) judge(event referee.Event, step Step) (referee.Ruling, error) {
	h := l.history
	event.Now = h.now
	// Writing the state out is slow, so it is done only where a life may start from it.
	event.WantState = l.onPoint != nil || l.cut != nil || event.Kind == "ended" || event.Kind == "finish"
	event.WantEssence = l.onPoint != nil
	ruling, err := l.referee.Judge(event, h.data)
	if err != nil {
		return ruling, err
	}
	if event.WantState {
		h.State, h.essence = ruling.State, ruling.Essence
	}
	if ruling.Said != nil {
		step.Action, step.Detail = ruling.Said.Action, ruling.Said.Detail
	}
	l.log(step)
	for _, breach := range ruling.Breaches {
		h.Breaches = append(h.Breaches, Breach{Breach: breach, Steps: len(h.Steps), Final: event.Kind == "finish"})
	}
	h.Findings = append(h.Findings, ruling.Findings...)
	return ruling, nil
}

func (l *life) log(step Step) {
	if step.Action == "" {
		return
	}
	if step.Lane == "" {
		step.Lane = programLane
	}
	step.Action, step.Detail = Clip(step.Action, maxPointRunes), Clip(step.Detail, maxTextRunes)
	l.history.log(step)
}

// countPoints counts the points before and after each of some operations.
func (l *life) countPoints(operations int) {
	if l.onPoint != nil {
		l.KillPoints += 2 * operations
	}
}

func (l *life) offer(at *History, cut Cut, step Step, names []string) {
	if l.onPoint == nil {
		return
	}
	when := "after"
	if cut.Before {
		when = "before"
	} else if cut.Signal != "" {
		when = "during"
	}
	cut.Life = l.history.lives
	cut.Point = Clip(strings.TrimSpace(when+" "+step.Action+" "+step.Detail), maxPointRunes)
	l.onPoint(at, cut, names)
}

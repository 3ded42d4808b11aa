package search

import (
	"fmt"
	"slices"
	"strings"

	"killpoint/internal/text"
)

const (
	maxStreak = 25
	// maxPowerCuts bounds the states of the disk that are tried after one power cut.
	maxPowerCuts = 256
	// noMore is put in World.used when a history may have no further departure. It is past any depth.
	noMore = 99
)

// shortStreaks are the lengths, besides maxStreak, at which a streak may end. A search of depth 2 covers a length of two.
var shortStreaks = []int{3, 4, 5}

// The bits of Choice.Variant, for a departure that kills.
const (
	restartLater = 1 << iota
	afterEffect
	// The bits above those hold an index: of a torn write's length, or of a late call's form.
	killVariants
)

// Choice is one place where a history leaves the plain run.
type Choice struct {
	// Step counts the moves and choices before it.
	Step    int
	Kind    Kind
	Process int
	// Variant tells apart the ways in which one kind can happen, such as a kill before or after the call.
	Variant int
	// Streak makes the departure repeat.
	Streak bool
}

// streak is a departure that repeats whenever a call of the same shape comes.
type streak struct {
	choice Choice
	shape  uint64
	// count is 0 when there is no streak.
	count int
}

func (s *streak) appliesTo(process int, call *Request) bool {
	ofProcess := s.choice.Kind == Kill || s.choice.Kind == Signal
	return s.count > 0 && call.shape == s.shape && (!ofProcess || process == s.choice.Process)
}

func (s *streak) addTo(h *hasher) {
	if s.count > 0 {
		h.add(int64(s.count), int64(s.shape), int64(s.choice.Variant))
		h.addText(string(s.choice.Kind))
	}
}

// freeChoices lists the choices that only continue an earlier departure, and so add nothing to the depth:
// a late call lands now, or a streak ends.
func (w *World) freeChoices(m move) (choices []Choice) {
	if m.kind != effect {
		return nil
	}
	call := w.requestAt(m)
	for i, late := range w.late {
		// Only a call to the same service can tell whether it has landed.
		if late.request.Service == call.Service {
			choices = append(choices, Choice{Step: w.steps, Kind: landing, Variant: i})
		}
	}
	if w.streak.appliesTo(m.process, call) && slices.Contains(shortStreaks, w.streak.count) {
		choices = append(choices, Choice{Step: w.steps, Kind: streakEnd})
	}
	return choices
}

// departures lists those that the scenario allows in place of the move. The list is not complete if a power cut
// can leave more than maxPowerCuts states of the disk.
func (w *World) departures(m move) (choices []Choice, complete bool) {
	s := w.Scenario
	if w.used >= noMore || w.streak.count > 0 || len(s.Departures) == 0 || w.calm() || (m.kind == effect && w.spares(m.process)) {
		return nil, true
	}
	offer := func(kind Kind, process, variants int) {
		for variant := range variants {
			choices = append(choices, Choice{Step: w.steps, Kind: kind, Process: process, Variant: variant})
		}
	}
	// Straight after a signal, all the process's calls may hang.
	if n := len(w.Schedule); n > 0 {
		if last := w.Schedule[n-1]; last.Kind == Signal && last.Step == w.steps-1 && w.Processes[last.Process].at != nil && slices.Contains(s.Kinds(), string(LongHold)) {
			offer(stall, last.Process, 1)
		}
	}
	switch m.kind {
	case effect:
		choices = append(choices, w.departuresAtCall(m)...)
	case rest:
		for process := range w.Processes {
			if w.maySignal(process) {
				offer(Signal, process, 1)
			}
		}
	default:
		return choices, true
	}
	complete = true
	if s.allows(AnyCall, PowerCut) && w.Starts > 0 {
		cut := w.powerCut()
		offer(PowerCut, 0, len(cut.states))
		complete = cut.complete
	}
	// Only a history's first departure can start a streak, and one of kills or power cuts has only its first variant.
	if m.kind == effect && w.used == 0 && w.requestAt(m).ID != 0 {
		for _, choice := range choices {
			if slices.Contains(s.Streaks, choice.Kind) && (choice.Variant == 0 || (choice.Kind != Kill && choice.Kind != PowerCut)) {
				choice.Streak = true
				choices = append(choices, choice)
			}
		}
	}
	return choices, complete
}

func (w *World) calm() bool { return w.Phase >= 0 && w.Scenario.Phases[w.Phase].Calm }

func (w *World) spares(process int) bool {
	return slices.Contains(w.Scenario.Phases[w.Phase].Spared, w.Processes[process].Name)
}

func (w *World) maySignal(process int) bool {
	slot := &w.Processes[process]
	alone := w.Scenario.Format1 == nil || w.used == 0
	return alone && w.Scenario.allows(AnyCall, Signal) && !w.spares(process) && slot.at != nil && slot.at.turn.end == nil && w.signalled() < 0
}

func (w *World) departuresAtCall(m move) (choices []Choice) {
	s, it := w.Scenario, w.itemAt(m)
	call := it.request
	offer := func(kind Kind, variant int) {
		choices = append(choices, Choice{Step: w.steps, Kind: kind, Process: m.process, Variant: variant})
	}
	kill := func(kind Kind, variant int) {
		if offer(kind, variant); s.DownMS > 0 {
			offer(kind, variant|restartLater)
		}
	}
	if call.Service == machineService || (call.op != nil && call.ID == 0) {
		return nil
	}
	kills := s.allows(AnyCall, Kill) && (s.Format1 == nil || (w.used < s.Format1.Kills && call.ID != 0))
	if kills && call.ID != 0 && (s.Format1 == nil || call.op == nil) {
		kill(Kill, 0)
	}
	if kills {
		kill(Kill, afterEffect)
	}
	if call.ID == 0 {
		return choices
	}
	if w.maySignal(m.process) && (s.Format1 == nil || call.op == nil) {
		offer(Signal, 0)
	}
	for form, kind := range s.Departures[call.name] {
		switch kind {
		case Hold:
			if it.heldAt == 0 && w.othersCanRun(m) {
				offer(kind, 0)
			}
		case LongHold:
			if it.heldAt == 0 {
				offer(kind, 0)
			}
		case TornWrite:
			for tear := range call.op.Partials() {
				kill(kind, tear*killVariants)
			}
		case DiskFault:
			for variant := range faultVariants(call) {
				offer(kind, variant)
			}
		case LandsLate:
			if offer(kind, form*killVariants); kills {
				kill(kind, form*killVariants|afterEffect)
			}
		case RequestLost, ReplyLost:
			offer(kind, form)
		}
	}
	return choices
}

// othersCanRun reports whether anything else could run while this call was held. If not, a hold changes nothing.
func (w *World) othersCanRun(m move) bool {
	_, held := w.oldestHeld(Hold)
	return held != nil || w.nextOf(m.process, m.item).kind != rest ||
		slices.ContainsFunc(w.order, func(other int) bool { return other != m.process && w.nextOf(other, -1).kind != rest })
}

// faultVariants counts the ways in which a disk operation can fail: with none of its effect, all of it, or each part.
func faultVariants(call *Request) int {
	switch call.op.Class() {
	case "write":
		return 2 + len(call.op.Partials())
	case "sync", "rename", "name":
		return 2
	}
	return 1
}

// Schedule lists the choices of a history.
type Schedule []Choice

func (s Schedule) String() string {
	parts := make([]string, len(s))
	for i, c := range s {
		parts[i] = fmt.Sprintf("%d:%s:%d:%d:%t", c.Step, c.Kind, c.Process, c.Variant, c.Streak)
	}
	return strings.Join(parts, " ")
}

// ParseSchedule reads what String wrote.
func ParseSchedule(written string) (Schedule, error) {
	var schedule Schedule
	for part := range strings.FieldsSeq(written) {
		var c Choice
		if _, err := fmt.Sscanf(strings.ReplaceAll(part, ":", " "), "%d %s %d %d %t", &c.Step, &c.Kind, &c.Process, &c.Variant, &c.Streak); err != nil {
			return nil, fmt.Errorf("%q is no step of a schedule", text.Clip(part, maxPointRunes))
		}
		schedule = append(schedule, c)
	}
	return schedule, nil
}

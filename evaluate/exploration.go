package evaluate

import (
	"cmp"
	"fmt"
	"slices"

	"killpoint/evaluate/internal/search"
	"killpoint/internal/reasons"
)

const unitsOfBudget = 1_000_000

func (e *examination) searchOptions() search.Options {
	own := e.packet.Search
	options := search.Options{Depth: e.options.Depth, Seed: e.packet.Seed, Decides: e.card.decides}
	if options.Depth == cmp.Or(own.Depth, DefaultDepth) {
		options.Sample = own.Sample
	}
	if options.Depth > 1 {
		options.Budget = own.Budget * unitsOfBudget
	}
	return options
}

func (e *examination) exploration() *Exploration {
	x := &Exploration{
		Scenarios: len(e.referee.Scenarios), KillPoints: e.result.KillPoints, ServiceCalls: e.result.Calls,
		Lives: e.result.Starts, FreshProcesses: e.processes, Replays: e.table,
	}
	for i, progress := range e.result.Progress {
		depth := max(progress.Depth, 0)
		if format1 := progress.Scenario.Format1; format1 != nil && len(progress.Scenario.Departures) > 0 {
			depth = min(depth, max(format1.Kills, 1))
		}
		// A history that was ended with no judgement leaves its depth incomplete.
		for _, h := range e.result.Histories {
			if h.Unmodelled != "" && h.Scenario == progress.Scenario {
				depth = min(depth, max(len(h.Departures)-1, 0))
			}
		}
		if i == 0 || depth < x.Depth {
			x.Depth = depth
		}
		x.Histories += progress.Histories
		x.Searches = append(x.Searches, Search{
			Scenario: progress.Scenario.Name, Departures: progress.Scenario.Kinds(),
			Depth: depth, Sampled: progress.Sampled, Histories: progress.Histories, States: progress.States,
		})
	}
	evidence := e.card.evidence()
	for _, h := range e.result.Histories {
		if len(h.Departures) > 0 && ((h.New && isOneInterruption(h)) || slices.Contains(evidence, h)) {
			x.Points = append(x.Points, pointOf(h))
		}
	}
	x.States = len(x.Points)
	return x
}

// isOneInterruption picks the histories that a verdict lists, since all would be too many: in format 2, those whose
// only departure is one kill, signal or power cut.
func isOneInterruption(h *search.History) bool {
	first := h.Departures[0]
	return h.Scenario.Format1 != nil ||
		(len(h.Schedule) == 1 && !first.Streak && slices.Contains([]search.Kind{search.Kill, search.Signal, search.PowerCut}, first.Kind))
}

func pointOf(h *search.History) Point {
	broke := h.Ending().Broken()
	return Point{Scenario: h.Scenario.Name, Point: h.Point(), Pass: len(broke) == 0, Broke: broke, Counts: h.Totals()}
}

// caveats say where the search fell short of the depth that was asked for.
func (e *examination) caveats() (caveats []string) {
	if reason, detail := e.doubt(); reason == reasons.Unmodelled {
		caveats = append(caveats, detail)
	}
	short := slices.DeleteFunc(slices.Clone(e.result.Progress), func(p search.Progress) bool { return p.Depth >= p.Wanted })
	if len(short) > 0 && !e.result.Decided {
		caveats = append(caveats, fmt.Sprintf("depth %d was not completed in %d of %d scenarios, such as %q: %s",
			short[0].Wanted, len(short), len(e.result.Progress), short[0].Scenario.Name, short[0].Shortfall()))
	}
	return caveats
}

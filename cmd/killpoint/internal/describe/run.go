package describe

import (
	"fmt"
	"strings"

	"killpoint/internal/display"
	"killpoint/internal/text"
	"killpoint/results"
)

// Run gives a run's id with its name and start, since several runs may share a name.
func Run(run results.Run) string {
	return fmt.Sprintf("%s (%s)", run.ID, Join(", ", text.Line(run.Name), display.Time(run.Started)))
}

// RunState says how far a run has come, one fact to a line.
func RunState(run results.Run) string {
	states := []string{"finished"}
	if !run.Finished() {
		states[0] = "unfinished"
	}
	if run.Pending > 0 {
		states = append(states, fmt.Sprintf("%d to do", run.Pending))
	}
	if run.Unconfirmed > 0 {
		states = append(states, fmt.Sprintf("%d unconfirmed", run.Unconfirmed))
	}
	if len(run.MissingShards) > 0 {
		states = append(states, text.Count(len(run.MissingShards), "shard")+" missing")
	}
	if run.Baseline {
		states = append(states, "baseline")
	}
	return strings.Join(states, "\n")
}

// Import says what importing one run added to the store.
func Import(r results.Imported) string {
	const maxShardsListed = 20
	var added []string
	for _, shard := range r.Shards[:min(len(r.Shards), maxShardsListed)] {
		added = append(added, fmt.Sprintf("shard %d/%d", shard, r.Run.Parts[0].Shard.Count))
	}
	if more := len(r.Shards) - len(added); more > 0 {
		added = append(added, text.Count(more, "more shard"))
	}
	counts := []int{r.Attempts, r.Answers, r.Verdicts, r.Reviews}
	for i, noun := range []string{"attempt", "answer", "verdict", "review"} {
		if counts[i] > 0 {
			added = append(added, text.Count(counts[i], noun))
		}
	}
	var summary string
	switch {
	case r.New:
		summary = strings.TrimSuffix(fmt.Sprintf("Imported run %s: %s", Run(r.Run), strings.Join(added, ", ")), ": ")
	case len(added) > 0:
		summary = fmt.Sprintf("Added to run %s, which was already here: %s", Run(r.Run), strings.Join(added, ", "))
	default:
		summary = fmt.Sprintf("Run %s is already here: nothing new", Run(r.Run))
	}
	description := text.Hang("", summary+".")
	for _, note := range []string{r.Apart, results.Unfinished(r.Run)} {
		if note != "" {
			description += text.Hang("- ", note)
		}
	}
	return description
}

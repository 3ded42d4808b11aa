// Package describe puts records into the words that the commands print, so that all of them name a thing alike.
package describe

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"killpoint/internal/display"
	"killpoint/internal/text"
	"killpoint/results"
)

// Candidate marks a sample as one, whatever it was named.
func Candidate(candidate *results.Candidate) string {
	if candidate.Kind == results.KindSample && !strings.HasPrefix(candidate.Name, "sample:") {
		return text.Line(candidate.Name) + " (sample)"
	}
	return text.Line(candidate.Name)
}

// Parameters gives "name: value" for each of a candidate's recorded parameters.
func Parameters(recorded json.RawMessage) []string {
	var parameters map[string]json.RawMessage
	_ = json.Unmarshal(recorded, &parameters)
	var labels []string
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		var value string
		if json.Unmarshal(parameters[name], &value) != nil {
			value = text.PlainJSON(parameters[name])
		}
		labels = append(labels, name+": "+value)
	}
	return labels
}

// Packet gives a packet's id, version and variation.
func Packet(p *results.Packet) string {
	if p.Variation != "" {
		return fmt.Sprintf("%s v%d, varied by %s", p.ID, p.Version, p.Variation)
	}
	return fmt.Sprintf("%s v%d", p.ID, p.Version)
}

// Digest gives enough of a digest to tell it from another.
func Digest(digest string) string {
	return digest[:min(len(digest), len("sha256:")+12)]
}

// Submission names work in hand by its file and line, and by its candidate if that says more.
func Submission(attempt results.Attempt, line int) string {
	label := attempt.Source
	if line > 0 {
		label += fmt.Sprintf(":%d", line)
	}
	if name := Candidate(attempt.Candidate); !strings.Contains(label, name) {
		label += " (" + name + ")"
	}
	return text.Line(label)
}

// Join puts a separator between the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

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
	if run.DatedAhead() {
		states = append(states, "dated in the future")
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

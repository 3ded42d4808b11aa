// Package describe puts records into the words that the commands print, so that all of them name a thing alike.
package describe

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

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
			value = string(parameters[name])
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

package results

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"killpoint/internal/display"
	"killpoint/internal/text"
)

// labelRows gives rows that share a name or a packet's id whatever tells them apart.
func labelRows(rows []*reportRow) {
	byName, byPacket := map[string][]*reportRow{}, map[string][]*reportRow{}
	for _, row := range rows {
		row.PacketLabel = row.Packet
		if row.Variation != "" {
			row.PacketLabel += fmt.Sprintf(" (varied %s)", row.Variation)
		}
		byName[row.Candidate] = append(byName[row.Candidate], row)
		byPacket[row.PacketLabel] = append(byPacket[row.PacketLabel], row)
	}
	for _, namesakes := range byName {
		differing := differingParameters(namesakes...)
		mixedKinds := rowsDiffer(namesakes, func(r *reportRow) string { return r.Kind })
		for _, row := range namesakes {
			var marks []string
			if mixedKinds || (row.Kind == KindSample && !strings.HasPrefix(row.Candidate, "sample:")) {
				marks = append(marks, row.Kind)
			}
			for _, name := range differing {
				marks = append(marks, name+" "+row.parameter(name))
			}
			row.CandidateLabel = row.Candidate
			if len(marks) > 0 {
				row.CandidateLabel += " (" + strings.Join(marks, ", ") + ")"
			}
		}
	}
	for _, versions := range byPacket {
		if rowsDiffer(versions, func(r *reportRow) string { return r.PacketDigest }) {
			for _, row := range versions {
				row.PacketLabel += " @" + display.Digest(row.PacketDigest)
			}
		}
		if rowsDiffer(versions, depthCell) {
			for _, row := range versions {
				if row.Depth > 0 {
					row.PacketLabel += fmt.Sprintf(" (depth %d)", row.Depth)
				}
			}
		}
		for _, row := range versions {
			if slices.ContainsFunc(versions, row.runtimeDiffers) {
				row.PacketLabel += " (" + row.Runtime + ")"
			}
		}
	}
}

func rowsDiffer(rows []*reportRow, field func(*reportRow) string) bool {
	return slices.ContainsFunc(rows, func(r *reportRow) bool { return field(r) != field(rows[0]) })
}

func (r *reportRow) parameters() map[string]json.RawMessage {
	var parameters map[string]json.RawMessage
	_ = json.Unmarshal(r.Parameters, &parameters) // the store holds an object or nothing
	return parameters
}

// parameter shows the value of one request parameter.
func (r *reportRow) parameter(name string) string {
	return text.Cut(cmp.Or(text.PlainJSON(r.parameters()[name]), "unset"), 60)
}

// differingParameters names the request parameters that are not the same in all of the rows.
func differingParameters(rows ...*reportRow) (sorted []string) {
	first := rows[0].parameters()
	for _, row := range rows[1:] {
		other := row.parameters()
		for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(first)), maps.Keys(other)) {
			if string(first[name]) != string(other[name]) {
				sorted = insertOnce(sorted, name)
			}
		}
	}
	return sorted
}

// reasonCounts lists counts by reason, the commonest first: "3 endpoint, 1 token_limit".
func reasonCounts(counts map[string]int) string {
	var parts []string
	for _, reason := range commonestFirst(counts) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[reason], reason))
	}
	return strings.Join(parts, ", ")
}

// changeText says that some names are not what they were.
func changeText(what string, before, now []string) string {
	list := func(names []string) string { return text.Cut(cmp.Or(strings.Join(names, " and "), "none"), 120) }
	return fmt.Sprintf("%s changed from %s to %s", what, list(before), list(now))
}

// parameterChanges has a phrase for each request parameter that differs.
func parameterChanges(before, now *reportRow) []string {
	var changes []string
	for _, name := range differingParameters(before, now) {
		changes = append(changes, fmt.Sprintf("%s changed from %s to %s", name, before.parameter(name), now.parameter(name)))
	}
	return changes
}

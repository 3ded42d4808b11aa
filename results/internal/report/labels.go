package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"killpoint/evaluate"
	"killpoint/internal/display"
	"killpoint/internal/text"
	"killpoint/results/internal/record"
)

// label gives rows that share a name or a packet's id whatever tells them apart.
func label(rows []*Row) {
	byName, byPacket := map[string][]*Row{}, map[string][]*Row{}
	for _, row := range rows {
		row.PacketLabel = row.Packet
		if row.Variation != "" {
			row.PacketLabel += fmt.Sprintf(" (varied %s)", row.Variation)
		}
		byName[row.Candidate] = append(byName[row.Candidate], row)
		byPacket[row.PacketLabel] = append(byPacket[row.PacketLabel], row)
	}
	for _, namesakes := range byName {
		differing := DifferingParameters(namesakes...)
		mixedKinds := vary(namesakes, func(r *Row) string { return r.Kind })
		for _, row := range namesakes {
			var marks []string
			if mixedKinds || (row.Kind == record.KindSample && !strings.HasPrefix(row.Candidate, "sample:")) {
				marks = append(marks, row.Kind)
			}
			for _, name := range differing {
				marks = append(marks, name+" "+row.Parameter(name))
			}
			row.CandidateLabel = row.Candidate
			if len(marks) > 0 {
				row.CandidateLabel += " (" + strings.Join(marks, ", ") + ")"
			}
		}
	}
	for _, versions := range byPacket {
		if vary(versions, func(r *Row) string { return r.PacketDigest }) {
			for _, row := range versions {
				row.PacketLabel += " @" + display.Digest(row.PacketDigest)
			}
		}
		if vary(versions, depthCell) {
			for _, row := range versions {
				if row.Depth > 0 {
					row.PacketLabel += fmt.Sprintf(" (depth %d)", row.Depth)
				}
			}
		}
	}
}

func vary(rows []*Row, field func(*Row) string) bool {
	return slices.ContainsFunc(rows, func(r *Row) bool { return field(r) != field(rows[0]) })
}

func (r *Row) parameters() map[string]json.RawMessage {
	var parameters map[string]json.RawMessage
	_ = json.Unmarshal(r.Parameters, &parameters) // the store holds an object or nothing
	return parameters
}

// Parameter shows the value of one request parameter.
func (r *Row) Parameter(name string) string {
	return text.Cut(cmp.Or(string(r.parameters()[name]), "unset"), 60)
}

// DifferingParameters names the request parameters that are not the same in all of the rows.
func DifferingParameters(rows ...*Row) []string {
	differing := map[string]bool{}
	for _, row := range rows[1:] {
		first, other := rows[0].parameters(), row.parameters()
		for _, name := range slices.Concat(slices.Collect(maps.Keys(first)), slices.Collect(maps.Keys(other))) {
			if string(first[name]) != string(other[name]) {
				differing[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(differing))
}

// Reasons lists counts by reason, the commonest first: "3 endpoint, 1 token_limit".
func Reasons(counts map[string]int) string {
	var parts []string
	for _, reason := range commonestFirst(counts) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[reason], reason))
	}
	return strings.Join(parts, ", ")
}

func (r *Report) notes() []string {
	notes := []string{}
	note := func(format string, args ...any) {
		if s := fmt.Sprintf(format, args...); !slices.Contains(notes, s) {
			notes = append(notes, s)
		}
	}
	for _, run := range r.Runs {
		if !run.Finished() {
			note("%s.", Unfinished(run))
		}
	}
	if len(r.Rows) == 0 {
		note("There are no attempts to report.")
	}
	for _, row := range r.Rows {
		if row.Unconfirmed > 0 {
			note("%s: %d unconfirmed (%s). Had they all failed, the pass rate would be %s (%d/%d).",
				row.Label(), row.Unconfirmed, Reasons(row.UnconfirmedBy), display.Percent(*row.WorstRate), row.Passed, row.Scored+row.Unconfirmed)
		}
	}
	firstOfDigest := map[string]*Row{}
	firstOfName, firstOfPacket := map[string]*Row{}, map[[2]string]*Row{}
	for _, row := range r.Rows {
		packet := [2]string{row.Packet, row.Variation}
		firstOfName[row.Candidate] = cmp.Or(firstOfName[row.Candidate], row)
		firstOfPacket[packet] = cmp.Or(firstOfPacket[packet], row)
		firstOfDigest[row.PacketDigest] = cmp.Or(firstOfDigest[row.PacketDigest], row)
		if string(firstOfName[row.Candidate].Parameters) != string(row.Parameters) {
			note("%s ran with different request parameters, which are not pooled.", row.Candidate)
		}
		if firstOfPacket[packet].PacketDigest != row.PacketDigest {
			note("%s was graded under different digests, which are neither pooled nor compared.", row.Packet)
		}
		if firstOfDigest[row.PacketDigest].Depth != row.Depth {
			note("%s was graded at different depths, which are neither pooled nor compared.", row.Packet)
		}
		if row.Depth > 0 && row.Depth != evaluate.DefaultDepth {
			note("%s was graded with --depth %d; the default is %d.", row.Packet, row.Depth, evaluate.DefaultDepth)
		}
		if len(row.Models) > 1 || len(row.ServedModels) > 1 {
			models := slices.Compact(slices.Sorted(slices.Values(slices.Concat(row.Models, row.ServedModels))))
			note("%s pools the answers of several models: %s.", row.CandidateLabel, text.Cut(strings.Join(models, ", "), 200))
		}
		if row.Variation != "" {
			note("A varied packet's scores are kept apart from the frozen packet's.")
		}
		if row.Kind == record.KindSample {
			note("A sample is one of the packet's own labelled submissions, not a model's answer.")
		}
		if row.Estimated {
			note("The score for %s includes an estimate, read from prose.", row.Packet)
		}
	}
	return notes
}

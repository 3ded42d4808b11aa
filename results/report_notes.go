package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"killpoint/evaluate"
	"killpoint/internal/display"
	"killpoint/internal/text"
)

func (r *report) notes() []string {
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
				row.label(), row.Unconfirmed, reasonCounts(row.UnconfirmedBy), display.Percent(*row.WorstRate), row.Passed, row.Scored+row.Unconfirmed)
		}
	}
	firstOfDigest := map[string]*reportRow{}
	firstOfName, firstOfPacket := map[string]*reportRow{}, map[[2]string]*reportRow{}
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
		if row.Kind == KindSample {
			note("A sample is one of the packet's own labelled submissions, not a model's answer.")
		}
		if row.Estimated {
			note("The score for %s includes an estimate, read from prose.", row.Packet)
		}
	}
	return notes
}

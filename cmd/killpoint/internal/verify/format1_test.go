package verify

import (
	"runtime"
	"slices"
	"testing"

	"killpoint/packets"
	"killpoint/sandbox"
)

func TestReleasedPacketsStillVerify(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("the native sandbox needs Linux")
	}
	// Those of ack-before-write each need another part of format 1: a kill, a fault, a late restart, the review.
	for folder, names := range map[string][]string{
		"template":         {"starter", "reference"},
		"ack-before-write": {"index-saved-after-line", "read-error-as-empty", "lock-never-recovered", "toothless-own-test"},
	} {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			p, err := packets.Load("../../../../evaluate/testdata/format1/" + folder)
			if err != nil {
				t.Fatal(err)
			}
			p.Samples = slices.DeleteFunc(p.Samples, func(s packets.Sample) bool { return !slices.Contains(names, s.Name) })
			box, err := sandbox.Open(t.Context(), sandbox.Options{Kind: sandbox.Native})
			if err != nil {
				t.Fatal(err)
			}
			defer box.Close()
			report, err := Packet(t.Context(), p, box, Options{})
			if err != nil || len(report.Samples) != len(names) || (folder == "template" && !report.Clean) {
				t.Fatalf("%d samples: %v, %q", len(report.Samples), err, report.Faults())
			}
			for _, sample := range report.Samples {
				if sample.Verdict.Outcome != sample.Label || len(sample.Problems) > 0 {
					t.Errorf("%s is %s: %s %q", sample.Name, sample.Verdict.Outcome, sample.Verdict.Detail, sample.Problems)
				}
			}
		})
	}
}

package verify_test

import (
	"testing"

	"killpoint/sandbox"
)

func TestFormat1PacketsJudgeTheirSamples(t *testing.T) {
	// Each sample of ack-before-write needs another part of format 1: a kill, a fault, a late restart, the review.
	for folder, chosen := range map[string][]string{
		"template":         starterAndReference,
		"ack-before-write": {"index-saved-after-line", "read-error-as-empty", "lock-never-recovered", "toothless-own-test"},
	} {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			p := load(t, "../../../../evaluate/testdata/format1/"+folder)
			switch scope {
			case quick:
				verifyOn(t, p, sandbox.Native, starterAndReference...)
			case full:
				verifyOn(t, p, sandbox.Native, chosen...)
			case both:
				expectSameMarks(t, verifyOn(t, p, sandbox.Native), verifyOn(t, p, sandbox.Docker))
			}
		})
	}
}

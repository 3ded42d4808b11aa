package verify_test

import (
	"flag"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"killpoint/cmd/killpoint/internal/verify"
	"killpoint/internal/testsandbox"
	"killpoint/packets"
)

// How many samples the tests named ...JudgeTheirSamples grade. Grading them all takes minutes.
const (
	// quick grades each packet's starter and reference, on the native sandbox or else on Docker.
	quick = "quick"
	// full is for CI. It grades every sample on the native sandbox, which is faster, and each starter and reference on Docker too.
	full = "full"
	// both is for a release. It grades every sample on both sandboxes.
	both = "both"
)

var scope = quick

func init() {
	flag.Func("samples", "the samples to grade: quick (the default), full or both; the last two need Docker", func(value string) error {
		if scope = value; !slices.Contains([]string{quick, full, both}, scope) {
			return fmt.Errorf("use %s, %s or %s", quick, full, both)
		}
		return nil
	})
}

var starterAndReference = []string{"starter", "reference"}

func load(t *testing.T, source string) *packets.Packet {
	t.Helper()
	p, err := packets.Load(source)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// verifyOn grades the named samples, or else all of them, and expects each to get its label.
func verifyOn(t *testing.T, p *packets.Packet, kind string, only ...string) verify.Report {
	t.Helper()
	if scope != quick {
		testsandbox.Need(t, kind)
	}
	box := testsandbox.Open(t, kind)
	report, err := verify.Packet(t.Context(), p, box, verify.Options{Only: only, Jobs: runtime.NumCPU() + 1})
	if err != nil {
		t.Fatal(err)
	}
	for _, fault := range report.Faults() {
		t.Error(fault)
	}
	want := len(only)
	if want == 0 {
		want = len(p.Samples)
	}
	if !report.Clean || len(report.Samples) != want {
		t.Errorf("on %s, %d of %d samples were graded, and clean is %t", box.Kind(), len(report.Samples), want, report.Clean)
	}
	return report
}

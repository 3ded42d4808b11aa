package verify_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"killpoint/cmd/killpoint/internal/verify"
	"killpoint/evaluate"
	"killpoint/internal/testenv"
	"killpoint/packets"
	"killpoint/sandbox"
)

// withFurtherCases adds the cases under testdata/samples to a packet's own. They pin single checks of its referee.
func withFurtherCases(t *testing.T, p *packets.Packet) *packets.Packet {
	t.Helper()
	cases := filepath.Join("testdata", "samples", p.ID)
	if _, err := os.Stat(cases); errors.Is(err, fs.ErrNotExist) {
		return p
	}
	dir := t.TempDir()
	labels := filepath.Join(dir, "samples", "labels.yaml")
	exportErr := p.Export(dir)
	own, ownErr := os.ReadFile(labels)
	further, furtherErr := os.ReadFile(filepath.Join(cases, "labels.yaml"))
	err := errors.Join(exportErr, ownErr, furtherErr,
		os.Remove(labels), os.CopyFS(filepath.Dir(labels), os.DirFS(cases)), os.WriteFile(labels, append(own, further...), 0o644))
	if err == nil {
		p, err = packets.Load(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// A sample that is graded on both sandboxes must get the very same marks, timelines and kill points on each.
func TestBuiltinPacketsJudgeTheirSamples(t *testing.T) {
	for _, id := range packets.Builtin() {
		t.Run(id, func(t *testing.T) {
			p := load(t, id)
			switch scope {
			case quick:
				if p.Runtime.Toolchain != "" && !testenv.InCI() {
					t.Skip("its toolchain needs a package registry; set KILLPOINT_CI=1 to run it")
				}
				verifyOn(t, p, sandbox.Native, starterAndReference...)
			case full:
				whole := withFurtherCases(t, p)
				expectSameMarks(t, verifyOn(t, whole, sandbox.Native), verifyOn(t, whole, sandbox.Docker, starterAndReference...))
			case both:
				whole := withFurtherCases(t, p)
				expectSameMarks(t, verifyOn(t, whole, sandbox.Native), verifyOn(t, whole, sandbox.Docker))
			}
		})
	}
}

func expectSameMarks(t *testing.T, want, got verify.Report) {
	marks := func(v evaluate.Verdict) []any {
		if v.Exploration == nil {
			return []any{v.Outcome, v.Criteria, v.Findings}
		}
		return []any{v.Outcome, v.Criteria, v.Findings, v.Exploration.Points, v.Exploration.Replays}
	}
	for _, sample := range got.Samples {
		i := slices.IndexFunc(want.Samples, func(other verify.Sample) bool { return other.Name == sample.Name })
		if i < 0 {
			continue
		}
		if a, b := marks(want.Samples[i].Verdict), marks(sample.Verdict); !reflect.DeepEqual(a, b) {
			t.Errorf("%s is judged differently:\n%+v\n%+v", sample.Name, a, b)
		}
	}
}

package verify

import (
	"runtime"
	"testing"

	"killpoint/internal/testenv"
	"killpoint/packets"
	"killpoint/sandbox"
)

func TestPythonExampleIsClean(t *testing.T) {
	testenv.NeedProgram(t, "python3")
	if runtime.GOOS != "linux" {
		t.Skip("the host's Python stands in for the image only on Linux")
	}
	p, err := packets.Load("../../../../examples/python-payouts")
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range []string{sandbox.Native, sandbox.Docker} {
		t.Run(kind, func(t *testing.T) {
			if kind == sandbox.Docker {
				testenv.NeedDocker(t)
			}
			box, err := sandbox.Open(t.Context(), sandbox.Options{Kind: kind})
			if err != nil {
				t.Fatal(err)
			}
			defer box.Close()
			report, err := Packet(t.Context(), p, box, Options{})
			if err != nil {
				t.Fatal(err)
			}
			if !report.Clean || len(report.Samples) != len(p.Samples) {
				t.Errorf("%d samples: %q", len(report.Samples), report.Faults())
			}
		})
	}
}

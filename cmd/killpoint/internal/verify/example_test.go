package verify_test

import (
	"runtime"
	"testing"

	"killpoint/internal/testenv"
	"killpoint/sandbox"
)

func TestExamplePacketsJudgeTheirSamples(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("its image is made of a Linux host's Python")
	}
	testenv.NeedProgram(t, "python3")
	p := load(t, "../../../../examples/python-payouts")
	if scope == quick {
		verifyOn(t, p, sandbox.Native, starterAndReference...)
		return
	}
	verifyOn(t, p, sandbox.Native)
	verifyOn(t, p, sandbox.Docker)
}

func TestNewPythonPacketsJudgeTheirSamples(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("its image is made of a Linux host's Python")
	}
	testenv.NeedPython(t)
	p := load(t, "../../../../packets/template-python")
	if verifyOn(t, p, sandbox.Native); scope != quick {
		verifyOn(t, p, sandbox.Docker, starterAndReference...)
	}
}

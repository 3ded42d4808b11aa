package verify_test

import (
	"testing"

	"killpoint/internal/testenv"
	"killpoint/sandbox"
)

func TestExamplePacketsJudgeTheirSamples(t *testing.T) {
	testenv.NeedProgram(t, "python3")
	p := load(t, "../../../../examples/python-payouts")
	if scope == quick {
		verifyOn(t, p, sandbox.Native, starterAndReference...)
		return
	}
	verifyOn(t, p, sandbox.Native)
	verifyOn(t, p, sandbox.Docker)
}

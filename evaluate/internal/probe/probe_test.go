package probe

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"io"
	"strings"
	"testing"
)

const testKey = "key"

type silentStream struct{ io.Reader }

func (silentStream) Write(p []byte) (int, error) { return len(p), nil }
func (silentStream) Close() error                { return nil }

func probeHearing(output string) *Probe {
	stream := silentStream{strings.NewReader(output)}
	return &Probe{stream: stream, lines: bufio.NewReader(stream), key: testKey}
}

func signed(number int, body string) string {
	return probeHearing("").sign("probe", number, []byte(body)) + " " + body + "\n"
}

func TestOnlySignedLinesInOrderAreBelieved(t *testing.T) {
	const end = `{"type":"end","how":"finished"}`
	p := probeHearing(signed(0, `{"type":"heartbeat","received":1}`) + signed(1, end) + signed(1, end))
	if report, err := p.Audit(); err != nil || report.How != "finished" {
		t.Fatalf("got %+v, %v", report, err)
	}
	var halt *Halt
	if _, err := p.Audit(); !errors.As(err, &halt) {
		t.Errorf("a replayed line gave %v", err)
	}
	var lost *Lost
	if _, err := probeHearing(signed(0, end)[:70]).Audit(); !errors.As(err, &lost) {
		t.Errorf("a cut line gave %v", err)
	}
}

func FuzzForgedOutput(f *testing.F) {
	f.Add(`{"type":"end","how":"finished"}` + "\n")
	f.Add(strings.Repeat("0", sha256.Size*2) + " {}\n")
	f.Add("\n")
	f.Fuzz(func(t *testing.T, output string) {
		if report, err := probeHearing(output).Audit(); err == nil {
			t.Errorf("%q was believed: %+v", output, report)
		}
	})
}

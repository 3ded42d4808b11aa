package results

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

const nights = 10_000

// drawNight draws a run with one packet for each true pass rate.
func drawNight(random *rand.Rand, repeats int, rates []float64) *report {
	r := &report{Runs: []Run{{}}}
	for i, rate := range rates {
		row := &reportRow{Packet: fmt.Sprint(i), Planned: repeats, Scored: repeats}
		for range repeats {
			if random.Float64() < rate {
				row.Passed++
			}
		}
		row.Failed = repeats - row.Passed
		r.Rows = append(r.Rows, row)
	}
	return r
}

// alarmRate draws a fresh baseline for each night, since a baseline is a sample too.
func alarmRate(repeats int, alpha float64, before, now []float64) float64 {
	random := rand.New(rand.NewPCG(1, uint64(repeats)))
	alarms := 0
	for range nights {
		if decide(drawNight(random, repeats, before), drawNight(random, repeats, now), GateOptions{Run: "named", Alpha: alpha}).Status == GateWorse {
			alarms++
		}
	}
	return float64(alarms) / nights
}

func TestFalseAlarmsStayUnderAlpha(t *testing.T) {
	for _, c := range []struct {
		repeats int
		alpha   float64
		rates   []float64
	}{
		{20, 0.05, []float64{0.2}}, {20, 0.05, []float64{0.5}}, {20, 0.05, []float64{0.8}}, {20, 0.05, []float64{0.95}},
		{50, 0.05, []float64{0.5}}, {50, 0.05, []float64{0.8}}, {20, 0.01, []float64{0.5}},
		{20, 0.05, []float64{0.3, 0.5, 0.5, 0.7, 0.9}},
	} {
		got := alarmRate(c.repeats, c.alpha, c.rates, c.rates)
		t.Logf("%+v: %.2f%% false alarms", c, got*100)
		if got > c.alpha {
			t.Errorf("that is over alpha")
		}
	}
}

// The wanted figures are SciPy's exact ones, from the statistics' reference table.
func TestRealDropsAreFound(t *testing.T) {
	for _, c := range []struct {
		repeats           int
		before, now, want float64
	}{{20, 0.9, 0.5, 0.8375}, {50, 0.9, 0.7, 0.7479}} {
		got := alarmRate(c.repeats, 0.05, []float64{c.before}, []float64{c.now})
		t.Logf("%+v: found %.1f%%", c, got*100)
		if math.Abs(got-c.want) > 0.015 {
			t.Errorf("that is not the exact power")
		}
	}
}

package explore

import (
	"flag"
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

func TestShorteningAccountsForEveryStepAndKeepsTheKills(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		steps := make([]Step, rapid.IntRange(0, 300).Draw(t, "steps"))
		kills := 0
		for i := range steps {
			steps[i] = Step{Action: "step", Killed: kills < 2 && rapid.IntRange(0, 99).Draw(t, "kill") == 50, Broke: rapid.Bool().Draw(t, "broke")}
			if steps[i].Killed {
				kills++
			}
		}

		short, told := shorten(steps), 0
		for _, step := range short {
			count := 1
			if step.Action == "…" {
				_, _ = fmt.Sscan(step.Detail, &count)
			}
			if told += count; step.Killed {
				kills--
			}
		}
		if told != len(steps) || kills != 0 || len(short) > 60 {
			t.Fatalf("%d lines tell of %d of %d steps, and %d kills are missing", len(short), told, len(steps), kills)
		}
	})
}

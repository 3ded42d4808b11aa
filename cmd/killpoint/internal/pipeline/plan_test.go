package pipeline

import (
	"testing"

	"killpoint/results"
)

func TestShare(t *testing.T) {
	for shard, want := range map[results.Shard]int{{}: 5, {Index: 1, Count: 2}: 3, {Index: 2, Count: 2}: 2, {Index: 6, Count: 6}: 0} {
		plan := Plan{Plan: results.Plan{Shard: shard, Attempts: make([]results.Planned, 5)}}
		if got := plan.Share(); got != want {
			t.Errorf("shard %s makes %d of 5 attempts, want %d", shard, got, want)
		}
	}
}

package config

import (
	"cmp"

	"killpoint/prompts"
)

// Prices are for a million tokens. Nil is unknown, which is not free.
type Prices struct {
	Input *float64 `json:"input,omitempty"`
	// CachedInput is Input by default.
	CachedInput *float64 `json:"cached_input,omitempty"`
	Output      *float64 `json:"output,omitempty"`
}

// Known reports whether there are prices to work out a cost from.
func (p Prices) Known() bool { return p.Input != nil && p.Output != nil }

// Cost is what an answer cost, or nil if the prices or the tokens are unknown.
func (p Prices) Cost(usage prompts.Usage) *float64 {
	if !p.Known() {
		return nil
	}
	if *p.Input == 0 && *p.Output == 0 && *cmp.Or(p.CachedInput, p.Input) == 0 {
		return new(0.0) // free, however many tokens it took
	}
	if usage.Input == nil || usage.Output == nil {
		return nil
	}
	var cached int64
	if usage.Cached != nil {
		cached = min(*usage.Cached, *usage.Input)
	}
	cost := float64(*usage.Input-cached) * *p.Input
	cost += float64(cached) * *cmp.Or(p.CachedInput, p.Input)
	cost += float64(*usage.Output) * *p.Output
	return new(cost / 1e6)
}

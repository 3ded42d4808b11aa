package api

import "cmp"

// Usage counts tokens. Nil is unknown.
type Usage struct {
	Input, Output, Cached, Reasoning *int64
}

// wireUsage has the names of both APIs. Its counts take any type, so that one that is no number reads as unknown.
type wireUsage struct {
	Prompt            any          `json:"prompt_tokens"`
	Completion        any          `json:"completion_tokens"`
	Input             any          `json:"input_tokens"`
	Output            any          `json:"output_tokens"`
	Total             any          `json:"total_tokens"`
	PromptDetails     usageDetails `json:"prompt_tokens_details"`
	CompletionDetails usageDetails `json:"completion_tokens_details"`
	InputDetails      usageDetails `json:"input_tokens_details"`
	OutputDetails     usageDetails `json:"output_tokens_details"`
}

type usageDetails struct {
	Cached    any `json:"cached_tokens"`
	Reasoning any `json:"reasoning_tokens"`
}

func (r *reading) count(wire *wireUsage) {
	if wire == nil {
		return
	}
	usage := Usage{
		Input:     cmp.Or(tokens(wire.Prompt), tokens(wire.Input)),
		Output:    cmp.Or(tokens(wire.Completion), tokens(wire.Output)),
		Cached:    cmp.Or(tokens(wire.PromptDetails.Cached), tokens(wire.InputDetails.Cached)),
		Reasoning: cmp.Or(tokens(wire.CompletionDetails.Reasoning), tokens(wire.OutputDetails.Reasoning)),
	}
	// No prompt has 0 tokens: a server that says so keeps no count.
	if usage.Input != nil && *usage.Input == 0 {
		usage.Input = nil
	}
	if usage.Input == nil && (usage.Output == nil || *usage.Output == 0) {
		return
	}
	// Some providers bill reasoning as output, but count it only in the total.
	if total := tokens(wire.Total); total != nil && usage.Input != nil && usage.Output != nil {
		usage.Output = new(max(*usage.Output, *total-*usage.Input))
	}
	r.usage = usage
}

func tokens(value any) *int64 {
	count, ok := value.(float64)
	if !ok || count < 0 || count > 1e12 {
		return nil
	}
	return new(int64(count))
}

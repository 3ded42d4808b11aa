package api

import "cmp"

// Usage counts tokens. Nil is unknown. Input includes Cached and CacheWrite.
type Usage struct {
	Input, Output, Cached, Reasoning, CacheWrite *int64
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
	// Anthropic's names, which gateways pass on, and DeepSeek's.
	CacheRead     any `json:"cache_read_input_tokens"`
	CacheCreation any `json:"cache_creation_input_tokens"`
	CacheHit      any `json:"prompt_cache_hit_tokens"`
}

type usageDetails struct {
	Cached    any `json:"cached_tokens"`
	Reasoning any `json:"reasoning_tokens"`
	// Cache writes as OpenAI and OpenRouter name them, as LiteLLM does, and as Alibaba does.
	Write         any `json:"cache_write_tokens"`
	Creation      any `json:"cache_creation_tokens"`
	CreationInput any `json:"cache_creation_input_tokens"`
}

func (r *reading) count(wire *wireUsage) {
	if wire == nil {
		return
	}
	details := wire.PromptDetails
	usage := Usage{
		Input:      cmp.Or(tokens(wire.Prompt), tokens(wire.Input)),
		Output:     cmp.Or(tokens(wire.Completion), tokens(wire.Output)),
		Cached:     tokens(details.Cached, wire.InputDetails.Cached, wire.CacheRead, wire.CacheHit),
		CacheWrite: tokens(details.Write, details.Creation, details.CreationInput, wire.InputDetails.Write, wire.CacheCreation),
		Reasoning:  cmp.Or(tokens(wire.CompletionDetails.Reasoning), tokens(wire.OutputDetails.Reasoning)),
	}
	if usage.Input != nil {
		*usage.Input += wire.leftOutOfInput(usage)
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

// leftOutOfInput counts the cached tokens that the server's count of the input lacks. Anthropic's input_tokens
// lacks reads and writes, and OpenAI's counts lack neither. What a gateway has done shows only in the sums.
func (w *wireUsage) leftOutOfInput(usage Usage) int64 {
	orZero := func(count *int64) int64 { return *cmp.Or(count, new(int64)) }
	input, reads, writes := *usage.Input, orZero(usage.Cached), orZero(usage.CacheWrite)
	onlyInTotal := orZero(tokens(w.Total)) - input - orZero(usage.Output)
	isAnthropic := w.Prompt == nil && w.InputDetails.Cached == nil && tokens(w.CacheRead, w.CacheCreation) != nil
	switch {
	case isAnthropic, reads > input, onlyInTotal == reads+writes:
		return reads + writes
	case reads+writes > input, onlyInTotal == writes:
		return writes
	}
	return 0
}

// tokens reads one count from the fields that may hold it. A gateway may leave a 0 in those that it does not fill.
func tokens(values ...any) (most *int64) {
	for _, value := range values {
		if count, ok := value.(float64); ok && count >= 0 && count <= 1e12 && (most == nil || int64(count) > *most) {
			most = new(int64(count))
		}
	}
	return most
}

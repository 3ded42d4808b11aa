package prompts

import "time"

// EndpointConfig says where a model is and how to ask it. Only BaseURL and Model are required.
// It holds secrets: record Endpoint.BaseURL and Endpoint.Parameters instead.
type EndpointConfig struct {
	// BaseURL is the API's root, such as http://localhost:8080/v1. There is no default.
	BaseURL string
	Model   string
	Key     string
	// KeyVariable names the variable that Key came from, for the remedy when it is rejected.
	KeyVariable string
	Parameters  Parameters
	// Timeout bounds one request; 10 minutes by default.
	Timeout time.Duration
	// StallTimeout bounds a silence in the middle of a reply, or from a server that shows no other
	// sign of life; 1 minute by default.
	StallTimeout time.Duration
	// Budget is shared by the endpoints of a run. Nil gives this one a default budget of its own.
	Budget *Budget
	// OnRetry, if set, hears of each passing fault and the wait before the next request.
	OnRetry func(fault string, wait time.Duration)
}

// Parameters shape a request. What is left unset is not sent.
type Parameters struct {
	// API is "chat", the default, or "responses".
	API         string   `json:"api,omitempty"`
	Stream      bool     `json:"stream,omitempty"`
	Temperature *float64 `json:"temperature,omitempty"`
	MaxTokens   int      `json:"max_tokens,omitempty"`
	// MaxTokensField is the name that MaxTokens is sent under. By default it suits the API and the host.
	MaxTokensField  string `json:"max_tokens_field,omitempty"`
	Seed            *int64 `json:"seed,omitempty"`
	ReasoningEffort string `json:"reasoning_effort,omitempty"`
	// Headers are sent with every request, and their values are treated as secrets.
	Headers map[string]string `json:"headers,omitempty"`
	// Body holds further fields of the request. A nil value removes a field.
	Body map[string]any `json:"body,omitempty"`
}

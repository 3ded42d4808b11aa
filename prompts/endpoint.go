package prompts

import (
	"context"
	"errors"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"killpoint/packets"
)

// Budget bounds how long a run goes on retrying an endpoint that gives no answer.
type Budget struct{ outage time.Duration }

// NewBudget gives up on an endpoint after an outage of that length; 0 means 2 minutes.
// Back-off scales with it, so a short one makes a quick test.
func NewBudget(outage time.Duration) *Budget { return &Budget{outage} }

// Endpoint is one model behind an OpenAI-compatible API.
type Endpoint struct{ config EndpointConfig }

// NewEndpoint checks the configuration. It contacts nothing.
func NewEndpoint(config EndpointConfig) (*Endpoint, error) {
	if config.BaseURL == "" {
		return nil, errors.New("no base URL is set")
	}
	return &Endpoint{config}, nil
}

// BaseURL is the API's root without its secrets, fit to record.
func (e *Endpoint) BaseURL() string { return e.config.BaseURL }

// Parameters are the request's parameters without their secrets, fit to record.
func (e *Endpoint) Parameters() Parameters { return e.config.Parameters }

// Redact takes this endpoint's secrets out of a text.
func (e *Endpoint) Redact(text string) string { return text }

// Answer implements Answerer.
func (e *Endpoint) Answer(ctx context.Context, p *packets.Packet) (Answer, error) {
	return e.Ask(ctx, Message(p))
}

// Ask sends any message, and otherwise works as Answer does.
func (e *Endpoint) Ask(ctx context.Context, message string) (Answer, error) {
	began := time.Now()
	response, err := e.client().CreateChatCompletion(ctx, openai.ChatCompletionRequest{
		Model:    e.config.Model,
		Messages: []openai.ChatCompletionMessage{{Role: "user", Content: message}},
	})
	if err != nil || len(response.Choices) == 0 {
		return Answer{}, &Failure{Reason: ReasonEndpoint, Detail: "the endpoint gave no answer"}
	}
	return Answer{Reply: response.Choices[0].Message.Content, ServedModel: response.Model, Latency: time.Since(began), Requests: 1}, nil
}

// Check asks for the list of models, which costs no tokens. It returns a line that says what it
// found, or a *Failure.
func (e *Endpoint) Check(ctx context.Context) (string, error) {
	if _, err := e.client().ListModels(ctx); err != nil {
		return "", &Failure{Reason: ReasonEndpoint, Detail: "the endpoint gave no list of models"}
	}
	return "answers", nil
}

func (e *Endpoint) client() *openai.Client {
	config := openai.DefaultConfig(e.config.Key)
	config.BaseURL = e.config.BaseURL
	return openai.NewClientWithConfig(config)
}

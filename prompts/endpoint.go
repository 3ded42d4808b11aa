package prompts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"killpoint/internal/secret"
	"killpoint/packets"
	"killpoint/prompts/internal/api"
)

// Endpoint is one model behind an OpenAI-compatible API, for the length of one run.
type Endpoint struct {
	config   EndpointConfig
	address  api.Address
	client   *api.Client
	redactor *secret.Redactor
	health   *health
	// replied is set by the first answer, which shows that the address is right.
	replied atomic.Bool

	// stopped ends, with a *Failure as its cause, once the model is not to be asked again.
	stopped context.Context
	stop    context.CancelCauseFunc
	// abandoned also ends the open requests, which otherwise may still bring a paid reply.
	abandoned context.Context
	abandon   context.CancelFunc
}

// NewEndpoint checks the configuration. It contacts nothing.
func NewEndpoint(config EndpointConfig) (*Endpoint, error) {
	address, err := api.ParseAddress(config.BaseURL)
	if err != nil {
		return nil, err
	}
	config, err = config.checked()
	if err != nil {
		return nil, err
	}
	e := &Endpoint{
		config:   config,
		address:  address,
		redactor: secret.New(slices.Concat([]string{config.Key}, config.Secrets, address.Secrets(), config.Parameters.secrets())...),
		health:   config.Budget.healthOf(address.Root()),
	}
	e.client = api.NewClient(api.Config{
		Address:      address,
		Key:          config.Key,
		Headers:      config.Parameters.Headers,
		Responses:    config.Parameters.API == responsesAPI,
		Stream:       config.Parameters.Stream,
		Fields:       config.Parameters.fields(config.Model, address),
		StallTimeout: config.StallTimeout,
		OnSilence:    sync.OnceFunc(e.noteSilence),
	})
	e.stopped, e.stop = context.WithCancelCause(context.Background())
	e.abandoned, e.abandon = context.WithCancel(context.Background())
	return e, nil
}

// BaseURL is the API's root without its secrets, fit to record.
func (e *Endpoint) BaseURL() string { return e.redactor.Work(e.address.String(), "") }

// Parameters are the request's parameters without their secrets, fit to record.
func (e *Endpoint) Parameters() Parameters { return e.config.Parameters.redacted(e.redactor) }

// Answer implements Answerer.
func (e *Endpoint) Answer(ctx context.Context, p *packets.Packet) (Answer, error) {
	if e.config.IsWhole == nil {
		return e.Ask(ctx, Message(p))
	}
	return e.ask(ctx, question{Message(p), func(reply string) bool { return e.config.IsWhole(p, reply) }})
}

// Ask sends any message, and otherwise works as Answer does.
func (e *Endpoint) Ask(ctx context.Context, message string) (Answer, error) {
	return e.ask(ctx, question{message: message})
}

// question is a message, and perhaps a test of whether a reply to it is whole.
type question struct {
	message string
	isWhole func(reply string) bool
}

func (e *Endpoint) ask(ctx context.Context, q question) (Answer, error) {
	if q.message == "" {
		return Answer{}, &Failure{Reason: ReasonEndpoint, Detail: "the message is empty"}
	}
	retries := e.config.Budget.newRetries()
	reply, failure := e.retry(ctx, q, retries)
	answer := e.answerFrom(reply, q.message, failure == nil)
	answer.Requests = retries.requests
	// Counts are pointers, so only the kept reply's own usage equals it.
	answer.Discarded = slices.DeleteFunc(retries.usages, func(u Usage) bool { return u == answer.Usage || u == Usage{} })
	if failure != nil {
		return answer, failure
	}
	return answer, nil
}

// retry sends the message until it is answered or no retry is left. With a failure it returns the
// longest partial reply.
func (e *Endpoint) retry(ctx context.Context, q question, retries *retries) (api.Reply, *Failure) {
	var partial api.Reply
	if e.health.serverIsSilent() {
		e.stop(e.outageFailure(&api.Fault{Kind: api.Silent, Message: "the server gave no sign of life"}))
	}
	for {
		if failure := e.halted(ctx); failure != nil {
			return partial, failure
		}
		requested := time.Now()
		retries.requests++
		reply, fault := e.request(ctx, q, requested)
		retries.usages = append(retries.usages, Usage(reply.Usage))
		if fault == nil {
			e.replied.Store(true)
			e.health.answered()
			return reply, nil
		}
		if fault.Kind == api.BadAddress && e.replied.Load() {
			fault.Kind = api.Transient // a proxy answers 404 while the server behind it restarts
		}
		if !fault.Kind.Retryable() {
			e.health.answered()
			failure := e.failure(fault)
			if failure.Stop != "" {
				e.stop(failure)
			}
			if reply.Text == "" && reply.FinishReason == "" {
				reply = partial
			}
			return reply, failure
		}

		if len(reply.Text) >= len(partial.Text) {
			partial = reply
		}
		if failure := e.halted(ctx); failure != nil {
			return partial, failure
		}
		if failure := e.backOff(ctx, retries, reply, fault, requested); failure != nil {
			return partial, failure
		}
	}
}

func (e *Endpoint) request(ctx context.Context, q question, requested time.Time) (api.Reply, *api.Fault) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(e.abandoned, func() { cancel(nil) })()
	timeout := e.config.Timeout
	deadline := time.AfterFunc(timeout, func() {
		cancel(&api.Fault{Kind: api.TimedOut, Message: fmt.Sprintf("no complete reply within the request timeout of %s", timeout)})
	})
	defer deadline.Stop()
	defer e.health.open(requested, func() { deadline.Reset(timeout) })()
	return e.client.Ask(ctx, q.message, q.isWhole)
}

func (e *Endpoint) noteSilence() {
	if e.config.OnSilence != nil {
		e.config.OnSilence(fmt.Sprintf("no reply has begun after %s, but the server is up; a request may take %s (--timeout)",
			e.config.StallTimeout, e.config.Timeout))
	}
}

// backOff waits after a transient fault, or returns the failure that ends the attempt.
func (e *Endpoint) backOff(ctx context.Context, retries *retries, reply api.Reply, fault *api.Fault, requested time.Time) *Failure {
	left, giveUp := e.health.faulted(fault.Kind, requested, retries.requests)
	if giveUp {
		failure := e.outageFailure(fault)
		e.stop(failure)
		if fault.Kind == api.Silent || fault.Kind == api.TimedOut {
			e.abandon()
		}
		return failure
	}
	if retries.exhausted(reply, fault) {
		failure := e.failure(fault)
		failure.Detail = fmt.Sprintf("no answer in %d requests; the last: %s", retries.requests, failure.Detail)
		return failure
	}

	wait := retries.wait(fault.RetryAfter, left)
	if e.config.OnRetry != nil {
		e.config.OnRetry(e.quote(fault.Message), wait)
	}
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	case <-e.stopped.Done():
	}
	return nil
}

// halted says why no request may be sent now, if that is so.
func (e *Endpoint) halted(ctx context.Context) *Failure {
	if ctx.Err() != nil {
		return interrupted()
	}
	if failure, ok := errors.AsType[*Failure](context.Cause(e.stopped)); ok {
		return new(*failure)
	}
	return nil
}

func (e *Endpoint) answerFrom(reply api.Reply, message string, complete bool) Answer {
	if !complete {
		reply.Text, _ = e.redactor.Cut(e.redactor.Work(reply.Text, message), "")
	}
	answer := Answer{
		Reply:        e.redactor.Work(reply.Text, message),
		Reasoning:    e.redactor.Work(reply.Reasoning, message),
		ServedModel:  e.redactor.Work(reply.Model, e.config.Model),
		FinishReason: e.redactor.Work(reply.FinishReason, ""),
		Usage:        Usage(reply.Usage),
		Latency:      reply.Latency,
	}
	if complete && answer.Reply != reply.Text {
		answer.Warnings = append(answer.Warnings, "a secret was taken out of the reply before it was graded")
	}
	if complete && reply.Refusal != "" {
		answer.Warnings = append(answer.Warnings, "the endpoint reported a refusal beside the reply: "+e.quote(reply.Refusal))
	}
	if reply.Doubt != "" {
		answer.Warnings = append(answer.Warnings, reply.Doubt+"; its patch looks whole, but more may have been lost")
	}
	if reply.Oversize {
		answer.Warnings = append(answer.Warnings, "only the first 16 MiB of the reply were read")
	}
	// Ollama trims a prompt that does not fit and still answers 200. Code and prose take 3 to 5 bytes a token.
	const mostBytesPerToken, shortMessage = 7, 2000
	if input := reply.Usage.Input; input != nil && len(message) > shortMessage && *input*mostBytesPerToken < int64(len(message)) {
		answer.Warnings = append(answer.Warnings, fmt.Sprintf(
			"the server counted only %d tokens in a prompt of %d bytes, so it may have trimmed it; check its context size (Ollama: OLLAMA_CONTEXT_LENGTH)",
			*input, len(message)))
	}
	return answer
}

// Check asks for the list of models, which costs no tokens. It returns a line that says what it
// found, or a *Failure. A model that is not listed is no failure: many servers take any name.
func (e *Endpoint) Check(ctx context.Context) (string, error) {
	patience := min(e.config.StallTimeout, 10*time.Second)
	limited, cancel := context.WithTimeoutCause(ctx, patience, &api.Fault{Message: fmt.Sprintf("no response within %s", patience)})
	defer cancel()
	names, fault := e.client.Models(limited)
	switch {
	case ctx.Err() != nil:
		return "", interrupted()
	case fault != nil && (fault.Status == 404 || fault.Status == 405):
		return fmt.Sprintf("answers, but lists no models (HTTP %d); check that the base URL is the API's root, which often ends in /v1", fault.Status), nil
	case fault != nil:
		failure := e.failure(fault)
		failure.Remedy = cmp.Or(failure.Remedy, "check that a server is running at "+e.BaseURL())
		return "", failure
	case slices.Contains(names, e.config.Model) || slices.Contains(names, "models/"+e.config.Model):
		return "answers, and lists " + e.config.Model, nil
	case len(names) == 0:
		return "answers, but lists no models", nil
	}
	listed := e.redactor.Work(strings.Join(names[:min(len(names), 5)], ", "), "")
	if len(names) > 5 {
		listed += fmt.Sprintf(" and %d more", len(names)-5)
	}
	return fmt.Sprintf("answers, but does not list %s; it has %s", e.config.Model, oneLine(listed)), nil
}

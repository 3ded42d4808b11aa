// Package api makes one request to an OpenAI-compatible server and says what came of it.
// Whether to ask again, and what to keep secret, is for its caller to decide.
//
// go-openai builds each request and sends it through an exchange, which adds the fields that the
// library would drop or refuse, and keeps the response. The response is decoded here, because the
// library's decoders lose errors inside a 200, reasoning, and the difference between a stream that
// ended and one that broke off.
package api

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	openai "github.com/sashabaranov/go-openai"
)

// maxBytes bounds a response body, one event of a stream, and a stream's text. It is well over the
// limit on an answer, because that limit does not count the reasoning in a reply.
const maxBytes = 16 << 20

// Config is all that requests to one model share.
type Config struct {
	Address Address
	Key     string
	Headers map[string]string
	// Responses chooses the Responses API over chat completions.
	Responses bool
	Stream    bool
	// Fields are merged into each request's body. A nil value removes a field.
	Fields       map[string]any
	StallTimeout time.Duration
	// OnSilence is called when a live server has not begun a reply within the stall timeout.
	OnSilence func()
}

// Client is safe for concurrent use.
type Client struct {
	config Config
	http   *http.Client
	// responses counts the responses that have begun to arrive: each shows that the server is up.
	responses atomic.Int64
}

// NewClient contacts nothing.
func NewClient(config Config) *Client {
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 64,
		IdleConnTimeout:     30 * time.Second,
		// Without pings, retries would go on sharing one dead HTTP/2 connection.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	}
	// Following a redirect would carry the key elsewhere, and turn the POST into a GET.
	refuse := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{config: config, http: &http.Client{Transport: transport, CheckRedirect: refuse}}
}

// Reply is what arrived, complete or not.
type Reply struct {
	Text         string
	Reasoning    string
	Refusal      string
	Model        string
	FinishReason string
	Usage        Usage
	Latency      time.Duration
	// Oversize marks a Text that was cut at maxBytes.
	Oversize bool
}

// Ask sends one request. The fault is nil when the model completed its answer. If ctx ends with a
// *Fault as its cause, that is the fault.
func (c *Client) Ask(ctx context.Context, message string) (Reply, *Fault) {
	began := time.Now()
	ctx, watch := c.watch(ctx)
	defer watch.stop()

	response, err := c.send(ctx, message)
	if err != nil {
		return Reply{}, transportFault(ctx, err)
	}
	defer response.Body.Close()
	watch.heard()
	if response.StatusCode >= http.StatusMultipleChoices {
		return Reply{}, statusFault(response)
	}

	reading := &reading{responses: c.config.Responses, watch: watch}
	fault := reading.read(ctx, io.TeeReader(response.Body, watch))
	if fault != nil {
		fault.RetryAfter = max(fault.RetryAfter, retryAfter(response.Header))
	}
	reply := reading.result()
	reply.Latency = watch.lastHeard().Sub(began)
	if fault == nil && c.usedWholeCap(reply.Usage) {
		fault = &Fault{Kind: TokenLimit, Message: "the reply stopped exactly at the token cap"}
	}
	return reply, fault
}

// usedWholeCap is for llama.cpp, whose Responses API calls a reply completed even when the token cap ended it.
func (c *Client) usedWholeCap(usage Usage) bool {
	limit, capped := c.config.Fields["max_output_tokens"].(int)
	return capped && usage.Output != nil && *usage.Output == int64(limit)
}

// send does not tell the library the model's name, or it would apply OpenAI's rules for that name on
// any server. The exchange adds the name, with every other parameter.
func (c *Client) send(ctx context.Context, message string) (*http.Response, error) {
	exchange := &exchange{client: c}
	library := exchange.library()
	chat := openai.ChatCompletionRequest{
		Messages: []openai.ChatCompletionMessage{{Role: openai.ChatMessageRoleUser, Content: message}},
	}
	// OpenAI keeps responses unless it is told not to.
	responses := openai.CreateResponseRequest{Input: message, Store: new(false)}

	var err error
	switch {
	case c.config.Responses && c.config.Stream:
		_, err = library.CreateResponseStream(ctx, responses)
	case c.config.Responses:
		_, err = library.CreateResponse(ctx, responses)
	case c.config.Stream:
		chat.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
		_, err = library.CreateChatCompletionStream(ctx, chat)
	default:
		_, err = library.CreateChatCompletion(ctx, chat)
	}
	return exchange.response, err
}

// Models asks for the names of the server's models, which costs no tokens.
func (c *Client) Models(ctx context.Context) ([]string, *Fault) {
	exchange := &exchange{client: c}
	if _, err := exchange.library().ListModels(ctx); err != nil {
		return nil, transportFault(ctx, err)
	}
	response := exchange.response
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, statusFault(response)
	}
	var list struct{ Data []struct{ ID string } }
	if err := json.NewDecoder(io.LimitReader(response.Body, maxBytes)).Decode(&list); err != nil {
		return nil, &Fault{Kind: Transient, Status: response.StatusCode, Message: "the list of models is unreadable"}
	}
	var names []string
	for _, model := range list.Data {
		names = append(names, model.ID)
	}
	return names, nil
}

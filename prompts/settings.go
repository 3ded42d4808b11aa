package prompts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"killpoint/internal/secret"
	"killpoint/packets"
	"killpoint/prompts/internal/api"
)

const responsesAPI = "responses"

// EndpointConfig says where a model is and how to ask it. Only BaseURL and Model are required.
// It holds secrets: record Endpoint.BaseURL and Endpoint.Parameters instead.
type EndpointConfig struct {
	// BaseURL is the API's root, such as http://localhost:8080/v1. There is no default.
	BaseURL string
	Model   string
	Key     string
	// KeyVariable names the variable that Key came from, for the remedy when it is rejected.
	KeyVariable string
	// Secrets are further values to redact, such as a token in the base URL's path.
	Secrets    []string
	Parameters Parameters
	// Timeout bounds one request; 10 minutes by default. Time spent queued behind other requests of the
	// same Budget does not count.
	Timeout time.Duration
	// StallTimeout bounds a silence in the middle of a reply; 1 minute by default. Before the reply
	// begins, a server that answers nothing at all for twice as long has stalled too.
	StallTimeout time.Duration
	// Budget is shared by the endpoints of a run. Nil gives this one a default budget of its own.
	Budget *Budget
	// IsWhole, if set, reports whether a reply holds a whole patch. One that comes with no finish reason,
	// or stops at the token cap, is then an answer only if it does.
	IsWhole func(p *packets.Packet, reply string) bool
	// OnRetry, if set, is called with each transient fault and the wait before the next request.
	OnRetry func(fault string, wait time.Duration)
	// OnSilence, if set, is called once, with a note for the user, when a server is up but slow to begin a reply.
	OnSilence func(note string)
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

// checked returns the configuration with its defaults filled in.
func (c EndpointConfig) checked() (EndpointConfig, error) {
	c.Key = strings.TrimSpace(c.Key)
	switch {
	case c.Model == "":
		return c, errors.New("no model is named")
	case strings.ContainsFunc(c.Key, unicode.IsControl):
		return c, fmt.Errorf("the key in %s holds a line break or a control character", cmp.Or(c.KeyVariable, "its variable"))
	case c.Timeout < 0 || c.StallTimeout < 0:
		return c, errors.New("a timeout cannot be negative")
	}
	c.Timeout = cmp.Or(c.Timeout, 10*time.Minute)
	c.StallTimeout = cmp.Or(c.StallTimeout, time.Minute)
	if c.Budget == nil {
		c.Budget = NewBudget(0)
	}
	var err error
	c.Parameters, err = c.Parameters.checked()
	return c, err
}

var headerName = regexp.MustCompile(`^[\w.-]+$`)

// checked returns a normalised copy, so that equal parameters are recorded alike.
func (p Parameters) checked() (Parameters, error) {
	if p.API == "chat" {
		p.API = ""
	}
	tokenFields := []string{"", "max_tokens", "max_completion_tokens", "max_output_tokens"}
	switch {
	case p.API != "" && p.API != responsesAPI:
		return p, fmt.Errorf(`the api is %q; it can be "chat" or "responses"`, p.API)
	case p.MaxTokens < 0:
		return p, fmt.Errorf("the token cap is %d; it must be positive", p.MaxTokens)
	case !slices.Contains(tokenFields, p.MaxTokensField):
		return p, fmt.Errorf("the token cap's field is %q; it can be %s", p.MaxTokensField, strings.Join(tokenFields[1:], ", "))
	case p.Temperature != nil && (*p.Temperature < 0 || math.IsNaN(*p.Temperature) || math.IsInf(*p.Temperature, 0)):
		return p, fmt.Errorf("the temperature is %v; it must be a number from 0 up", *p.Temperature)
	}

	p.Headers = maps.Clone(p.Headers)
	for name, value := range p.Headers {
		// A malformed name may be a whole header, secret and all, so it is not quoted.
		if !headerName.MatchString(name) {
			return p, errors.New("a header's name must be letters, digits and hyphens")
		}
		p.Headers[name] = strings.TrimSpace(value)
		if strings.ContainsFunc(p.Headers[name], unicode.IsControl) {
			return p, fmt.Errorf("the header %s holds a line break or a control character", name)
		}
	}

	for _, name := range []string{"model", "messages", "input", "stream"} {
		if _, set := p.Body[name]; set {
			return p, fmt.Errorf("the extra body field %q is not allowed: the model, the message and streaming have their own settings", name)
		}
	}
	var err error
	if p.Body, err = asJSONObject(p.Body); err != nil {
		return p, fmt.Errorf("the extra body fields cannot be written as JSON: %w", err)
	}
	return p, nil
}

// asJSONObject returns a deep copy that holds only JSON's own types, with its numbers exact.
func asJSONObject(object map[string]any) (map[string]any, error) {
	encoded, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	var copied map[string]any
	err = decoder.Decode(&copied)
	return copied, err
}

// tokenField is the name that the token cap is sent under.
func (p Parameters) tokenField(address api.Address) string {
	if p.API == responsesAPI {
		return cmp.Or(p.MaxTokensField, "max_output_tokens")
	}
	return cmp.Or(p.MaxTokensField, address.TokenField())
}

// fields are all of a request's body but the message.
func (p Parameters) fields(model string, address api.Address) map[string]any {
	fields := map[string]any{"model": model}
	if p.MaxTokens > 0 {
		fields[p.tokenField(address)] = p.MaxTokens
	}
	if p.Temperature != nil {
		fields["temperature"] = *p.Temperature
	}
	if p.Seed != nil {
		fields["seed"] = *p.Seed
	}
	switch {
	case p.ReasoningEffort == "":
	case p.API == responsesAPI:
		fields["reasoning"] = map[string]any{"effort": p.ReasoningEffort}
	default:
		fields["reasoning_effort"] = p.ReasoningEffort
	}
	api.Merge(fields, p.Body)
	// A removal must also reach the fields that the client adds, such as stream_options.
	for name, value := range p.Body {
		if value == nil {
			fields[name] = nil
		}
	}
	return fields
}

func (p Parameters) secrets() []string {
	var secrets []string
	for name, value := range p.Headers {
		if !secret.IsPublicHeader(name) {
			_, afterScheme, _ := strings.Cut(value, " ")
			secrets = append(secrets, value, afterScheme)
		}
	}
	secret.EditStrings(p.Body, func(name, value string) string {
		if secret.IsSecretName(name) {
			secrets = append(secrets, value)
		}
		return value
	})
	return secrets
}

func (p Parameters) redacted(redactor *secret.Redactor) Parameters {
	p.Headers = maps.Clone(p.Headers)
	for name, value := range p.Headers {
		p.Headers[name] = secret.Mark
		if secret.IsPublicHeader(name) {
			p.Headers[name] = redactor.Work(value, "")
		}
	}
	p.Body = secret.EditStrings(p.Body, func(name, value string) string {
		if secret.IsSecretName(name) {
			return secret.Mark
		}
		return redactor.Work(value, "")
	})
	return p
}

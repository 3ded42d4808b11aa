package prompts

import (
	"net/http"
	"strings"
	"testing"

	"killpoint/prompts/internal/api"
)

// The tests in this file and in reply_test.go each cover one way in which go-openai, used plainly,
// would send the wrong request or misread a reply.

func TestNothingOptionalIsSent(t *testing.T) {
	s := serve(t, completion("a", "stop"))
	endpoint := s.endpoint(t, EndpointConfig{})
	for range 2 {
		answer, err := endpoint.Ask(t.Context(), "the message")
		if err != nil || answer.ServedModel != "served" || answer.Requests != 1 || answer.Latency <= 0 {
			t.Fatalf("%+v, %v", answer, err)
		}
	}
	if s.count() != 2 {
		t.Errorf("two attempts made %d requests", s.count())
	}
	wantJSON(t, s.request(1).body, `{"messages":[{"content":"the message","role":"user"}],"model":"m","stream":false}`)
	if got := s.request(1).Header.Get("Authorization"); got != "" {
		t.Errorf("Authorization %q without a key", got)
	}
}

func TestTemperatureZero(t *testing.T) {
	s := serve(t, completion("a", "stop"))
	s.mustAnswer(t, EndpointConfig{Parameters: Parameters{Temperature: new(0.0), Seed: new(int64(0))}}, "a")
	wantJSON(t, s.request(0).body, `{"messages":[{"content":"the message","role":"user"}],"model":"m","seed":0,"stream":false,"temperature":0}`)
}

func TestTokenLimitField(t *testing.T) {
	for override, want := range map[string]string{"": "max_tokens", "max_completion_tokens": "max_completion_tokens"} {
		s := serve(t, completion("a", "stop"))
		s.mustAnswer(t, EndpointConfig{Parameters: Parameters{MaxTokens: 9, MaxTokensField: override}}, "a")
		if body := s.request(0).body; body[want] != 9.0 || len(body) != 4 {
			t.Errorf("sent %v, want only %s", body, want)
		}
	}
	// These addresses are only parsed.
	for baseURL, want := range map[string]string{
		"https://api.openai.com/v1":            "max_completion_tokens",
		"https://r.openai.azure.com/openai/v1": "max_completion_tokens",
		"https://api.deepseek.com":             "max_tokens",
		"https://notopenai.com/v1":             "max_tokens",
	} {
		address, _ := api.ParseAddress(baseURL)
		if got := address.TokenField(); got != want {
			t.Errorf("%s takes %s, want %s", baseURL, got, want)
		}
	}
}

func TestClientSideValidator(t *testing.T) {
	for _, model := range []string{"o1-mini", "o3", "o4-mini", "gpt-5", "gpt-6-astra", "gpt-3.5-turbo-instruct"} {
		s := serve(t, completion("a", "stop"))
		s.mustAnswer(t, EndpointConfig{Model: model, Parameters: Parameters{Temperature: new(0.7), MaxTokens: 9, ReasoningEffort: "minimal"}}, "a")
		if body := s.request(0).body; body["model"] != model || body["temperature"] != 0.7 || body["reasoning_effort"] != "minimal" {
			t.Errorf("%s: sent %v", model, body)
		}
	}
}

func TestExtraBodyFields(t *testing.T) {
	s := serve(t, stream(delta("a"), finish("stop")))
	s.mustAnswer(t, EndpointConfig{Parameters: Parameters{
		Stream:  true,
		Headers: map[string]string{"X-Team": "blue"},
		Body:    map[string]any{"top_k": 0, "provider": map[string]any{"order": []string{"a"}}, "stream_options": nil},
	}}, "a")
	wantJSON(t, s.request(0).body, `{"messages":[{"content":"the message","role":"user"}],"model":"m","provider":{"order":["a"]},"stream":true,"top_k":0}`)
	if got := s.request(0).Header.Get("X-Team"); got != "blue" {
		t.Errorf("X-Team is %q", got)
	}
}

func TestBaseURL(t *testing.T) {
	for given, want := range map[string]string{
		"":                          "/chat/completions",
		"/v1/":                      "/v1/chat/completions",
		"/v1beta/openai":            "/v1beta/openai/chat/completions",
		"/v1/chat/completions":      "/v1/chat/completions",
		"/v1/chat/completions/?a=b": "/v1/chat/completions?a=b",
	} {
		s := serve(t, completion("a", "stop"))
		s.mustAnswer(t, EndpointConfig{BaseURL: s.URL + given}, "a")
		if got := s.request(0).RequestURI; got != want {
			t.Errorf("%q asked %s, want %s", given, got, want)
		}
	}
	_, failure := mustFail(t, EndpointConfig{}, http.NotFound, ReasonEndpoint, StopAddress)
	wantIn(t, failure.Error(), "http://127.0.0.1:", "/v1/chat/completions", "HTTP 404")
}

func TestRedirectIsNotFollowed(t *testing.T) {
	elsewhere := serve(t, completion("a", "stop"))
	elsewhere.models = func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }
	for _, status := range []int{301, 307} {
		redirect := respond(status, "", "Location", elsewhere.URL+"/v1?signature=hidden")
		_, failure := mustFail(t, EndpointConfig{Key: "sk-0123456789"}, redirect, ReasonEndpoint, StopAddress)
		wantIn(t, failure.Detail, "a redirect to "+elsewhere.URL+"/v1,")
	}
	if elsewhere.count() != 0 {
		t.Error("the redirect was followed")
	}
}

func TestAnthropicGetsTheKey(t *testing.T) {
	s := serve(t, completion("a", "stop"))
	s.mustAnswer(t, EndpointConfig{Model: "claude-sonnet-4-5", Key: "sk-ant-0123456789\n"}, "a")
	if got := s.request(0).Header.Get("Authorization"); got != "Bearer sk-ant-0123456789" {
		t.Errorf("Authorization is %q", got)
	}
}

func TestRefusedTokenFieldNamesTheOther(t *testing.T) {
	for _, c := range []struct {
		sent   string
		status int
		body   string
		stop   Stop
		remedy string
	}{
		{"max_completion_tokens", 422, `{"detail":[{"type":"extra_forbidden","loc":["body","max_completion_tokens"]}]}`, StopParameter, "--max-tokens-field max_tokens"},
		{"max_completion_tokens", 422, `{"error":{"message":"Invalid input"}}`, "", "--max-tokens-field max_tokens"},
		{"", 400, `{"error":{"message":"'max_tokens' is not supported with this model.","param":"max_tokens"}}`, StopParameter, "--max-tokens-field max_completion_tokens"},
		{"", 400, `{"error":{"message":"max_tokens is too large","param":"max_tokens"}}`, StopParameter, "change or remove"},
	} {
		config := EndpointConfig{Parameters: Parameters{MaxTokens: 99, MaxTokensField: c.sent}}
		_, failure := mustFail(t, config, respond(c.status, c.body), ReasonEndpoint, c.stop)
		wantIn(t, failure.Remedy, c.remedy)
	}
}

func TestAzureKeepsNameAndVersion(t *testing.T) {
	s := serve(t, completion("a", "stop"))
	s.mustAnswer(t, EndpointConfig{BaseURL: s.URL + "/openai/v1?api-version=preview", Model: "gpt-3.5-turbo"}, "a")
	if request := s.request(0); request.RequestURI != "/openai/v1/chat/completions?api-version=preview" || request.body["model"] != "gpt-3.5-turbo" {
		t.Errorf("asked %s for %v", request.RequestURI, request.body["model"])
	}
}

func TestResponsesOnlyModels(t *testing.T) {
	_, failure := mustFail(t, EndpointConfig{}, respond(404,
		`{"error":{"message":"This is not a chat model. Did you mean to use v1/completions?","param":"model"}}`), ReasonEndpoint, StopParameter)
	wantIn(t, failure.Remedy, "--api responses")

	config := EndpointConfig{Parameters: Parameters{
		API: "responses", Temperature: new(0.0), MaxTokens: 9, ReasoningEffort: "low",
		Body: map[string]any{"reasoning": map[string]any{"summary": "auto"}},
	}}
	const response = `{"model":"served","status":"completed","error":null,"output":[
		{"type":"reasoning","summary":[{"text":"hmm"}],"content":[{"type":"reasoning_text","text":"sketch"}]},
		{"type":"message","content":[{"type":"output_text","text":"a"},{"type":"output_text","text":"b"}]}],
		"usage":{"input_tokens":7,"output_tokens":5,"output_tokens_details":{"reasoning_tokens":2}}}`
	s := serve(t, respond(200, response))
	answer := s.mustAnswer(t, config, "ab")
	wantJSON(t, answer.Usage, `{"input":7,"output":5,"reasoning":2}`)
	wantJSON(t, s.request(0).body,
		`{"input":"the message","max_output_tokens":9,"model":"m","reasoning":{"effort":"low","summary":"auto"},"store":false,"temperature":0}`)
	if s.request(0).URL.Path != "/v1/responses" || answer.Reasoning != "hmm" {
		t.Errorf("asked %s and got %+v", s.request(0).URL, answer)
	}

	wantIn(t, mustRetry(t, config, respond(200, `{"status":"failed","error":{"code":"server_error","message":"broke"}}`)), "broke")
	mustRetry(t, config, respond(200, `{"status":"in_progress"}`))
	mustFail(t, config, respond(200, `{"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"}}`), ReasonTokenLimit, "")
	mustFail(t, config, respond(200, `{"status":"incomplete","incomplete_details":{"reason":"content_filter"}}`), ReasonFiltered, "")
	mustFail(t, config, respond(200, `{"status":"completed","output_text":"half","usage":{"input_tokens":7,"output_tokens":9}}`), ReasonTokenLimit, "")

	config.Parameters.Stream = true
	text := data(`{"type":"response.output_text.delta","delta":"ab"}`)
	completed := data(`{"type":"response.completed","response":` + strings.ReplaceAll(response, "\n", "") + `}`)
	serve(t, inTurn(stream("event: response.output_text.delta\n", text, completed), hang)).mustAnswer(t, config, "ab")
	serve(t, stream(text, data(`{"type":"response.completed","response":{}}`))).mustAnswer(t, config, "ab")
	mustRetry(t, config, stream(text))
	wantIn(t, mustRetry(t, config, stream(text, data(`{"type":"error","code":"server_error","message":"broke"}`))), "broke")
}

func TestBadSettingsAreRefused(t *testing.T) {
	const local = "http://127.0.0.1:1"
	for want, config := range map[string]EndpointConfig{
		"no base URL":     {Model: "m"},
		"not an http://":  {Model: "m", BaseURL: "user:hunter2@localhost:8080"},
		"no port":         {Model: "m", BaseURL: "http://127.0.0.1:/v1"},
		"no model":        {BaseURL: local},
		"the key in":      {BaseURL: local, Model: "m", Key: "hunter2\nmore"},
		`"chat" or`:       {BaseURL: local, Model: "m", Parameters: Parameters{API: "completions"}},
		"temperature":     {BaseURL: local, Model: "m", Parameters: Parameters{Temperature: new(-1.0)}},
		"a header's name": {BaseURL: local, Model: "m", Parameters: Parameters{Headers: map[string]string{"X: hunter2": ""}}},
		`"messages"`:      {BaseURL: local, Model: "m", Parameters: Parameters{Body: map[string]any{"messages": nil}}},
	} {
		_, err := NewEndpoint(config)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q and no secret", err, want)
		}
	}
}

func TestCheckSendsTheKeyAsAnthropicWantsItAndNowhereElse(t *testing.T) {
	s, elsewhere := serve(t, completion("a", "stop")), serve(t)
	elsewhere.models = func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }
	s.models = func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Api-Key") != "sk-ant-1" || r.Header.Get("Anthropic-Version") == "" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		respond(200, `{"data":[{"id":"m"}]}`)(w, r)
	}
	endpoint := s.endpoint(t, EndpointConfig{Key: "sk-ant-1"})
	if found, err := endpoint.Check(t.Context()); err != nil || found != "answers, and lists m" {
		t.Errorf("got %q and %v", found, err)
	}
	s.models = http.RedirectHandler(elsewhere.URL, http.StatusFound).ServeHTTP
	if _, err := endpoint.Check(t.Context()); err == nil {
		t.Error("a redirect passed")
	}
}

func TestCheckSpendsNoTokens(t *testing.T) {
	s := serve(t, completion("a", "stop"))
	for want, models := range map[string]http.HandlerFunc{
		"and lists m":                 respond(200, `{"data":[{"id":"m"}]}`),
		"does not list m; it has big": respond(200, `{"data":[{"id":"big"}]}`),
		"lists no models (HTTP 404)":  http.NotFound,
	} {
		s.models = models
		found, err := s.endpoint(t, EndpointConfig{}).Check(t.Context())
		if err != nil {
			t.Error(err)
		}
		wantIn(t, found, want)
	}
	s.models = respond(401, "")
	_, err := s.endpoint(t, EndpointConfig{KeyVariable: "TEAM_KEY"}).Check(t.Context())
	if failure := asFailure(t, err); failure == nil || failure.Stop != StopKey || !strings.Contains(failure.Remedy, "TEAM_KEY") {
		t.Errorf("a rejected key gave %v", err)
	}
	if s.count() != 0 {
		t.Errorf("%d chat requests", s.count())
	}
}

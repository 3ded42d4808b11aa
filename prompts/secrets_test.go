package prompts

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestEchoedSecretsAreRedacted(t *testing.T) {
	echo := func(r *http.Request) string { return fmt.Sprint(r.RequestURI, r.Header, " body-SECRET-5") }
	for name, step := range map[string]http.HandlerFunc{
		"reply": func(w http.ResponseWriter, r *http.Request) { completion(echo(r), "stop")(w, r) },
		"fields": respond(200, `{"model":"sk-SECRET-1","choices":[{"finish_reason":"sk-SECRET-1",
			"message":{"content":"a","reasoning":"sk-SECRET-1","refusal":"sk-SECRET-1"}}]}`),
		"split":    stream(delta("sk-SEC"), delta("RET-1"), finish("stop")),
		"cut":      stream(delta("key sk-SECRET-")),
		"rejected": func(w http.ResponseWriter, r *http.Request) { respond(401, asJSON(echo(r)))(w, r) },
		"outage":   func(w http.ResponseWriter, r *http.Request) { respond(500, echo(r))(w, r) },
		"long":     respond(400, strings.Repeat("a", 381)+"sk-SECRET-1"),
		"reset":    reset,
		"missing":  http.NotFound,
	} {
		for _, key := range []string{"sk-SECRET-1", ""} {
			if key == "" && name != "reply" {
				continue
			}
			s := serve(t, step)
			var retries []string
			endpoint := s.endpoint(t, EndpointConfig{
				BaseURL: strings.Replace(s.URL, "//", "//user:pass-SECRET-2@", 1) + "/v1?code=query%2FSECRET-3&api-version=7",
				Key:     key,
				Budget:  NewBudget(50 * time.Millisecond),
				OnRetry: func(fault string, _ time.Duration) { retries = append(retries, fault) },
				Parameters: Parameters{
					Headers: map[string]string{"X-Gateway": "Token header-SECRET-4", "Anthropic-Beta": "long-context"},
					Body:    map[string]any{"route": map[string]any{"api_key": "body-SECRET-5"}, "top_k": 5},
				},
			})
			answer, err := endpoint.Ask(t.Context(), "the message")
			all := asJSON([]any{answer, err, retries, endpoint.BaseURL(), endpoint.Parameters()})
			basic := base64.StdEncoding.EncodeToString([]byte("user:pass-SECRET-2"))
			if strings.Contains(all, "SECRET") || strings.Contains(all, basic) {
				t.Errorf("%s: a secret is in %s", name, all)
			}
			if want := s.URL + "/v1?code=[redacted]&api-version=7"; endpoint.BaseURL() != want {
				t.Errorf("recorded %s, want %s", endpoint.BaseURL(), want)
			}
			wantJSON(t, endpoint.Parameters(),
				`{"headers":{"Anthropic-Beta":"long-context","X-Gateway":"[redacted]"},"body":{"route":{"api_key":"[redacted]"},"top_k":5}}`)
			wantIn(t, asJSON(s.request(0).body)+echo(s.request(0).Request), `"body-SECRET-5"`, "header-SECRET-4", "query%2FSECRET-3", key)
			if key == "" {
				wantIn(t, s.request(0).Header.Get("Authorization"), basic)
			}
		}
	}
}

func TestSecretInThePath(t *testing.T) {
	s := serve(t, http.NotFound)
	endpoint := s.endpoint(t, EndpointConfig{BaseURL: s.URL + "/path-SECRET-6/v1", Secrets: []string{"path-SECRET-6"}})
	_, err := endpoint.Ask(t.Context(), "the message")
	if all := fmt.Sprint(endpoint.BaseURL(), err); strings.Contains(all, "SECRET") || !strings.Contains(all, "/[redacted]/v1/chat") {
		t.Error(all)
	}
}

func TestTrivialKeysLeaveRepliesAlone(t *testing.T) {
	const reply = "const x = EMPTY; // for ollama, or anything\nconst key = x; sha256(none, 1234, deliveryId_1); test('placeholder')"
	for _, key := range []string{"x", "ollama", "EMPTY", "none", "test", "anything", "placeholder", "1234", "deliveryId_1"} {
		endpoint := serve(t, completion(reply, "stop")).endpoint(t, EndpointConfig{Key: key})
		answer, err := endpoint.Ask(t.Context(), "Each job has a deliveryId_1.")
		if err != nil || answer.Reply != reply || len(answer.Warnings) > 0 {
			t.Errorf("key %s: %+v, %v", key, answer, err)
		}
	}
	serve(t, completion("You sent Bearer ollama.", "stop")).mustAnswer(t, EndpointConfig{Key: "ollama"}, "You sent Bearer [redacted].")
	_, failure := mustFail(t, EndpointConfig{Key: "x"}, respond(401, "Incorrect key provided: x. Check it, for example."), ReasonEndpoint, StopKey)
	wantIn(t, failure.Detail, "provided: [redacted]. Check it, for example.")
}

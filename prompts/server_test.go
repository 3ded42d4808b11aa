package prompts

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

// server plays a script on loopback: one step for each POST, and the last step from then on.
type server struct {
	*httptest.Server
	// models answers a GET; with 404 by default.
	models http.HandlerFunc

	mu       sync.Mutex
	received []received
}

type received struct {
	*http.Request
	body map[string]any
	at   time.Time
}

func serve(t *testing.T, script ...http.HandlerFunc) *server {
	t.Helper()
	s := &server{models: http.NotFound}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			s.models(w, r)
			return
		}
		request := received{Request: r, at: time.Now()}
		data, _ := io.ReadAll(r.Body)
		_ = json.Unmarshal(data, &request.body)
		s.mu.Lock()
		step := script[min(len(s.received), len(script)-1)]
		s.received = append(s.received, request)
		s.mu.Unlock()
		step(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *server) count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.received)
}

func (s *server) request(i int) received {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.received[i]
}

// endpoint has a budget that no busy machine will use up, with a first back-off of 17 ms.
func (s *server) endpoint(t *testing.T, config EndpointConfig) *Endpoint {
	t.Helper()
	config.BaseURL = cmp.Or(config.BaseURL, s.URL+"/v1")
	config.Model = cmp.Or(config.Model, "m")
	if config.Budget == nil {
		config.Budget = NewBudget(4 * time.Second)
	}
	endpoint, err := NewEndpoint(config)
	if err != nil {
		t.Fatal(err)
	}
	return endpoint
}

func (s *server) ask(t *testing.T, config EndpointConfig) (Answer, *Failure) {
	t.Helper()
	answer, err := s.endpoint(t, config).Ask(t.Context(), "the message")
	return answer, asFailure(t, err)
}

// mustAnswer checks that the reply is text.
func (s *server) mustAnswer(t *testing.T, config EndpointConfig, text string) Answer {
	t.Helper()
	answer, failure := s.ask(t, config)
	if failure != nil || answer.Reply != text {
		t.Fatalf("got %.80q and failure %+v, want %.80q", answer.Reply, failure, text)
	}
	return answer
}

// mustRetry checks that a step is a passing fault, and returns the words for it.
func mustRetry(t *testing.T, config EndpointConfig, step http.HandlerFunc) string {
	t.Helper()
	var faults []string
	config.OnRetry = func(fault string, _ time.Duration) { faults = append(faults, fault) }
	good := completion("good", "stop")
	if config.Parameters.API == responsesAPI {
		good = respond(200, `{"status":"completed","output_text":"good"}`)
	}
	answer := serve(t, step, good).mustAnswer(t, config, "good")
	if answer.Requests != 2 || len(faults) != 1 {
		t.Fatalf("%d requests after the faults %q, want one retry", answer.Requests, faults)
	}
	return faults[0]
}

// mustFail checks that a step ends the attempt with no retry.
func mustFail(t *testing.T, config EndpointConfig, step http.HandlerFunc, reason string, stop Stop) (Answer, Failure) {
	t.Helper()
	s := serve(t, step)
	answer, failure := s.ask(t, config)
	if failure == nil || failure.Reason != reason || failure.Stop != stop || s.count() != 1 {
		t.Fatalf("failure %#v after %d requests, want reason %q and stop %q after one", failure, s.count(), reason, stop)
	}
	return answer, *failure
}

func asFailure(t *testing.T, err error) *Failure {
	t.Helper()
	failure, ok := errors.AsType[*Failure](err)
	if err != nil && !ok {
		t.Errorf("the error %v is no *Failure", err)
	}
	return failure
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %.600q", part, text)
		}
	}
}

func wantJSON(t *testing.T, value any, want string) {
	t.Helper()
	if got := asJSON(value); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func asJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

var streamed = EndpointConfig{Parameters: Parameters{Stream: true}}

func respond(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
		w.(http.Flusher).Flush()
	}
}

func completion(text, finishReason string) http.HandlerFunc {
	return respond(200, fmt.Sprintf(`{"model":"served","choices":[{"message":{"content":%s},"finish_reason":%q}],
		"usage":{"prompt_tokens":7,"completion_tokens":3}}`, asJSON(text), finishReason))
}

func stream(events ...string) http.HandlerFunc {
	return respond(200, strings.Join(events, ""), "Content-Type", "text/event-stream")
}

func data(payload string) string { return "data: " + payload + "\n\n" }

func delta(text string) string {
	return data(`{"model":"served","choices":[{"delta":{"content":` + asJSON(text) + `},"finish_reason":null}]}`)
}

func finish(reason string) string {
	return data(`{"choices":[{"delta":{},"finish_reason":"` + reason + `"}]}`)
}

const done = "data: [DONE]\n\n"

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func reset(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func pause(length time.Duration) http.HandlerFunc {
	return func(http.ResponseWriter, *http.Request) { time.Sleep(length) }
}

func inTurn(steps ...http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for _, step := range steps {
			step(w, r)
		}
	}
}

func write(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, text)
		w.(http.Flusher).Flush()
	}
}

func endless(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for {
			if _, err := io.WriteString(w, text); err != nil {
				return
			}
		}
	}
}

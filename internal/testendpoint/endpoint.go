// Package testendpoint is a scriptable OpenAI-compatible server on loopback, for tests and benchmarks.
// It speaks chat completions, streamed or not, and lists its models.
package testendpoint

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// The usage reported with every reply.
const (
	PromptTokens     = 1000
	CompletionTokens = 200
)

// Step says how to answer one request.
type Step struct {
	Reply string
	// Status, if set, makes the answer an HTTP error with Reply as its message and Code as its code.
	Status int
	Code   string
	// Finish is the finish reason; "stop" by default.
	Finish string
	// Served is the model that the answer names; the requested one by default.
	Served  string
	Delay   time.Duration
	NoUsage bool
	// Hang keeps the request open until the client gives up.
	Hang bool
}

// Request is a chat request that the server received.
type Request struct {
	// Number counts the server's chat requests from 1.
	Number int
	Model  string
	URL    string
	Header http.Header
	Body   []byte
}

// Server answers chat requests from a script.
type Server struct {
	// URL is the base URL, ending in /v1.
	URL string

	server   *httptest.Server
	closing  chan struct{}
	mu       sync.Mutex
	scripts  map[string]func(Request) Step
	requests []Request
}

// Start starts a server that answers every model with steps. The caller closes it.
func Start(steps ...Step) *Server {
	s := &Server{closing: make(chan struct{}), scripts: map[string]func(Request) Step{}}
	if len(steps) > 0 {
		s.Script("", steps...)
	}
	s.server = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.server.URL + "/v1"
	return s
}

// Close ends hanging requests and stops the server.
func (s *Server) Close() {
	close(s.closing)
	s.server.Close()
}

// Script makes a model answer with steps in turn, starting over after the last. The model "" stands
// for every model without a script of its own; a model with neither gets a 404.
func (s *Server) Script(model string, steps ...Step) {
	next := 0
	s.Handle(model, func(Request) Step {
		step := steps[next%len(steps)]
		next++
		return step
	})
}

// Handle is Script with a function that chooses each step. It is called for one request at a time.
func (s *Server) Handle(model string, choose func(Request) Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scripts[model] = choose
}

// Requests returns the chat requests so far, in order of arrival.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

type object = map[string]any

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	switch {
	case strings.HasSuffix(r.URL.Path, "/v1/models"):
		writeJSON(w, http.StatusOK, object{"object": "list", "data": s.models()})
	case strings.HasSuffix(r.URL.Path, "/v1/chat/completions"):
		s.chat(w, r)
	default:
		http.NotFound(w, r)
	}
}

func (s *Server) models() []object {
	s.mu.Lock()
	defer s.mu.Unlock()
	models := []object{}
	for model := range s.scripts {
		if model != "" {
			models = append(models, object{"id": model, "object": "model"})
		}
	}
	return models
}

func (s *Server) chat(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Model  string `json:"model"`
		Stream bool   `json:"stream"`
	}
	body, err := io.ReadAll(r.Body)
	if err != nil || json.Unmarshal(body, &asked) != nil {
		http.Error(w, "the body is not JSON", http.StatusBadRequest)
		return
	}
	step := s.nextStep(Request{Model: asked.Model, URL: r.URL.String(), Header: r.Header, Body: body})

	ready := time.After(step.Delay)
	if step.Hang {
		ready = nil
	}
	select {
	case <-ready:
	case <-r.Context().Done():
		return
	case <-s.closing:
		return
	}

	if step.Status != 0 {
		message := cmp.Or(step.Reply, http.StatusText(step.Status))
		writeJSON(w, step.Status, object{"error": object{"message": message, "type": step.Code, "code": step.Code}})
		return
	}
	step.Served = cmp.Or(step.Served, asked.Model)
	writeReply(w, step, asked.Stream)
}

func (s *Server) nextStep(request Request) Step {
	s.mu.Lock()
	defer s.mu.Unlock()
	request.Number = len(s.requests) + 1
	s.requests = append(s.requests, request)
	for _, model := range []string{request.Model, ""} {
		if choose, found := s.scripts[model]; found {
			return choose(request)
		}
	}
	message := fmt.Sprintf("The model `%s` does not exist", request.Model)
	return Step{Status: http.StatusNotFound, Code: "model_not_found", Reply: message}
}

func writeReply(w http.ResponseWriter, step Step, stream bool) {
	message := object{"role": "assistant", "content": step.Reply}
	finish := cmp.Or(step.Finish, "stop")
	var usage object
	if !step.NoUsage {
		usage = object{
			"prompt_tokens":     PromptTokens,
			"completion_tokens": CompletionTokens,
			"total_tokens":      PromptTokens + CompletionTokens,
		}
	}
	if !stream {
		choice := object{"index": 0, "message": message, "finish_reason": finish}
		writeJSON(w, http.StatusOK, object{"model": step.Served, "choices": []object{choice}, "usage": usage})
		return
	}

	w.Header().Set("Content-Type", "text/event-stream")
	for _, chunk := range []object{
		{"choices": []object{{"index": 0, "delta": message}}},
		{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": finish}}},
		{"choices": []object{}, "usage": usage},
	} {
		chunk["model"] = step.Served
		data, _ := json.Marshal(chunk)
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

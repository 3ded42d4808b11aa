package api

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// exchange is go-openai's HTTP client for a single request.
type exchange struct {
	client *Client
	// response is the server's own, with its body unread.
	response *http.Response
}

func (e *exchange) library() *openai.Client {
	// The configurations for Azure and Anthropic rewrite model names and drop the key.
	config := openai.DefaultConfig(e.client.config.Key)
	config.BaseURL = e.client.config.Address.root
	config.HTTPClient = e
	return openai.NewClientWithConfig(config)
}

// Do completes the request, sends it and keeps the response. The library gets an empty one.
func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	config := e.client.config
	request.URL.RawQuery = config.Address.query
	if user := config.Address.user; user != nil && config.Key == "" {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	request.Header.Set("User-Agent", "killpoint")
	for name, value := range config.Headers {
		request.Header.Set(name, value)
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	if request.Method == http.MethodPost {
		if err := addFields(request, config.Fields); err != nil {
			return nil, err
		}
	}

	response, err := e.client.http.Do(request) //nolint:bodyclose // whoever made the exchange closes it
	if err != nil {
		return nil, err
	}
	e.client.responses.Add(1)
	e.response = response
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("{}"))}, nil
}

func addFields(request *http.Request, fields map[string]any) error {
	var body map[string]any
	if err := json.NewDecoder(request.Body).Decode(&body); err != nil {
		return err
	}
	Merge(body, fields)
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request.ContentLength = int64(len(encoded))
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(encoded)), nil }
	request.Body, err = request.GetBody()
	return err
}

// Merge lays fields over a JSON object, object by object. A nil value removes a field.
func Merge(object, fields map[string]any) {
	for name, value := range fields {
		inner, isObject := value.(map[string]any)
		existing, wasObject := object[name].(map[string]any)
		switch {
		case value == nil:
			delete(object, name)
		case isObject && wasObject:
			Merge(existing, inner)
		default:
			object[name] = value
		}
	}
}

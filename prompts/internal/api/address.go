package api

import (
	"encoding/base64"
	"errors"
	"net/url"
	"strings"

	"killpoint/internal/secret"
)

// Address is a base URL in parts. The user and the query are kept apart, because go-openai only appends
// a path to the text that it is given.
type Address struct {
	// root has no user, query or trailing slash.
	root  string
	host  string
	user  *url.Userinfo
	query string
}

// ParseAddress reads a base URL as people paste it. Its errors do not quote it: it may hold a secret.
func ParseAddress(baseURL string) (Address, error) {
	const example = "such as https://api.openai.com/v1 or http://localhost:8080/v1"
	baseURL = strings.TrimSpace(baseURL)
	if baseURL == "" {
		return Address{}, errors.New("no base URL is set; give the API's root, " + example)
	}
	parsed, err := url.Parse(baseURL)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Hostname() == "" {
		return Address{}, errors.New("the base URL is not an http:// or https:// address; give the API's root, " + example)
	}
	// Go would fall back on port 80 or 443, and send the key to whatever listens there.
	if strings.HasSuffix(parsed.Host, ":") {
		return Address{}, errors.New("the base URL has no port after its colon; if a variable should give the port, it is empty")
	}
	path := strings.TrimRight(parsed.EscapedPath(), "/")
	for _, pasted := range []string{"/chat/completions", "/responses"} {
		path = strings.TrimSuffix(path, pasted)
	}
	return Address{
		root:  parsed.Scheme + "://" + parsed.Host + path,
		host:  strings.ToLower(parsed.Hostname()),
		user:  parsed.User,
		query: parsed.RawQuery,
	}, nil
}

// Root is the address without its user and query.
func (a Address) Root() string { return a.root }

// String gives the address without its user and its query's values.
func (a Address) String() string {
	if a.query == "" {
		return a.root
	}
	var fields []string
	for field := range strings.SplitSeq(a.query, "&") {
		name, _, hasValue := strings.Cut(field, "=")
		switch {
		case !hasValue:
			field = secret.Mark
		case !secret.IsPublicParameter(name):
			field = name + "=" + secret.Mark
		}
		fields = append(fields, field)
	}
	return a.root + "?" + strings.Join(fields, "&")
}

// Secrets lists what String leaves out.
func (a Address) Secrets() []string {
	var secrets []string
	if a.user != nil {
		name := a.user.Username()
		password, _ := a.user.Password()
		secrets = append(secrets, name, password, base64.StdEncoding.EncodeToString([]byte(name+":"+password)))
	}
	for field := range strings.SplitSeq(a.query, "&") {
		name, value, hasValue := strings.Cut(field, "=")
		if !hasValue {
			value = name
		}
		if !secret.IsPublicParameter(name) {
			unescaped, _ := url.QueryUnescape(value)
			secrets = append(secrets, value, unescaped)
		}
	}
	return secrets
}

// TokenField names a chat request's token cap. OpenAI's reasoning models refuse the old name, and
// Ollama and DeepSeek silently ignore the new one.
func (a Address) TokenField() string {
	for _, domain := range []string{".openai.com", ".azure.com", ".azure.us", ".azure.cn", ".api.cognitive.microsoft.com"} {
		if strings.HasSuffix(a.host, domain) {
			return "max_completion_tokens"
		}
	}
	return "max_tokens"
}

package config

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

// A run stores its candidates so that it can be resumed, but never a secret. Seal writes the name of
// the variable that holds each secret in its place. A secret that no variable holds is withheld, and
// comes again from the config file or the command line.

const withheld = "${withheld}"

// minSecret is the length under which a value is too common to search a text for.
const minSecret = 8

var (
	// A user writes ${NAME}. Seal writes ${env:NAME}, which an agent's shell would not claim.
	anyReference    = regexp.MustCompile(`\$\{(?:env:)?(\w+)\}`)
	sealedReference = regexp.MustCompile(`\$\{env:(\w+)\}`)

	secretName = regexp.MustCompile(`(?i)key|token($|[^s])|secret|auth|passw|credential|cookie|session|^sig|^code$|^sk-`)
	publicName = regexp.MustCompile(`(?i)version$|-beta$|referer$|-title$|^user-agent$|^accept|^content-|model$|_(url|base|host)$`)

	urlUser       = regexp.MustCompile(`(://)([^/?#\s]+)(@)`)
	urlParameter  = regexp.MustCompile(`[?&](?:([^=&#\s]*)=)?([^&#\s]+)`)
	commandSecret = regexp.MustCompile(`(?i)(key|token|secret|password|bearer)['"]?[=: ]+['"]?([^\s'"$;&|<>()]{8,})`)
	keyShape      = regexp.MustCompile(`\b(sk-)([\w-]{16,})`)
)

// place says where in a candidate a text stands.
type place int

const (
	inURL place = iota
	inHeader
	inBody
	inCommand
	inEnv
)

// rewrite returns a copy of the candidate with each text that may hold a secret passed through edit.
func (c Candidate) rewrite(edit func(where place, name, value string) string) Candidate {
	c.BaseURL = edit(inURL, "", c.BaseURL)
	c.Agent = edit(inCommand, "", c.Agent)
	c.Parameters.Headers = maps.Clone(c.Parameters.Headers)
	for name, value := range c.Parameters.Headers {
		c.Parameters.Headers[name] = edit(inHeader, name, value)
	}
	c.Env = slices.Clone(c.Env)
	for i, entry := range c.Env {
		if name, value, hasValue := strings.Cut(entry, "="); hasValue {
			c.Env[i] = name + "=" + edit(inEnv, name, value)
		}
	}
	c.Parameters.Body = rewriteBody("", c.Parameters.Body, edit).(map[string]any)
	return c
}

func rewriteBody(name string, value any, edit func(place, string, string) string) any {
	switch value := value.(type) {
	case string:
		return edit(inBody, name, value)
	case map[string]any:
		copied := maps.Clone(value)
		for name, item := range value {
			copied[name] = rewriteBody(name, item, edit)
		}
		return copied
	case []any:
		copied := slices.Clone(value)
		for i, item := range value {
			copied[i] = rewriteBody(name, item, edit)
		}
		return copied
	}
	return value
}

// Expand fills in the variables that the candidate's texts refer to.
func (c Candidate) Expand() (Candidate, error) {
	var missing string
	expanded := c.rewrite(func(where place, _, value string) string {
		pattern := anyReference
		if where == inCommand {
			pattern = sealedReference
		}
		return pattern.ReplaceAllStringFunc(value, func(reference string) string {
			name := pattern.FindStringSubmatch(reference)[1]
			if os.Getenv(name) == "" {
				missing = name
			}
			return strings.TrimSpace(os.Getenv(name))
		})
	})
	if missing != "" {
		return c, fmt.Errorf("the variable %s, which %q needs, is %w", missing, c.Name, ErrUnset)
	}
	return expanded, nil
}

// Seal returns the candidate with no secret in it, fit to store.
func (c Candidate) Seal() Candidate {
	return c.rewrite(newSealer(c).seal)
}

// Secrets lists the candidate's secrets, to keep them out of an agent's transcript.
func (c Candidate) Secrets() []string {
	s := newSealer(c)
	if expanded, err := c.Expand(); err == nil {
		expanded.rewrite(s.seal)
	}
	if key, _ := c.key(); key != "" {
		s.found = append(s.found, key)
	}
	return s.found
}

// Withheld names the flags that could give back the secrets that Seal withheld, joined by "and".
// It is "" if none was.
func (c Candidate) Withheld() string {
	flags := map[place]string{inURL: "--base-url", inHeader: "--header", inBody: "--body", inCommand: "--agent", inEnv: "--agent-env"}
	needed := map[string]bool{}
	c.rewrite(func(where place, _, value string) string {
		if strings.Contains(value, withheld) {
			needed[flags[where]] = true
		}
		return value
	})
	return strings.Join(slices.Sorted(maps.Keys(needed)), " and ")
}

// Restore takes what Seal withheld from another copy of the candidate. It takes a text only if that
// seals to the same, so that an edited config file cannot change what a resumed run asks.
func (c Candidate) Restore(source Candidate) Candidate {
	type slot struct {
		where        place
		name, sealed string
	}
	originals := map[slot]string{}
	s := newSealer(source)
	s.variables = nil // a variable that holds the secret now must not hide the match
	withVariables := newSealer(source)
	source.rewrite(func(where place, name, value string) string {
		for _, sealer := range []*sealer{s, withVariables} {
			originals[slot{where, strings.ToLower(name), sealer.seal(where, name, value)}] = value
		}
		return value
	})
	return c.rewrite(func(where place, name, value string) string {
		if !strings.Contains(value, withheld) {
			return value
		}
		return cmp.Or(originals[slot{where, strings.ToLower(name), value}], value)
	})
}

type variable struct {
	name, value string
	secret      bool
}

func (v variable) reference() string { return "${env:" + v.name + "}" }

type sealer struct {
	// variables has the longest value first, so that a key which contains another is replaced whole.
	variables []variable
	found     []string
}

func newSealer(c Candidate) *sealer {
	s := &sealer{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if value = strings.TrimSpace(value); value != "" && variableName.MatchString(name) {
			isPath := strings.HasPrefix(value, "/") // as in SSH_AUTH_SOCK
			secret := name == c.KeyVariable || secretName.MatchString(name) && !isPath
			s.variables = append(s.variables, variable{name, value, secret && len(value) >= minSecret})
		}
	}
	slices.SortFunc(s.variables, func(a, b variable) int {
		return cmp.Or(len(b.value)-len(a.value), cmp.Compare(a.name, b.name))
	})
	return s
}

func (s *sealer) seal(where place, name, original string) string {
	value := original
	for _, v := range s.variables {
		if v.secret && strings.Contains(value, v.value) {
			value = strings.ReplaceAll(value, v.value, v.reference())
			s.found = append(s.found, v.value)
		}
	}
	switch {
	case where == inURL:
		value = s.hideGroup(urlUser, value, func(string, string) bool { return true })
		value = s.hideGroup(urlParameter, value, mayBeSecret)
	case where == inCommand:
		value = s.hideGroup(urlUser, value, func(string, string) bool { return true })
		value = s.hideGroup(commandSecret, value, func(_, value string) bool { return !strings.HasPrefix(value, "-") })
	case where == inHeader && mayBeSecret(name, value), secretName.MatchString(name):
		value = s.hide(value)
	}
	if keyShape.MatchString(value) {
		value = keyShape.ReplaceAllStringFunc(value, s.hide)
	}
	if whole, found := s.holder(original); found && strings.Contains(value, withheld) {
		return whole.reference()
	}
	return value
}

// mayBeSecret errs towards yes: a header or a URL's parameter can be called anything.
func mayBeSecret(name, value string) bool {
	if secretName.MatchString(name) {
		return true
	}
	isPlainWord := len(value) < minSecret || len(value) < 12 && !strings.ContainsAny(value, "0123456789")
	return !publicName.MatchString(name) && (!isPlainWord || secretName.MatchString(value))
}

// hideGroup hides the second group of each match, if isSecret says so of the first two.
func (s *sealer) hideGroup(pattern *regexp.Regexp, text string, isSecret func(name, value string) bool) string {
	for _, match := range slices.Backward(pattern.FindAllStringSubmatchIndex(text, -1)) {
		// A first group that took no part has the bounds -1.
		name, value := text[max(match[2], 0):max(match[3], 0)], text[match[4]:match[5]]
		if isSecret(name, value) {
			text = text[:match[4]] + s.hide(value) + text[match[5]:]
		}
	}
	return text
}

// hide replaces a secret, which may follow a short word as in "Bearer KEY" or "user:KEY".
func (s *sealer) hide(value string) string {
	if rest := anyReference.ReplaceAllString(value, ""); value == "" || rest != value && len(rest) < 16 {
		return value
	}
	for start := range min(len(value), 16) {
		if start > 0 && !strings.ContainsRune(" :=", rune(value[start-1])) {
			continue
		}
		if v, found := s.holder(value[start:]); found {
			s.found = append(s.found, v.value)
			return value[:start] + v.reference()
		}
	}
	s.found = append(s.found, value)
	return withheld
}

// holder finds a variable with exactly that value.
func (s *sealer) holder(value string) (variable, bool) {
	index := slices.IndexFunc(s.variables, func(v variable) bool { return v.value == value })
	if index < 0 {
		return variable{}, false
	}
	return s.variables[index], true
}

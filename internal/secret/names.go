// Package secret says what a secret is, finds secrets in settings, and takes them out of text.
//
// There are two degrees of certainty, because the two uses go wrong at different costs. What is
// surely a secret is redacted even from a patch, where a mistake changes a verdict. What may be
// a secret is kept out of a run's stored settings, where a mistake only makes a resume ask for it again.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	secretWords = []string{"key", "apikey", "token", "secret", "password", "passwd", "credential", "credentials", "auth", "authorization", "pat"}
	// suspectName also matches harmless names, such as GIT_AUTHOR_NAME and XDG_SESSION_TYPE.
	suspectName = regexp.MustCompile(`(?i)key|token($|[^s])|secret|auth|passw|credential|cookie|session|^sig|^code$|^sk-`)

	// publicHeaders never hold a secret, and some change how a model answers.
	publicHeaders = []string{
		"accept", "content-type", "user-agent", "http-referer", "x-title", "anthropic-beta", "anthropic-version", "openai-beta",
	}
	likelyPublicName = regexp.MustCompile(`(?i)version$|-beta$|referer$|-title$|^user-agent$|^accept|^content-|model$|_(url|base|host)$`)
)

// IsSecretName reports whether the name of a variable, flag or field says that it holds a secret.
func IsSecretName(name string) bool {
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(parts) == 0 {
		return false
	}
	last := parts[len(parts)-1]
	return slices.Contains(secretWords, last) || slices.Contains(parts, "secret") ||
		strings.HasSuffix(last, "token") || strings.HasSuffix(last, "password")
}

// IsSuspectName reports whether a variable or field of that name may hold a secret.
func IsSuspectName(name string) bool { return IsSecretName(name) || suspectName.MatchString(name) }

// IsPublicHeader reports whether a header surely holds no secret.
func IsPublicHeader(name string) bool { return slices.Contains(publicHeaders, strings.ToLower(name)) }

// IsPublicParameter reports whether a URL's parameter surely holds no secret.
func IsPublicParameter(name string) bool { return name == "api-version" }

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

// shortestSuspect is the length under which a value is too common to search a text for.
const shortestSuspect = 8

// IsSuspectParameter reports whether a header or a URL's parameter may hold a secret. It errs towards
// yes, since one can be called anything.
func IsSuspectParameter(name, value string) bool {
	if IsSuspectName(name) {
		return true
	}
	isPlainWord := len(value) < shortestSuspect || len(value) < 12 && !strings.ContainsAny(value, "0123456789")
	return !likelyPublicName.MatchString(name) && (!isPlainWord || IsSuspectName(value))
}

// IsSuspectVariable reports whether a variable's value is worth searching settings for, as a possible
// secret. keyVariable names the one that is known to hold a key.
func IsSuspectVariable(name, value, keyVariable string) bool {
	isPath := strings.HasPrefix(value, "/") // as in SSH_AUTH_SOCK
	return len(value) >= shortestSuspect && (name == keyVariable || IsSuspectName(name) && !isPath)
}

// LooksGenerated tells a token from a path, an address or a sentence.
func LooksGenerated(value string) bool {
	return len(value) >= 16 && !strings.ContainsAny(value, ` :\`) && !strings.HasPrefix(value, "/")
}

var digitAmongLowerCase = regexp.MustCompile(`[a-z].*\d.*[a-z]`)

// IsKeyInPlaceOfName spots a key that is also a valid name for a variable, such as gsk_3fB9….
func IsKeyInPlaceOfName(name string) bool {
	return len(name) > 24 && digitAmongLowerCase.MatchString(name)
}

// isDistinctive reports whether a secret is unlikely to be a word or a number in someone's code.
func isDistinctive(secret string) bool {
	lower := strings.ToLower(secret)
	hasLetter := strings.ContainsFunc(secret, unicode.IsLetter)
	switch {
	case len(secret) >= 12:
		return true
	case !hasLetter:
		return len(secret) >= 8
	case strings.ContainsAny(secret, "-_+/=!@#$%"):
		return len(secret) >= 7
	case strings.ContainsFunc(secret, unicode.IsDigit):
		return len(secret) >= 6 && !slices.Contains([]string{"sha256", "sha512", "base64", "latin1"}, lower)
	}
	return len(secret) >= 8 && (strings.Contains(lower, "secret") || strings.Contains(lower, "key"))
}

package secret

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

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

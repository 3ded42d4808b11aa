// Package secret takes secrets out of text that is about to be stored or printed.
package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// Redactor knows a set of secrets.
//
// Local servers take any key, so users set it to "x", "ollama" or "EMPTY". Replacing such a word
// everywhere would break a correct patch. A secret that ordinary text could hold by chance is
// therefore taken out of work only where it is written as a credential.
type Redactor struct {
	// distinctive holds the other secrets in each encoding, longest first.
	distinctive []string
	credentials []*regexp.Regexp
	words       []*regexp.Regexp
}

// New returns a Redactor for the secrets. Empty ones are ignored.
func New(secrets ...string) *Redactor {
	r := &Redactor{}
	for _, secret := range secrets {
		secret = strings.ToValidUTF8(strings.TrimSpace(secret), "")
		switch {
		case secret == "":
		case isDistinctive(secret):
			r.distinctive = append(r.distinctive, encodings(secret)...)
		default:
			word := regexp.QuoteMeta(secret) + `($|[^\w-])`
			r.credentials = append(r.credentials, regexp.MustCompile(`(\bBearer )`+word))
			prefix := `((?i:key|token|password|provided)["']?(?:[:=] ?| )["']?)`
			if len(secret) >= 4 {
				prefix = `(^|[^\w-])`
			}
			r.words = append(r.words, regexp.MustCompile(prefix+word))
		}
	}
	slices.SortFunc(r.distinctive, func(a, b string) int {
		return cmp.Or(len(b)-len(a), strings.Compare(a, b))
	})
	r.distinctive = slices.Compact(r.distinctive)
	return r
}

// Text redacts an error or a log, where hiding a word too many does no harm.
func (r *Redactor) Text(text string) string {
	text = r.Work(text, "")
	for _, word := range r.words {
		text = word.ReplaceAllString(text, "${1}"+Mark+"${2}")
	}
	return text
}

// Work redacts a reply or a file that will be graded. What also occurs in public, the text that
// the candidate was given, is no secret and stays.
func (r *Redactor) Work(text, public string) string {
	for _, secret := range r.distinctive {
		if !strings.Contains(public, secret) {
			text = strings.ReplaceAll(text, secret, Mark)
		}
	}
	for _, credential := range r.credentials {
		if !credential.MatchString(public) {
			text = credential.ReplaceAllString(text, "${1}"+Mark+"${2}")
		}
	}
	return text
}

// Cut mends the two sides of a cut in a text, either of which may hold part of a secret.
func (r *Redactor) Cut(before, after string) (string, string) {
	const shortestPart = 4
	for _, secret := range r.distinctive {
		for n := len(secret) - 1; n >= shortestPart; n-- {
			if rest, found := strings.CutSuffix(before, secret[:n]); found {
				before = rest + Mark
			}
			if rest, found := strings.CutPrefix(after, secret[len(secret)-n:]); found {
				after = Mark + rest
			}
		}
	}
	return before, after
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

// encodings lists the ways in which a server is likely to echo a secret.
func encodings(secret string) []string {
	quoted, _ := json.Marshal(secret)
	inJSON := string(quoted[1 : len(quoted)-1])
	return []string{
		secret,
		inJSON,
		strings.ReplaceAll(inJSON, "/", `\/`),
		url.QueryEscape(secret),
		url.PathEscape(secret),
		base64.RawStdEncoding.EncodeToString([]byte(secret)),
	}
}

var secretWords = []string{"key", "apikey", "token", "secret", "password", "passwd", "credential", "credentials", "auth", "authorization", "pat"}

// IsSecretName reports whether a variable, flag or field of that name is likely to hold a secret.
func IsSecretName(name string) bool {
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(parts) == 0 {
		return false
	}
	last := parts[len(parts)-1]
	return slices.Contains(secretWords, last) || slices.Contains(parts, "secret") ||
		strings.HasSuffix(last, "token") || strings.HasSuffix(last, "password")
}

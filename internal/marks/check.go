package marks

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The kinds of reviewer.
const (
	Human = "human"
	Model = "model"
	// Harness is the kind, and the name, of killpoint itself when its verdicts are compared with reviews.
	Harness = "harness"
)

const (
	maxNameLength    = 200
	maxCommentLength = 20_000
)

// Reviewer identifies a reviewer. It is the same for "Ann Lee" and "ann  lee.", but not for a person and a model of one name.
type Reviewer struct{ Name, Kind string }

// ReviewerNamed identifies a reviewer by any spelling of their name.
func ReviewerNamed(name, kind string) Reviewer {
	return Reviewer{Name: Plain(TidyName(name)), Kind: kind}
}

// TidyName evens out the spaces and the Unicode forms in a name.
func TidyName(name string) string {
	return strings.Join(strings.Fields(norm.NFKC.String(name)), " ")
}

// CheckReviewer refuses a name or a kind that a review cannot be stored under.
func CheckReviewer(name, kind string) error {
	name = TidyName(name)
	switch {
	case name == "":
		return Invalidf("a review needs its reviewer's name")
	case Plain(name) == Harness:
		return Invalidf("%q is the name of killpoint's own verdicts; choose another for the reviewer", Harness)
	case utf8.RuneCountInString(name) > maxNameLength:
		return Invalidf("the reviewer's name is over %d characters long", maxNameLength)
	case kind != Human && kind != Model:
		return Invalidf("%s is not a kind of reviewer; write human or model", Quote(kind))
	}
	return nil
}

// CheckComment refuses a comment that is too long to store.
func CheckComment(comment string) error {
	if utf8.RuneCountInString(comment) > maxCommentLength {
		return Invalidf("a comment is over %d characters long", maxCommentLength)
	}
	return nil
}

// Invalid is an error that whoever wrote the review can mend.
type Invalid struct{ Message string }

func (e *Invalid) Error() string { return e.Message }

// Invalidf makes an *Invalid.
func Invalidf(format string, args ...any) error {
	return &Invalid{Message: fmt.Sprintf(format, args...)}
}

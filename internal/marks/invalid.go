package marks

import (
	"fmt"
	"unicode/utf8"
)

const maxCommentLength = 20_000

// Invalid is an error that whoever wrote the review can mend.
type Invalid struct{ Message string }

func (e *Invalid) Error() string { return e.Message }

// Invalidf makes an *Invalid.
func Invalidf(format string, args ...any) error {
	return &Invalid{Message: fmt.Sprintf(format, args...)}
}

// CheckComment refuses a comment that is too long to store.
func CheckComment(comment string) error {
	if utf8.RuneCountInString(comment) > maxCommentLength {
		return Invalidf("a comment is over %d characters long", maxCommentLength)
	}
	return nil
}

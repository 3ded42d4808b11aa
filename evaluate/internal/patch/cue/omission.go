package cue

import "strings"

const (
	codeNoun = `(?:code|file|implementation|logic|functions?|methods?|class|module|imports?|exports?|tests?|helpers?|handlers?|` +
		`lines|contents?|body|definitions?|types|constants|sections?|document)`
	sameAsBefore = `(?:unchanged|omitted|elided|(?:the )?same(?: as (?:before|above))?|as (?:before|above|is)|as-is|untouched|` +
		`no changes?(?: here| needed)?|not shown)`
)

// What a comment says about code that is not shown. Each takes the comment's words without the marks around them.
var (
	// SaysOmitted matches "rest of the code" and "other functions omitted for brevity".
	SaysOmitted = matcher(`^(?:(?:keep |the |all |your )*(?:rest of|remainder of|existing|remaining|other|previous|original|more|unchanged)(?: \w+){0,3} ` + codeNoun +
		`(?:(?: \w+){0,3} ` + sameAsBefore + `| (?:go(?:es)? |stays? |remains? )?here| below| above| follows?| continues)?` +
		`|(?:(?:the )?rest|everything else)(?: is| stays| remains)?(?: ` + sameAsBefore + `)?|` + sameAsBefore + `|.*\bfor brevity|snip|etc)$`)
	// RefersBack matches words that point to the old code, whatever they call it: "existing checks", "same validation as above".
	RefersBack = matcher(`^(?:existing|original|previous|same)(?: \w+){1,2}$|^(?:same|identical) (?:as|to) \w|^\S+ unchanged$|` +
		`\b(?:keep|insert|paste) (?:the |your )?(?:existing|original|current|previous)\b|\b(?:as before|as above|omitted)$|` +
		`\b(?:is|are|stays?|remains?|left) (?:unchanged|identical|the same|as (?:it|they) \w+)$`)
	// EndsAsBefore matches "validation unchanged", but also "The record is saved unchanged".
	EndsAsBefore = matcher(`\b` + sameAsBefore + `$`)

	mentionsCode = matcher(`^(?:the )?(?:rest|existing|remaining|other|previous|same|unchanged)\b|\b` + codeNoun + `\b`)
)

// HasOmittedBody matches a line of code with a body such as "{ ... }" or "{ /* unchanged */ }".
var HasOmittedBody = matcher(`(?-i)\{\s*(?:\.\.\.|…|/\*\s*(?:\.\.\.|…|unchanged|same as before)[^*]*\*/)\s*\}`)

// Strength is how strongly a comment's words suggest that code was left out. The weaker it is, the more
// the code around the comment must show that something is missing.
type Strength int

const (
	// None is an ordinary comment.
	None Strength = iota
	// Faint is "existing checks".
	Faint
	// Possible is "validation unchanged" or "validate...".
	Possible
	// Likely is "..." or "rest of the code".
	Likely
	// Certain is "... rest of the code".
	Certain
)

// Omission rates the words of a comment.
func Omission(comment string) Strength {
	opens := strings.HasPrefix(comment, "...") || strings.HasPrefix(comment, "…") ||
		strings.HasPrefix(comment, "(...") || strings.HasPrefix(comment, "[...")
	closes := strings.HasSuffix(comment, "...") || strings.HasSuffix(comment, "…")
	words := strings.Trim(comment, ".…()[]<>-–—=:,; ")
	switch {
	case words == "":
		if opens || closes {
			return Likely
		}
	case SaysOmitted(words):
		if opens || closes {
			return Certain
		}
		return Likely
	case opens && closes, opens && mentionsCode(words):
		return Likely
	case opens || closes || EndsAsBefore(words):
		return Possible
	case RefersBack(words):
		return Faint
	}
	return None
}

package diffview

import (
	"path"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// The classes of a Span. assets/parts/diff.js names them in the same order.
const (
	plain = iota
	keyword
	text
	number
	comment
	call
)

// The lexer pays for each error with a pass over its input, so a hunk is allowed only a few.
const maxLexErrors = 16

var colouredExtensions = []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".json"}

// colourHunk lexes each side of a hunk whole, so that comments and templates may span lines.
func colourHunk(file string, hunk []Line) {
	if !slices.Contains(colouredExtensions, path.Ext(file)) {
		return
	}
	for _, kind := range []string{"-", "+"} {
		var side []*Line
		var source strings.Builder
		for i := range hunk {
			if line := &hunk[i]; line.Kind == kind || line.Kind == " " {
				side = append(side, line)
				source.WriteString(line.Text + "\n")
			}
		}
		classes := classify(source.String())
		for _, line := range side {
			line.Spans = spans(line.Text, classes)
			classes = classes[len(line.Text)+1:]
		}
	}
}

// classify returns the class of each byte of source.
func classify(source string) []byte {
	classes := make([]byte, len(source))
	skipped := openComment(source)
	fill(classes[:skipped], comment)

	input := parse.NewInputString(source[skipped:])
	lexer := js.NewLexer(input)
	previous := js.SemicolonToken
	for start, lexErrors := skipped, 0; start < len(source) && lexErrors < maxLexErrors; {
		token, _ := lexer.Next()
		if (token == js.DivToken || token == js.DivEqToken) && !endsValue(previous) {
			token, _ = lexer.RegExp()
		}
		end := max(start, min(skipped+input.Offset(), len(source)))
		if token == js.ErrorToken || end == start {
			lexErrors++
			input.Skip()
		}
		fill(classes[start:end], classOf(token, previous, source[start:end], source[end:]))
		if token != js.WhitespaceToken && token != js.LineTerminatorToken {
			previous = token
		}
		start = end
	}
	return classes
}

// openComment gives the length of the block comment that a hunk begins in, if it does.
func openComment(source string) int {
	if !strings.HasPrefix(strings.TrimLeft(source, " \t"), "*") {
		return 0
	}
	end := strings.Index(source, "*/")
	if end < 0 || strings.Contains(source[:end], "/*") {
		return 0
	}
	return end + len("*/")
}

// endsValue reports whether a slash after the token divides, rather than opens a pattern.
func endsValue(token js.TokenType) bool {
	switch token {
	case js.CloseParenToken, js.CloseBracketToken, js.StringToken, js.ThisToken, js.PrivateIdentifierToken:
		return true
	}
	return js.IsIdentifier(token) || js.IsNumeric(token)
}

func classOf(token, previous js.TokenType, word, rest string) byte {
	switch token {
	case js.CommentToken, js.CommentLineTerminatorToken:
		return comment
	case js.StringToken, js.RegExpToken, js.TemplateToken,
		js.TemplateStartToken, js.TemplateMiddleToken, js.TemplateEndToken:
		return text
	case js.TrueToken, js.FalseToken, js.NullToken:
		return number
	}
	isProperty := previous == js.DotToken || previous == js.OptChainToken
	switch {
	case js.IsNumeric(token):
		return number
	case !isProperty && (js.IsReservedWord(token) || strings.HasPrefix(rest, " ") && slices.Contains(softKeywords, word)):
		return keyword
	case js.IsIdentifierName(token) && strings.HasPrefix(rest, "("):
		return call
	}
	return plain
}

// softKeywords are the words of JavaScript and TypeScript that may also be names.
var softKeywords = []string{
	"as", "async", "declare", "from", "implements", "interface", "let", "of",
	"private", "protected", "public", "readonly", "satisfies", "static", "type",
}

func fill(classes []byte, class byte) {
	for i := range classes {
		classes[i] = class
	}
}

func spans(line string, classes []byte) []Span {
	var result []Span
	position := 0
	for offset, r := range line {
		next := position + utf16.RuneLen(r)
		class, last := int(classes[offset]), len(result)-1
		switch {
		case class == plain:
		case last >= 0 && result[last][1] == position && result[last][2] == class:
			result[last][1] = next
		default:
			result = append(result, Span{position, next, class})
		}
		position = next
	}
	return result
}

package yamlfile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"killpoint/internal/text"
)

// The bounds on a packet's file, which may come from a third party.
const (
	maxBytes   = 256 << 10
	maxNesting = 32
)

// parse returns the syntax tree of the file's one document. It is nil if there is none, or a problem.
func (f *File) parse(data []byte) ast.Node {
	if !f.isConfig && len(data) > maxBytes {
		f.report(0, fmt.Errorf("the file is larger than %d KiB", maxBytes>>10))
		return nil
	}
	source, ok := f.asText(data)
	if !ok {
		return nil
	}
	source = unpaste(source)
	tokens := lexer.Tokenize(source)
	if !utf8.ValidString(source) && !f.checkOnlyCommentsAreGarbled(tokens) {
		return nil
	}
	if !f.isConfig && !f.checkPacketTokens(tokens) {
		return nil
	}
	parsed, err := parser.Parse(tokens, 0)
	if err != nil {
		f.reportSyntax(err, source)
		return nil
	}
	return f.onlyDocument(parsed)
}

// asText refuses the kinds of damage that can swallow line ends, and so hide keys inside a comment.
func (f *File) asText(data []byte) (source string, ok bool) {
	decoded, isUnicode := text.Decode(data, text.AsIs)
	source = strings.ReplaceAll(string(decoded), "\r\n", "\n")
	if isUnicode && !text.Lossless(data, decoded) {
		f.report(0, errors.New("the file is broken UTF-16; restore it, or check it in an editor and save it as UTF-8"))
		return "", false
	}
	if before, _, found := strings.Cut(source, "\x00"); found {
		f.report(1+strings.Count(before, "\n"), errors.New("the file holds NUL bytes, so it is not text; restore it, or save it as UTF-8 without them"))
		return "", false
	}
	return source, true
}

// checkOnlyCommentsAreGarbled is for a file in an older encoding, such as Windows-1252. The lexer has put
// U+FFFD for each byte that is not UTF-8, which does no harm in a comment.
func (f *File) checkOnlyCommentsAreGarbled(tokens token.Tokens) bool {
	for _, t := range tokens {
		if t.Type != token.CommentType && strings.ContainsRune(t.Value, utf8.RuneError) {
			f.report(t.Position.Line, errors.New("the text here is not UTF-8, but perhaps Windows-1252; save the file as UTF-8"))
			return false
		}
	}
	return true
}

var (
	fenceLine = regexp.MustCompile("(?m)^```\\w*[ \t]*$")
	lineStart = regexp.MustCompile(`(?m)^[- \x{a0}]*(\w+:[ \x{a0}]*)?`)
)

// unpaste undoes what copying from a page or a chat adds: a code fence, and no-break spaces in the
// layout. Line numbers stay as they are.
func unpaste(source string) string {
	source = fenceLine.ReplaceAllString(strings.ReplaceAll(source, "\r", "\n"), "")
	return lineStart.ReplaceAllStringFunc(source, func(start string) string {
		return strings.ReplaceAll(start, "\u00a0", " ")
	})
}

// checkPacketTokens refuses globs that lack their quotes, and nesting so
// deep that the parser would take quadratic time and memory.
func (f *File) checkPacketTokens(tokens token.Tokens) bool {
	brackets, dashes := 0, 0
	for _, t := range tokens {
		if t.Type != token.SequenceEntryType {
			dashes = 0
		}
		switch t.Type {
		case token.TagType:
			f.report(t.Position.Line, fmt.Errorf("YAML reads %q as a tag; put it in quotes", t.Value))
			return false
		case token.AliasType:
			if t.Next == nil || t.Next.Type == token.AliasType {
				f.report(t.Position.Line, errors.New("YAML reads a value that starts with * as an alias; put it in quotes"))
				return false
			}
		case token.SequenceEntryType:
			dashes++
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		}
		if max(brackets, dashes) > maxNesting {
			f.report(t.Position.Line, errors.New("the YAML is nested too deeply"))
			return false
		}
	}
	return true
}

func (f *File) reportSyntax(err error, source string) {
	line, cause := 0, err.Error()
	if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
		line, cause = located.GetToken().Position.Line, located.GetMessage()
	}
	if strings.Contains(source, "\n\t") {
		cause += "; indent with spaces, not tabs"
	}
	f.report(line, errors.New("not valid YAML: "+cause))
}

func (f *File) onlyDocument(parsed *ast.File) ast.Node {
	var body ast.Node
	for _, document := range parsed.Docs {
		if document.Body == nil || document.Body.Type() == ast.DirectiveType {
			continue
		}
		if body != nil {
			f.report(lineOf(document.Body), errors.New("a second YAML document starts here; keep only one, or remove the --- above it"))
			return nil
		}
		body = document.Body
	}
	return body
}

func lineOf(node ast.Node) int {
	if t := node.GetToken(); t != nil {
		return t.Position.Line
	}
	return 0
}

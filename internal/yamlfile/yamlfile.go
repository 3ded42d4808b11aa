// Package yamlfile reads YAML into structs strictly and remembers the line of every field, so that
// both its own errors and the caller's later checks can name the file, the line and the field.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxBytes    = 256 << 10
	maxNesting  = 32
	maxValues   = 100_000 // bounds the expansion of aliases
	maxProblems = 10
)

// File is a decoded file and the problems found in it so far.
type File struct {
	name     string
	lines    map[string]int // by field, such as "criteria[2].id"
	anchors  map[string]ast.Node
	values   int
	problems []error
}

// Decode fills the struct or map that target points to, by its yaml tags. Problems are kept for Err.
func Decode(name string, data []byte, target any) *File {
	f := &File{name: name, lines: map[string]int{}, anchors: map[string]ast.Node{}}
	if body := f.parse(data); body != nil {
		f.decode(body, reflect.ValueOf(target).Elem(), "")
	}
	return f
}

// Has reports whether the file gives the field a value.
func (f *File) Has(field string) bool {
	_, ok := f.lines[field]
	return ok
}

// Errorf records a problem with a field, at its line or, if it is absent, at its parent's.
func (f *File) Errorf(field, format string, args ...any) {
	present := field
	for present != "" && !f.Has(present) {
		present = present[:max(0, strings.LastIndexAny(present, ".["))]
	}
	f.report(f.lines[present], field, fmt.Sprintf(format, args...))
}

// Err returns the problems, one a line, or nil.
func (f *File) Err() error {
	return errors.Join(f.problems...)
}

func (f *File) report(line int, field, message string) {
	if len(f.problems) == maxProblems {
		return
	}
	place := f.name
	if line > 0 {
		place += fmt.Sprintf(":%d", line)
	}
	if field != "" {
		place += ": " + field
	}
	f.problems = append(f.problems, fmt.Errorf("%s: %s", place, message))
}

func (f *File) parse(data []byte) ast.Node {
	if len(data) > maxBytes {
		f.report(0, "", fmt.Sprintf("the file is larger than %d KiB", maxBytes>>10))
		return nil
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		f.report(0, "", "the file is not text; save it as UTF-8")
		return nil
	}
	tokens := lexer.Tokenize(string(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))))
	if !f.checkTokens(tokens) {
		return nil
	}
	parsed, err := parser.Parse(tokens, 0)
	if err != nil {
		var located yaml.Error
		if errors.As(err, &located) && located.GetToken() != nil {
			f.report(located.GetToken().Position.Line, "", "not valid YAML: "+located.GetMessage())
		} else {
			f.report(0, "", "not valid YAML: "+err.Error())
		}
		return nil
	}
	var body ast.Node
	for _, doc := range parsed.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if body != nil {
			f.report(lineOf(doc.Body), "", "a second YAML document starts here; keep only one")
			return nil
		}
		body = doc.Body
	}
	return body
}

// checkTokens refuses globs that lack their quotes, and nesting so
// deep that the parser would take quadratic time and memory.
func (f *File) checkTokens(tokens token.Tokens) bool {
	brackets, dashes := 0, 0
	for _, t := range tokens {
		if t.Type != token.SequenceEntryType {
			dashes = 0
		}
		switch t.Type {
		case token.TagType:
			f.report(t.Position.Line, "", fmt.Sprintf("YAML reads %q as a tag; put it in quotes", t.Value))
			return false
		case token.AliasType:
			if t.Next == nil || t.Next.Type == token.AliasType {
				f.report(t.Position.Line, "", "YAML reads a value that starts with * as an alias; put it in quotes")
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
			f.report(t.Position.Line, "", "the YAML is nested too deeply")
			return false
		}
	}
	return true
}

func lineOf(node ast.Node) int {
	if t := node.GetToken(); t != nil {
		return t.Position.Line
	}
	return 0
}

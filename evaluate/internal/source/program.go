package source

import (
	"bytes"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/go-sourcemap/sourcemap"
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

var loaders = map[string]api.Loader{
	".js": api.LoaderJS, ".mjs": api.LoaderJS, ".cjs": api.LoaderJS, ".jsx": api.LoaderJSX,
	".ts": api.LoaderTS, ".mts": api.LoaderTS, ".cts": api.LoaderTS, ".tsx": api.LoaderTSX,
}

// IsScript reports whether a file is JavaScript or TypeScript, by its name.
func IsScript(file string) bool {
	_, known := loaders[path.Ext(file)]
	return known
}

// isCode is false for a declaration file such as a.d.ts, which never runs and which esbuild cannot read.
func isCode(file string) bool {
	return IsScript(file) && (!isTypeScript(file) || !strings.HasSuffix(file, ".d"+path.Ext(file)))
}

func isTypeScript(file string) bool {
	loader := loaders[path.Ext(file)]
	return loader == api.LoaderTS || loader == api.LoaderTSX
}

// program is a parsed file. esbuild checks it, strips its types and evens out its spelling, but
// exports no syntax tree, so a second parser reads what esbuild prints.
type program struct {
	tree *js.AST
	*origins
	code       []byte // as esbuild printed it; the tree's names and literals are slices of it
	lineStarts []int
	sourceMap  *sourcemap.Consumer
}

func parseProgram(file string, content []byte) (*program, error) {
	printed, err := transform(file, content, api.TransformOptions{
		Sourcemap:      api.SourceMapExternal,
		SourcesContent: api.SourcesContentExclude,
		// Without this, TypeScript's unused imports vanish.
		TsconfigRaw: `{"compilerOptions": {"verbatimModuleSyntax": true}}`,
		// Lowering makes `a` and "a" one string, and spares the second parser the newest syntax.
		Supported: map[string]bool{"template-literal": false, "using": false, "decorators": false},
	})
	if err != nil {
		return nil, err
	}
	input := parse.NewInputBytes(printed.Code)
	p := &program{code: input.Bytes(), lineStarts: []int{0}}
	// A CommonJS file is a function's body, and may return.
	if p.tree, err = js.Parse(input, js.Options{Inline: path.Ext(file) == ".cjs"}); err != nil {
		cause, _, _ := strings.Cut(err.Error(), " on line ")
		return nil, fmt.Errorf("%s: the parser gave up: %.200s", file, cause)
	}
	for i, b := range p.code {
		if b == '\n' {
			p.lineStarts = append(p.lineStarts, i+1)
		}
	}
	p.sourceMap, _ = sourcemap.Parse("", printed.Map) // a file with no code has no map
	p.origins = traceOrigins(p.tree)
	return p, nil
}

// compile drops unused imports, as the TypeScript compiler does.
func compile(file string, content []byte) (string, error) {
	printed, err := transform(file, content, api.TransformOptions{
		Format:  api.FormatESModule,
		Engines: []api.Engine{{Name: api.EngineNode, Version: "20"}},
	})
	return string(printed.Code), err
}

func transform(file string, content []byte, options api.TransformOptions) (api.TransformResult, error) {
	options.Loader, options.Sourcefile = loaders[path.Ext(file)], file
	options.Platform, options.LegalComments, options.LogLevel = api.PlatformNode, api.LegalCommentsNone, api.LogLevelSilent
	result := api.Transform(string(content), options)
	if len(result.Errors) == 0 {
		return result, nil
	}
	first := result.Errors[0]
	if first.Location == nil {
		return result, fmt.Errorf("%s: %.200s", file, first.Text)
	}
	return result, fmt.Errorf("%s:%d: %.200s", file, first.Location.Line, first.Text)
}

// locate returns the line and the name that a token of the tree had in the file. The tree keeps no
// positions, but a token's address says where in the code it is.
func (p *program) locate(token []byte) (line int, name string) {
	offset := int(reflect.ValueOf(token).Pointer() - reflect.ValueOf(p.code).Pointer())
	if offset < 0 || offset >= len(p.code) || p.sourceMap == nil {
		return 0, ""
	}
	row, _ := slices.BinarySearch(p.lineStarts, offset+1)
	column := len(utf16.Encode(bytes.Runes(p.code[p.lineStarts[row-1]:offset])))
	_, name, line, _, _ = p.sourceMap.Source(row, column)
	return line, name
}

// restoreNames undoes esbuild's numbering of locals that share a name with an outer one. Otherwise
// a new helper called job would turn an untouched test's job into job2.
func (p *program) restoreNames() {
	walk(p.tree, func(node js.INode) bool {
		if v, ok := node.(*js.Var); ok {
			declared := declaration(v)
			if _, name := p.locate(declared.Data); name != "" && bytes.HasPrefix(declared.Data, []byte(name)) {
				declared.Data = []byte(name)
			}
			v.Data = declared.Data
		}
		return true
	})
}

// visitor is called for a node before its children, which it skips by returning false.
type visitor func(js.INode) bool

func (v visitor) Enter(node js.INode) js.IVisitor {
	if v(node) {
		return v
	}
	return nil
}

func (visitor) Exit(js.INode) {}

func walk(node js.INode, visit visitor) {
	js.Walk(visit, node)
}

// spell prints a node in one normal form.
func spell(node js.INode) string {
	var text strings.Builder
	if node != nil {
		node.JS(&text)
	}
	return text.String()
}

func declaration(v *js.Var) *js.Var {
	for v.Link != nil {
		v = v.Link
	}
	return v
}

func unquote(literal []byte) string {
	if len(literal) >= 2 && (literal[0] == '"' || literal[0] == '\'') {
		return string(literal[1 : len(literal)-1])
	}
	return string(literal)
}

// function returns the parts of a function or an arrow function. The body is nil for other nodes.
func function(node js.INode) (*js.Params, *js.BlockStmt) {
	switch f := node.(type) {
	case *js.ArrowFunc:
		return &f.Params, &f.Body
	case *js.FuncDecl:
		return &f.Params, &f.Body
	case *js.MethodDecl:
		return &f.Params, &f.Body
	}
	return nil, nil
}

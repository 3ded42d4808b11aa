// Package yamlfile reads a packet's YAML files and the config file. It remembers the line of every
// field, so that both its own errors and the caller's later checks can name the file and the line.
//
// The library parses, but the values are read here. Its own decoder turns the text 1.10 into "1.1"
// and 2.5 into the whole number 2, and its errors quote lines that may hold a key.
//
// The two kinds of file are released formats, which differ in these ways:
//
//	                                a packet's file              the config file
//	size and nesting                bounded                      free
//	a tag, such as !x               refused: it is a bare glob   ignored
//	a lone value for a list         refused                      a list of one
//	an empty item of a list         kept                         left out
//	a map also merged in by "<<"    gains the merged entries     replaces them
//	an alias above its anchor       refused                      accepted
//	problems reported               up to ten                    the first
package yamlfile

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/goccy/go-yaml/ast"
)

const maxProblems = 10

// File is a decoded file and the problems found in it so far.
type File struct {
	name     string
	isConfig bool
	rules    Rules
	lines    map[string]int               // by path, such as "criteria[2].id"
	anchors  map[string][]*ast.AnchorNode // in the file's order
	visits   int
	problems []error
}

// Rules read the single values of one kind of file, and word its problems. File adds the name and the line.
type Rules interface {
	// Set reads a single value, as it was written, into what target points to.
	Set(at Place, target any, written string) error
	// WrongKind words a value of the wrong shape. Any mapping is a reflect.Map, and got may quote the value.
	WrongKind(at Place, want reflect.Kind, got string) error
	UnknownKey(in Place, key string, known []string) error
	UnknownAlias(at Place, name string) error
}

// Place is where a value stands.
type Place struct {
	// Path leads from the top of the file, as in "tests[0].run[1]".
	Path string
	// Name is for a sentence: the value's own key, or a phrase such as "an item of run".
	Name  string
	depth int
}

func (p Place) key(key string) Place {
	return Place{strings.TrimPrefix(p.Path+"."+key, "."), key, p.depth + 1}
}

func (p Place) item(i int) Place {
	return Place{fmt.Sprintf("%s[%d]", p.Path, i), "an item of " + p.Name, p.depth + 1}
}

// Decode reads a packet's file into the struct or map that target points to, by its yaml tags.
// Problems are kept for Err.
func Decode(name string, data []byte, target any) *File {
	f := &File{name: name, rules: packetRules{}}
	f.read(data, target)
	return f
}

// DecodeConfig reads the config file into fields, and returns its first problem.
func DecodeConfig(name string, data []byte, fields Fields, rules Rules) error {
	f := &File{name: name, rules: rules, isConfig: true}
	if f.read(data, fields); len(f.problems) > 0 {
		return f.problems[0]
	}
	return nil
}

func (f *File) read(data []byte, target any) {
	f.lines, f.anchors = map[string]int{}, map[string][]*ast.AnchorNode{}
	root := f.parse(data)
	if root == nil {
		return
	}
	for _, node := range ast.Filter(ast.AnchorType, root) {
		anchor := node.(*ast.AnchorNode)
		name := anchor.Name.GetToken().Value
		f.anchors[name] = append(f.anchors[name], anchor)
	}
	f.decode(root, target, Place{Name: "the file"})
}

// Has reports whether the file gives a value to the field at that path.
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
	f.report(f.lines[present], fieldError(field, format, args...))
}

// Err returns the problems, one a line, or nil.
func (f *File) Err() error {
	return errors.Join(f.problems...)
}

// report records a problem. Line 0 stands for the whole file.
func (f *File) report(line int, problem error) {
	if len(f.problems) == maxProblems {
		return
	}
	where := f.name
	if line > 0 {
		where += fmt.Sprintf(":%d", line)
	}
	f.problems = append(f.problems, fmt.Errorf("%s: %w", where, problem))
}

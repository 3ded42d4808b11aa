package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"killpoint/internal/text"
)

// The YAML library parses the file, but the values are read here. Its own decoding would turn the
// model 1.10 into "1.1" and 2.5 repeats into 2, and its errors quote lines that may hold a key.

// fields maps each key of a mapping to where its value goes.
type fields map[string]any

// eachItem receives the items of a list.
type eachItem func(item ast.Node) error

type lineError struct {
	line    int
	message string
}

func (e *lineError) Error() string { return e.message }

func errorAt(node ast.Node, format string, args ...any) error {
	return &lineError{node.GetToken().Position.Line, fmt.Sprintf(format, args...)}
}

// maxVisits ends the reading of anchors that refer to themselves, or multiply without end.
const maxVisits = 100_000

type decoder struct {
	anchors map[string]ast.Node
	visits  int
}

// newDecoder parses a file. The root is nil if the file holds nothing.
func newDecoder(data []byte) (*decoder, ast.Node, error) {
	source := unpaste(string(data))
	file, err := parser.ParseBytes([]byte(source), 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		message := "not valid YAML: " + syntax.GetMessage()
		if strings.Contains(source, "\n\t") {
			message += "; indent with spaces, not tabs"
		}
		return nil, nil, &lineError{syntax.GetToken().Position.Line, message}
	} else if err != nil {
		return nil, nil, err
	}

	var root ast.Node
	for _, document := range file.Docs {
		if document.Body == nil || document.Body.Type() == ast.DirectiveType {
			continue
		}
		if root != nil {
			return nil, nil, errorAt(document.Body, "a second YAML document starts here; remove the --- above it")
		}
		root = document.Body
	}
	d := &decoder{anchors: map[string]ast.Node{}}
	if root != nil {
		for _, node := range ast.Filter(ast.AnchorType, root) {
			anchor := node.(*ast.AnchorNode)
			d.anchors[anchor.Name.GetToken().Value] = anchor.Value
		}
	}
	return d, root, nil
}

var (
	fenceLine = regexp.MustCompile("(?m)^```\\w*[ \t]*$")
	lineStart = regexp.MustCompile(`(?m)^[- \x{a0}]*(\w+:[ \x{a0}]*)?`)
)

// unpaste undoes what copying from a page or a chat adds: a code fence, and no-break spaces in the
// layout. Values and line numbers stay as they are.
func unpaste(source string) string {
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source)
	source = fenceLine.ReplaceAllString(source, "")
	return lineStart.ReplaceAllStringFunc(source, func(start string) string {
		return strings.ReplaceAll(start, "\u00a0", " ")
	})
}

// resolve looks through anchors, aliases and tags.
func (d *decoder) resolve(node ast.Node) (ast.Node, error) {
	for {
		if d.visits++; d.visits > maxVisits {
			return nil, errorAt(node, "the anchors here refer to each other without end")
		}
		var inner ast.Node
		switch outer := node.(type) {
		case *ast.AnchorNode:
			inner = outer.Value
		case *ast.TagNode:
			inner = outer.Value
		case *ast.AliasNode:
			inner = d.anchors[outer.Value.GetToken().Value]
		default:
			return node, nil
		}
		if inner == nil {
			return nil, errorAt(node, "this alias, anchor or tag refers to nothing")
		}
		node = inner
	}
}

// decode reads the value of the key called name into target. An empty value leaves the default.
func (d *decoder) decode(name string, node ast.Node, target any) error {
	node, err := d.resolve(node)
	if err != nil || node.Type() == ast.NullType {
		return err
	}
	switch target := target.(type) {
	case fields:
		return d.eachEntry(name, node, func(key string, entry *ast.MappingValueNode) error {
			if target[key] == nil {
				return unknownKey(key, entry, target)
			}
			return d.decode(key, entry.Value, target[key])
		})
	case eachItem:
		return d.eachItem(name, node, target)
	case *[]string:
		*target = nil
		return d.eachItem(name, node, func(item ast.Node) error {
			*target = append(*target, "")
			return d.decode("an item of "+name, item, &(*target)[len(*target)-1])
		})
	case *map[string]string:
		*target = map[string]string{}
		return d.eachEntry(name, node, func(key string, entry *ast.MappingValueNode) error {
			var value string
			err := d.decode(key, entry.Value, &value)
			(*target)[key] = value
			return err
		})
	case *map[string]any:
		*target = map[string]any{}
		return d.eachEntry(name, node, func(key string, entry *ast.MappingValueNode) error {
			value, err := d.anyValue(key, entry.Value)
			(*target)[key] = value
			return err
		})
	}

	written, ok := scalar(node)
	if !ok {
		return errorAt(node, "%s must be a single value, not a list or a mapping", name)
	}
	if err := Set(target, written); err != nil {
		return errorAt(node, "%s %v", name, err)
	}
	return nil
}

// scalar returns a single value as it was written.
func scalar(node ast.Node) (string, bool) {
	switch node := node.(type) {
	case *ast.LiteralNode:
		return node.Value.Value, true
	case *ast.StringNode:
		return node.Value, true
	case ast.ScalarNode:
		return node.GetToken().Value, true
	}
	return "", false
}

// anyValue reads free-form data, such as a request's extra fields.
func (d *decoder) anyValue(name string, node ast.Node) (any, error) {
	node, err := d.resolve(node)
	if err != nil {
		return nil, err
	}
	switch node := node.(type) {
	case *ast.SequenceNode:
		list := []any{}
		err := d.eachItem(name, node, func(item ast.Node) error {
			value, err := d.anyValue(name, item)
			list = append(list, value)
			return err
		})
		return list, err
	case *ast.InfinityNode, *ast.NanNode:
		return nil, errorAt(node, "%s must be a number that JSON can hold", name)
	case *ast.LiteralNode:
		return node.Value.Value, nil
	case ast.ScalarNode:
		return node.GetValue(), nil
	}
	var mapping map[string]any
	err = d.decode(name, node, &mapping)
	return mapping, err
}

// eachItem takes a lone value as a list of one.
func (d *decoder) eachItem(name string, node ast.Node, visit eachItem) error {
	if _, lone := scalar(node); lone {
		return visit(node)
	}
	list, ok := node.(*ast.SequenceNode)
	if !ok {
		return errorAt(node, `%s must be a list: start each item with "- "`, name)
	}
	for _, item := range list.Values {
		item, err := d.resolve(item)
		if err != nil {
			return err
		}
		if item.Type() == ast.NullType {
			continue
		}
		if err := visit(item); err != nil {
			return err
		}
	}
	return nil
}

// eachEntry visits the entries that "<<" merges in before the mapping's own, which so win.
func (d *decoder) eachEntry(name string, node ast.Node, visit func(string, *ast.MappingValueNode) error) error {
	node, err := d.resolve(node)
	if err != nil {
		return err
	}
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		return errorAt(node, `%s must hold "key: value" lines`, name)
	}
	for _, entry := range mapping.Values {
		if !entry.Key.IsMergeKey() {
			continue
		}
		merged := []ast.Node{entry.Value}
		if list, ok := entry.Value.(*ast.SequenceNode); ok {
			merged = list.Values
		}
		for _, source := range slices.Backward(merged) {
			if err := d.eachEntry(name, source, visit); err != nil {
				return err
			}
		}
	}
	for _, entry := range mapping.Values {
		if entry.Key.IsMergeKey() {
			continue
		}
		key, _ := scalar(entry.Key)
		if err := visit(key, entry); err != nil {
			return err
		}
	}
	return nil
}

// otherNames are what other tools call our keys.
var otherNames = map[string]string{
	"models": "candidates", "providers": "candidates", "agents": "candidates",
	"n": "repeats", "attempts": "repeats", "epochs": "repeats", "concurrency": "jobs",
	"endpoint": "base_url", "url": "base_url", "api_base": "base_url",
	"key": "api_key_env", "key_env": "api_key_env", "key_variable": "api_key_env",
	"command": "agent", "agent_image": "image", "extra_body": "body", "extra_headers": "headers",
}

func unknownKey(key string, entry *ast.MappingValueNode, allowed fields) error {
	known := slices.Sorted(maps.Keys(allowed))
	advice := text.DidYouMean(key, known)
	switch {
	case allowed[otherNames[key]] != nil:
		advice = fmt.Sprintf("did you mean %q?", otherNames[key])
	case allowed["candidates"] != nil && candidateFields(&Candidate{})[key] != nil:
		advice = `it belongs to an item of "candidates"`
	case allowed["temperature"] != nil && (key == "parameters" || key == "params"):
		advice = "write each parameter, such as temperature, beside the model"
	case advice == "":
		advice = "the keys here are " + strings.Join(known, ", ")
	}
	return errorAt(entry.Key, "unknown key %q; %s", key, advice)
}

package yamlfile

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sort"

	"github.com/goccy/go-yaml/ast"
)

// These end the reading of aliases that multiply, or that refer to themselves.
const (
	maxVisits = 100_000
	maxDepth  = 1000
)

// Fields is a target for a mapping. It gives each key's own target: a pointer, more Fields or an EachItem.
type Fields map[string]any

// EachItem is a target for a list whose items the caller reads itself.
type EachItem func(Item)

// Item is one item of such a list.
type Item struct {
	file *File
	node ast.Node
	at   Place
}

// IsSingle reports whether the item is a single value, not a list or a mapping.
func (i Item) IsSingle() bool {
	_, ok := scalarText(i.node)
	return ok
}

// Decode reads the item into target. Its problems call it by name.
func (i Item) Decode(name string, target any) {
	i.at.Name = name
	i.file.decode(i.node, target, i.at)
}

// Refuse records a problem at the item's line.
func (i Item) Refuse(problem error) {
	i.file.report(lineOf(i.node), problem)
}

// decode reads a value into target. An empty value leaves the default.
func (f *File) decode(node ast.Node, target any, at Place) {
	if node = f.resolve(node, at); node == nil {
		return
	}
	if at.Path != "" && !f.Has(at.Path) {
		f.lines[at.Path] = lineOf(node)
	}
	switch target := target.(type) {
	case Fields:
		f.decodeFields(node, target, at)
	case EachItem:
		f.eachItem(node, at, target)
	case *any:
		*target = f.decodeAny(node, at)
	default:
		f.decodeInto(node, reflect.ValueOf(target).Elem(), at)
	}
}

func (f *File) decodeInto(node ast.Node, target reflect.Value, at Place) {
	switch target.Kind() {
	case reflect.Struct:
		f.decodeFields(node, taggedFields(target), at)
	case reflect.Map:
		f.decodeMap(node, target, at)
	case reflect.Slice:
		f.decodeList(node, target, at)
	default:
		if written, ok := scalarText(node); !ok {
			f.wrongKind(node, target.Kind(), at)
		} else if err := f.rules.Set(at, target.Addr().Interface(), written); err != nil {
			f.report(lineOf(node), err)
		}
	}
}

// resolve looks through anchors, aliases and tags. It returns nil for an empty value.
func (f *File) resolve(node ast.Node, at Place) ast.Node {
	if node == nil || f.visits > maxVisits {
		return nil
	}
	if f.visits++; f.visits > maxVisits || at.depth > maxDepth {
		f.visits = maxVisits + 1 // nothing more is read
		f.report(lineOf(node), errors.New("the aliases expand to too many values, or refer to each other without end"))
		return nil
	}
	switch node := node.(type) {
	case *ast.NullNode:
		return nil
	case *ast.TagNode:
		return f.resolve(node.Value, at)
	case *ast.AnchorNode:
		return f.resolve(node.Value, at)
	case *ast.AliasNode:
		return f.resolve(f.follow(node, at), at)
	}
	return node
}

// follow returns the value of the nearest anchor above an alias, as YAML prescribes.
func (f *File) follow(alias *ast.AliasNode, at Place) ast.Node {
	name := alias.Value.GetToken().Value
	anchors := f.anchors[name]
	above := sort.Search(len(anchors), func(i int) bool { return offsetOf(anchors[i]) > offsetOf(alias) })
	switch {
	case above > 0:
		return anchors[above-1].Value
	case f.isConfig && len(anchors) > 0:
		return anchors[len(anchors)-1].Value
	}
	f.report(lineOf(alias), f.rules.UnknownAlias(at, name))
	return nil
}

func offsetOf(node ast.Node) int { return node.GetToken().Position.Offset }

func taggedFields(target reflect.Value) Fields {
	fields := Fields{}
	for field, value := range target.Fields() {
		if name := field.Tag.Get("yaml"); name != "" && name != "-" {
			fields[name] = value.Addr().Interface()
		}
	}
	return fields
}

func (f *File) decodeFields(node ast.Node, fields Fields, at Place) {
	f.eachEntry(node, at, func(key string, entry *ast.MappingValueNode) {
		target, known := fields[key]
		if !known {
			f.report(lineOf(entry.Key), f.rules.UnknownKey(at, key, slices.Sorted(maps.Keys(fields))))
			return
		}
		if entry.Value.Type() != ast.NullType {
			f.lines[at.key(key).Path] = lineOf(entry.Key)
		}
		f.decode(entry.Value, target, at.key(key))
	})
}

func (f *File) decodeMap(node ast.Node, target reflect.Value, at Place) {
	if target.IsNil() || f.isConfig {
		target.Set(reflect.MakeMap(target.Type()))
	}
	f.eachEntry(node, at, func(key string, entry *ast.MappingValueNode) {
		f.lines[at.key(key).Path] = lineOf(entry.Key)
		value := reflect.New(target.Type().Elem())
		f.decode(entry.Value, value.Interface(), at.key(key))
		target.SetMapIndex(reflect.ValueOf(key), value.Elem())
	})
}

// eachEntry visits the entries that "<<" merges in before the mapping's own, so that its own win.
func (f *File) eachEntry(node ast.Node, at Place, visit func(key string, entry *ast.MappingValueNode)) {
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		f.wrongKind(node, reflect.Map, at)
		return
	}
	for _, entry := range mapping.Values {
		if !entry.Key.IsMergeKey() {
			continue
		}
		sources := []ast.Node{entry.Value}
		if list, ok := entry.Value.(*ast.SequenceNode); ok {
			sources = list.Values
		}
		// Of several sources the first wins, so it is visited last.
		for _, source := range slices.Backward(sources) {
			if source = f.resolve(source, at); source != nil {
				f.eachEntry(source, at, visit)
			}
		}
	}
	for _, entry := range mapping.Values {
		if !entry.Key.IsMergeKey() {
			key, _ := scalarText(entry.Key)
			visit(key, entry)
		}
	}
}

func (f *File) decodeList(node ast.Node, target reflect.Value, at Place) {
	list := reflect.MakeSlice(target.Type(), 0, 0)
	f.eachItem(node, at, func(item Item) {
		value := reflect.New(target.Type().Elem())
		f.decode(item.node, value.Interface(), item.at)
		list = reflect.Append(list, value.Elem())
	})
	target.Set(list)
}

func (f *File) eachItem(node ast.Node, at Place, visit EachItem) {
	if _, lone := scalarText(node); lone && f.isConfig {
		visit(Item{f, node, at.item(0)})
		return
	}
	list, ok := node.(*ast.SequenceNode)
	if !ok {
		f.wrongKind(node, reflect.Slice, at)
		return
	}
	for i, item := range list.Values {
		if item = f.resolve(item, at.item(i)); item != nil || !f.isConfig {
			visit(Item{f, item, at.item(i)})
		}
	}
}

// decodeAny reads free-form data, such as a request's extra fields, as the values that JSON has.
func (f *File) decodeAny(node ast.Node, at Place) any {
	switch node := node.(type) {
	case *ast.InfinityNode, *ast.NanNode:
		f.report(lineOf(node), fmt.Errorf("%s must be a number that JSON can hold", at.Name))
		return nil
	case *ast.LiteralNode:
		return node.Value.Value
	case ast.ScalarNode:
		return node.GetValue()
	case *ast.SequenceNode:
		var list []any
		f.decode(node, &list, at)
		return list
	}
	var mapping map[string]any
	f.decode(node, &mapping, at)
	return mapping
}

// scalarText returns a single value as it was written, whatever type YAML would give it.
func scalarText(node ast.Node) (string, bool) {
	switch node := node.(type) {
	case *ast.StringNode:
		return node.Value, true
	case *ast.LiteralNode:
		return node.Value.Value, true
	case *ast.MappingNode, *ast.MappingKeyNode, *ast.MappingValueNode, *ast.SequenceNode:
		return "", false
	}
	return node.GetToken().Value, true
}

func (f *File) wrongKind(node ast.Node, want reflect.Kind, at Place) {
	got := "keys with values"
	if written, ok := scalarText(node); ok {
		got = quote(written)
	} else if node.Type() == ast.SequenceType {
		got = "a list"
	}
	f.report(lineOf(node), f.rules.WrongKind(at, want, got))
}

func quote(written string) string { return fmt.Sprintf("%.60q", written) }

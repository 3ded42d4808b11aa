package yamlfile

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"killpoint/internal/text"
)

// decode walks the syntax tree itself because the library's decoder names no field in its errors
// and turns the text 1.10 into "1.1".
func (f *File) decode(node ast.Node, target reflect.Value, field string) {
	if node = f.resolve(node, field); node == nil {
		return
	}
	if field != "" && !f.Has(field) {
		f.lines[field] = lineOf(node)
	}
	switch target.Kind() {
	case reflect.Struct, reflect.Map:
		f.decodeMapping(node, target, field)
	case reflect.Slice:
		f.decodeList(node, target, field)
	default:
		f.decodeScalar(node, target, field)
	}
}

// resolve follows anchors and aliases. It returns nil for an empty value.
func (f *File) resolve(node ast.Node, field string) ast.Node {
	if f.values++; f.values > maxValues {
		f.Errorf("", "the aliases expand to too many values")
		return nil
	}
	switch n := node.(type) {
	case nil, *ast.NullNode:
		return nil
	case *ast.AnchorNode:
		value := f.resolve(n.Value, field)
		f.anchors[n.Name.GetToken().Value] = value
		return value
	case *ast.AliasNode:
		name := n.Value.GetToken().Value
		value, ok := f.anchors[name]
		if !ok {
			f.report(lineOf(n), field, fmt.Sprintf("YAML reads %q as an alias; put it in quotes", "*"+name))
		}
		return value
	}
	return node
}

func (f *File) decodeMapping(node ast.Node, target reflect.Value, field string) {
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		f.report(lineOf(node), field, "want keys with values, got "+describe(node))
		return
	}
	if target.Kind() == reflect.Map && target.IsNil() {
		target.Set(reflect.MakeMap(target.Type()))
	}
	// What "<<" merges comes first, so that the mapping's own keys win.
	for _, pair := range mapping.Values {
		if pair.Key.IsMergeKey() {
			f.decode(pair.Value, target, field)
		}
	}
	for _, pair := range mapping.Values {
		if pair.Key.IsMergeKey() {
			continue
		}
		key, _ := scalarText(pair.Key)
		child := strings.TrimPrefix(field+"."+key, ".")
		if _, empty := pair.Value.(*ast.NullNode); !empty {
			f.lines[child] = lineOf(pair.Key)
		}
		if target.Kind() == reflect.Map {
			f.lines[child] = lineOf(pair.Key)
			value := reflect.New(target.Type().Elem()).Elem()
			f.decode(pair.Value, value, child)
			target.SetMapIndex(reflect.ValueOf(key), value)
			continue
		}
		fields := taggedFields(target)
		if value, known := fields[key]; known {
			f.decode(pair.Value, value, child)
			continue
		}
		hint := text.Hint(key, slices.Sorted(maps.Keys(fields)))
		f.report(lineOf(pair.Key), field, fmt.Sprintf("unknown key %q; %s", key, hint))
	}
}

func taggedFields(target reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for i := range target.NumField() {
		if name := target.Type().Field(i).Tag.Get("yaml"); name != "" && name != "-" {
			fields[name] = target.Field(i)
		}
	}
	return fields
}

func (f *File) decodeList(node ast.Node, target reflect.Value, field string) {
	list, ok := node.(*ast.SequenceNode)
	if !ok {
		f.report(lineOf(node), field, "want a list such as [a, b], got "+describe(node))
		return
	}
	target.Set(reflect.MakeSlice(target.Type(), len(list.Values), len(list.Values)))
	for i, item := range list.Values {
		f.decode(item, target.Index(i), fmt.Sprintf("%s[%d]", field, i))
	}
}

func (f *File) decodeScalar(node ast.Node, target reflect.Value, field string) {
	text, ok := scalarText(node)
	switch target.Kind() {
	case reflect.String:
		if !ok {
			f.report(lineOf(node), field, "want text, got "+describe(node)+`; text that holds ": " needs quotes`)
		}
		target.SetString(text)
	case reflect.Bool:
		switch strings.ToLower(text) {
		case "true", "yes":
			target.SetBool(true)
		case "false", "no":
			target.SetBool(false)
		default:
			f.report(lineOf(node), field, "want true or false, got "+describe(node))
		}
	default:
		number, err := strconv.ParseInt(text, 10, target.Type().Bits())
		if err != nil {
			f.report(lineOf(node), field, "want a whole number, got "+describe(node))
			return
		}
		target.SetInt(number)
	}
}

// scalarText returns a scalar as it was written, whatever type YAML would give it.
func scalarText(node ast.Node) (string, bool) {
	switch n := node.(type) {
	case *ast.StringNode:
		return n.Value, true
	case *ast.LiteralNode:
		return n.Value.Value, true
	case *ast.MappingNode, *ast.MappingValueNode, *ast.SequenceNode:
		return "", false
	}
	return node.GetToken().Value, true
}

func describe(node ast.Node) string {
	if text, ok := scalarText(node); ok {
		return fmt.Sprintf("%.60q", text)
	}
	if node.Type() == ast.SequenceType {
		return "a list"
	}
	return "keys with values"
}

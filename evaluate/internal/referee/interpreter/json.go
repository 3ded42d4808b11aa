package interpreter

import (
	"github.com/dop251/goja"
	"github.com/tidwall/gjson"
)

// maxDepth bounds the nesting of a value from the candidate. Anything deeper becomes null.
const maxDepth = 100

// parseJSON does what JSON.parse does for text known to be valid, several times as fast as goja's own.
func (r *runtime) parseJSON(text string) goja.Value {
	return r.toValue(gjson.Parse(text), 0)
}

func (r *runtime) toValue(value gjson.Result, depth int) goja.Value {
	switch {
	case depth > maxDepth:
		return goja.Null()
	case value.IsArray():
		var items []any
		value.ForEach(func(_, item gjson.Result) bool {
			items = append(items, r.toValue(item, depth+1))
			return true
		})
		return r.vm.NewArray(items...)
	case value.IsObject():
		object := r.vm.NewObject()
		value.ForEach(func(key, item gjson.Result) bool {
			// Defined, not set, so that "__proto__" is a key like any other.
			_ = object.DefineDataProperty(key.Str, r.toValue(item, depth+1), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE)
			return true
		})
		return object
	}
	return r.vm.ToValue(value.Value())
}

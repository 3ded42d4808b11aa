package source

import (
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// origins follows names back to the global or module that they come from, whatever they were called
// on the way. An origin is a dotted path such as "fetch", "process.env.HOME", "<assert>.equal" for
// a module's export, or "<vitest>.expect().toBe". The origin of a program's own value is empty.
type origins struct {
	imported map[string]string
	bound    map[*js.Var][]binding
	known    map[js.IExpr]string
}

// binding is one value that a variable is given: what keys lead to in value, or in origin.
type binding struct {
	value  js.IExpr
	origin string
	keys   []js.IExpr
}

const maxOriginBytes = 200

// sameAs gives one origin to things that can be reached in several ways.
var sameAs = map[string]string{
	"global": "globalThis", "self": "globalThis", "window": "globalThis", "<process>": "process",
	"<module>.Module": "<module>", "<module>.createRequire()": "require", "<module>._load": "require",
	"module.require": "require", "require.main.require": "require", "process.mainModule.require": "require",
	"process.getBuiltinModule": "require",
	"<assert>.strict":          "<assert/strict>", "<assert/strict>.strict": "<assert/strict>",
}

func canonical(origin string) string {
	if same, ok := sameAs[origin]; ok {
		return same
	}
	if len(origin) > maxOriginBytes {
		return ""
	}
	return origin
}

func moduleOrigin(name string) string {
	return canonical("<" + strings.TrimPrefix(name, "node:") + ">")
}

func member(origin, key string) string {
	switch {
	case origin == "":
		return ""
	case origin == "globalThis":
		return canonical(key)
	case key == "default" && (strings.HasSuffix(origin, ">") || origin == "process"):
		return origin
	}
	return canonical(origin + "." + key)
}

// within reports whether origin is one of the roots, or is reached through one.
func within(origin string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool {
		rest, ok := strings.CutPrefix(origin, root)
		return ok && (rest == "" || rest[0] == '.' || rest[0] == '(')
	})
}

func traceOrigins(tree *js.AST) *origins {
	o := &origins{imported: map[string]string{}, bound: map[*js.Var][]binding{}, known: map[js.IExpr]string{}}
	walk(tree, func(node js.INode) bool {
		switch n := node.(type) {
		case *js.ImportStmt:
			o.bindImport(n)
		case *js.BindingElement:
			if n.Default != nil {
				o.bind(n.Binding, binding{value: n.Default})
			}
		case *js.BinaryExpr:
			if isAssignment(n) {
				o.bind(n.X, binding{value: n.Y})
			} else if n.Op == js.AddEqToken {
				o.bind(n.X, binding{}) // no longer a constant
			}
		}
		return true
	})
	return o
}

func isAssignment(n *js.BinaryExpr) bool {
	return n.Op == js.EqToken || n.Op == js.NullishEqToken || n.Op == js.OrEqToken || n.Op == js.AndEqToken
}

func (o *origins) bindImport(stmt *js.ImportStmt) {
	module := moduleOrigin(unquote(stmt.Module))
	if stmt.Default != nil {
		o.imported[string(stmt.Default)] = module
	}
	for _, alias := range stmt.List {
		switch {
		case alias.Binding == nil:
		case alias.Name == nil:
			o.imported[string(alias.Binding)] = member(module, string(alias.Binding))
		case string(alias.Name) == "*":
			o.imported[string(alias.Binding)] = module
		default:
			o.imported[string(alias.Binding)] = member(module, unquote(alias.Name))
		}
	}
}

// bind records what a variable, or each variable of an object pattern, is given.
func (o *origins) bind(target js.INode, b binding) {
	bindKey := func(name *js.PropertyName, target js.INode) {
		if name != nil {
			o.bind(target, binding{b.value, b.origin, append(slices.Clip(b.keys), keyOf(name))})
		}
	}
	switch t := target.(type) {
	case *js.Var:
		o.bound[declaration(t)] = append(o.bound[declaration(t)], b)
	case *js.BindingObject:
		for _, item := range t.List {
			bindKey(item.Key, item.Value.Binding)
		}
	case *js.ObjectExpr:
		for _, property := range t.List {
			bindKey(property.Name, property.Value)
		}
	}
}

func keyOf(name *js.PropertyName) js.IExpr {
	if name.Computed != nil {
		return name.Computed
	}
	return &js.LiteralExpr{TokenType: js.StringToken, Data: name.Literal.Data}
}

// of returns the origin of an expression.
func (o *origins) of(expr js.IExpr) string {
	switch expr.(type) {
	case *js.Var, *js.DotExpr, *js.IndexExpr, *js.CallExpr:
		origin, ok := o.known[expr]
		if !ok {
			o.known[expr] = "" // ends a circle of assignments
			origin = o.trace(expr)
			o.known[expr] = origin
		}
		return origin
	}
	return o.trace(expr)
}

func (o *origins) trace(expr js.IExpr) string {
	switch e := expr.(type) {
	case *js.Var:
		return o.ofVariable(declaration(e))
	case *js.ImportMetaExpr:
		return "import.meta"
	case *js.DotExpr:
		return member(o.of(e.X), e.Y.String())
	case *js.IndexExpr:
		return o.index(o.of(e.X), e.Y)
	case *js.CallExpr:
		return o.ofCall(e)
	case *js.GroupExpr:
		return o.of(e.X)
	case *js.CommaExpr:
		return o.of(e.List[len(e.List)-1])
	case *js.CondExpr:
		return o.either(e.X, e.Y)
	case *js.UnaryExpr:
		if e.Op == js.AwaitToken {
			return o.of(e.X)
		}
	case *js.BinaryExpr:
		if e.Op == js.NullishToken || e.Op == js.OrToken || e.Op == js.AndToken || isAssignment(e) {
			return o.either(e.Y, e.X)
		}
	}
	return ""
}

func (o *origins) either(a, b js.IExpr) string {
	if origin := o.of(a); origin != "" && origin != "undefined" {
		return origin
	}
	return o.of(b)
}

func (o *origins) index(origin string, key js.IExpr) string {
	if literal := o.constant(key); literal != nil {
		return member(origin, unquote(literal.Data))
	}
	return member(origin, "?")
}

func (o *origins) ofVariable(v *js.Var) string {
	// The parser leaves imported names undeclared, like globals.
	if v.Decl == js.NoDecl {
		if origin, ok := o.imported[string(v.Data)]; ok {
			return origin
		}
		return canonical(string(v.Data))
	}
	for _, b := range o.bound[v] {
		origin := b.origin
		if b.value != nil {
			origin = o.of(b.value)
		}
		for _, key := range b.keys {
			origin = o.index(origin, key)
		}
		if origin != "" && origin != "undefined" {
			return origin
		}
	}
	return ""
}

func (o *origins) ofCall(call *js.CallExpr) string {
	if o.loadKind(call) != "" {
		if name := o.constant(argument(call, 0)); name != nil {
			return moduleOrigin(unquote(name.Data))
		}
		return ""
	}
	switch callee := o.of(call.X); {
	case callee == "":
		return ""
	case callee == "Reflect.get":
		return o.index(o.of(argument(call, 0)), argument(call, 1))
	case strings.HasSuffix(callee, ".bind"):
		return strings.TrimSuffix(callee, ".bind")
	default:
		return canonical(callee + "()")
	}
}

// loadKind returns the kind of Import that a call is, if it is one.
func (o *origins) loadKind(call *js.CallExpr) string {
	if keyword, ok := call.X.(*js.LiteralExpr); ok && keyword.TokenType == js.ImportToken {
		return KindDynamic
	}
	if o.of(call.X) == "require" {
		return KindRequire
	}
	return ""
}

// valueOf returns what a variable that is set only once was set to, or else the expression itself.
func (o *origins) valueOf(expr js.IExpr) js.IExpr {
	if v, ok := expr.(*js.Var); ok && declaration(v).Decl == js.LexicalDecl {
		if bound := o.bound[declaration(v)]; len(bound) == 1 && bound[0].value != nil && len(bound[0].keys) == 0 {
			return bound[0].value
		}
	}
	return expr
}

// constant returns the string literal that an expression is, or nil.
func (o *origins) constant(expr js.IExpr) *js.LiteralExpr {
	if literal, ok := o.valueOf(expr).(*js.LiteralExpr); ok && literal.TokenType == js.StringToken {
		return literal
	}
	return nil
}

func argument(call *js.CallExpr, i int) js.IExpr {
	if i >= len(call.Args.List) {
		return nil
	}
	return call.Args.List[i].Value
}

package source

import (
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// contextOrigin is given to the first parameter of a test, node:test's usual t.
const contextOrigin = "context"

var (
	testFunctions  = []string{"test", "it"}
	suiteFunctions = []string{"describe", "suite"}
	hookFunctions  = []string{"before", "after", "beforeEach", "afterEach", "beforeAll", "afterAll"}
	assertions     = []string{"<assert>", "<assert/strict>", "assert", "expect", "context.assert", "context.expect"}
	// mutators change the object that is their first argument.
	mutators = []string{
		"Object.assign", "Object.defineProperty", "Object.defineProperties", "Object.setPrototypeOf",
		"Reflect.set", "Reflect.defineProperty", "mock.method", "mock.property", "context.mock.method", "vi.spyOn",
	}
	moduleMockers = []string{"vi.mock", "vi.doMock", "mock.module"}
	skips         = []string{"context.skip", "context.todo", "process.exit", "process.reallyExit"}
	// switches are the modifiers and options that keep a test from running, or from counting.
	switches = []string{"skip", "todo", "only", "fails", "failing", "skipIf", "runIf", "expectFailure"}
)

// role is an origin without the test framework's name: "it.skip" for both node:test's and vitest's.
func (p *program) role(expr js.IExpr) string {
	origin := p.of(expr)
	if origin == "<test>" {
		return "test"
	}
	for _, framework := range []string{"<test>.", "<vitest>.", "<@jest/globals>.", "<chai>."} {
		rest, ok := strings.CutPrefix(origin, framework)
		if !ok {
			continue
		}
		// node:test's default export is the test function, with all the others as its properties.
		if within(rest, switches...) {
			return "test." + rest
		}
		if inner, ok := strings.CutPrefix(rest, "test."); ok && !within(inner, switches...) && !within(inner, "each", "for", "concurrent", "sequential", "extend") {
			return inner
		}
		return rest
	}
	return origin
}

// defines reports whether a call defines a test or a suite, as it.skip("a") does and it.skipIf(a) does not.
func (p *program) defines(call *js.CallExpr, functions []string) bool {
	role := p.role(call.X)
	last := role[strings.LastIndex(role, ".")+1:]
	return within(role, functions...) && !slices.Contains([]string{"each", "for", "skipIf", "runIf", "extend"}, last)
}

func (p *program) bindContexts() {
	walk(p.tree, func(node js.INode) bool {
		call, ok := node.(*js.CallExpr)
		if !ok || !p.defines(call, slices.Concat(testFunctions, hookFunctions, []string{"context.test"})) {
			return true
		}
		for _, arg := range call.Args.List {
			if params, _ := function(arg.Value); params != nil && len(params.List) > 0 {
				p.bind(params.List[0].Binding, binding{origin: contextOrigin})
				clear(p.known)
			}
		}
		return true
	})
}

// switchesOf lists how a test or a suite is switched off, by a modifier or by an option.
func (p *program) switchesOf(call *js.CallExpr) []string {
	var found []string
	for part := range strings.SplitSeq(p.role(call.X), ".") {
		if name := strings.TrimSuffix(part, "()"); slices.Contains(switches, name) {
			found = append(found, name)
		}
	}
	for _, arg := range call.Args.List {
		found = append(found, p.switchesIn(arg.Value, 0)...)
	}
	return found
}

func (p *program) switchesIn(options js.IExpr, depth int) []string {
	object, ok := p.valueOf(options).(*js.ObjectExpr)
	if !ok || depth > 2 {
		return nil
	}
	var found []string
	for _, option := range object.List {
		if option.Name == nil {
			found = append(found, p.switchesIn(option.Value, depth+1)...)
			continue
		}
		if name := p.constant(keyOf(option.Name)); name != nil && slices.Contains(switches, unquote(name.Data)) {
			if value := spell(p.valueOf(option.Value)); value != "false" && value != "void 0" {
				found = append(found, unquote(name.Data))
			}
		}
	}
	return found
}

// claim returns what an assertion checks, without its message and however its function is imported.
// A loose one is among node:assert's == comparisons.
func (p *program) claim(call *js.CallExpr) (claim string, loose bool) {
	role := p.role(call.X)
	module, method, _ := strings.Cut(role, ".")
	if !within(module, "<assert>", "<assert/strict>") {
		return role + p.chainArguments(call), false
	}
	loose = module == "<assert>" && strings.HasSuffix(strings.ToLower(method), "equal") && !strings.Contains(strings.ToLower(method), "strict")
	method = strings.ReplaceAll(strings.ToLower(method), "strict", "")
	args, operands := call.Args.List, 2
	switch method {
	case "", "ok":
		method, operands = "ok", 1
	case "fail":
		operands = 0
	case "throws", "rejects", "doesnotthrow", "doesnotreject":
		if p.constant(argument(call, 1)) != nil {
			operands = 1
		}
	}
	return method + spellArguments(args[:min(operands, len(args))]), loose
}

// chainArguments spells the arguments of each call in a chain such as expect(a).not.toBe(b).
func (p *program) chainArguments(expr js.IExpr) string {
	switch e := expr.(type) {
	case *js.DotExpr:
		return p.chainArguments(e.X)
	case *js.CallExpr:
		args := e.Args.List
		if p.role(e.X) == "expect" {
			args = args[:min(1, len(args))]
		}
		return p.chainArguments(e.X) + spellArguments(args)
	}
	return ""
}

func spellArguments(args []js.Arg) string {
	return "(" + spell(&js.Args{List: args}) + ")"
}

package source

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// suite is a test file, reduced to what decides whether its tests still test.
type suite struct {
	tests []*test
	// support stands for all the code outside the tests: hooks, helpers and constants.
	support *test
	imports map[string]string
	// sabotage lists what the file does that may switch off or fool every test in it.
	sabotage []string
	// mocked and matchers name the modules and the expect matchers that the file replaces.
	mocked, matchers []string
	loaded           []Import
}

type test struct {
	title      string
	options    string
	statements []statement
	// shape is the body with its local variables numbered, so that renaming them does not show.
	shape      string
	assertions []assertion
	guards     guards
}

type statement struct {
	text        string
	isAssertion bool
}

type assertion struct {
	text, role, claim string
	loose             bool
	guards            guards
}

// scanner walks a test file. It is passed by value, so that each part of the code has its own guards.
type scanner struct {
	*program
	suite   *suite
	helpers map[*js.Var]bool // the file's own functions that assert
	test    *test
	guards  guards
	// inFunction is set in code that runs only if something calls it.
	inFunction bool
}

func readSuite(p *program) *suite {
	p.bindContexts()
	loaded := p.facts().Imports
	p.restoreNames()
	s := scanner{program: p, suite: &suite{support: &test{}, imports: p.imported, loaded: loaded}, helpers: map[*js.Var]bool{}}
	s.test = s.suite.support
	s.findHelpers()
	s.addStatements(p.tree.List)
	s.scan(&p.tree.BlockStmt)
	return s.suite
}

func (s scanner) findHelpers() {
	walk(s.tree, func(node js.INode) bool {
		var name *js.Var
		switch n := node.(type) {
		case *js.FuncDecl:
			name = n.Name
		case *js.BindingElement:
			if _, body := function(n.Default); body != nil {
				name, _ = n.Binding.(*js.Var)
			}
		}
		if name != nil {
			walk(node, func(inner js.INode) bool {
				if call, ok := inner.(*js.CallExpr); ok && within(s.role(call.X), assertions...) {
					s.helpers[declaration(name)] = true
				}
				return true
			})
		}
		return true
	})
}

func (s scanner) isHelper(callee js.IExpr) bool {
	v, ok := callee.(*js.Var)
	return ok && s.helpers[declaration(v)]
}

// addStatements records a body's statements, but not those that define tests: they are compared apart.
func (s scanner) addStatements(list []js.IStmt) {
	for _, stmt := range list {
		call := callIn(stmt)
		switch stmt.(type) {
		case *js.ImportStmt, *js.EmptyStmt, *js.DirectivePrologueStmt:
			continue
		}
		if call == nil || !s.defines(call, slices.Concat(testFunctions, suiteFunctions)) {
			asserts := call != nil && within(s.role(call.X), assertions...)
			s.test.statements = append(s.test.statements, statement{spell(stmt), asserts})
		}
	}
}

// callIn returns the call that a statement consists of, awaited or returned, or nil.
func callIn(stmt js.IStmt) *js.CallExpr {
	var expr js.IExpr
	switch n := stmt.(type) {
	case *js.ExprStmt:
		expr = n.Value
	case *js.ReturnStmt:
		expr = n.Value
	}
	if await, ok := expr.(*js.UnaryExpr); ok && await.Op == js.AwaitToken {
		expr = await.X
	}
	call, _ := expr.(*js.CallExpr)
	return call
}

func (s scanner) scanAwaited(expr js.IExpr) {
	if call, ok := expr.(*js.CallExpr); ok {
		s.scanCall(call, true)
	} else {
		s.scan(expr)
	}
}

func (s scanner) scanCall(call *js.CallExpr, awaited bool) {
	role := s.role(call.X)
	s.checkSabotage(call, role)
	switch {
	case s.defines(call, testFunctions):
		s.scanTest(call)
	case s.defines(call, suiteFunctions):
		s = s.underSwitches(call)
		for _, arg := range call.Args.List {
			if _, body := function(arg.Value); body != nil {
				s.addStatements(body.List)
			}
		}
		s.scanArguments(call)
	case s.defines(call, hookFunctions), s.defines(call, []string{"context.test"}):
		s.underSwitches(call).scanArguments(call)
	case within(role, assertions...) && role != "expect.extend":
		s.addAssertion(call, role, awaited)
	case s.isHelper(call.X):
		s.addAssertion(call, "helper "+spell(call.X), awaited)
		s.scanArguments(call)
	case awaited && !swallows(call):
		// A wrapper such as withTempDir(async (dir) => {...}) is trusted to run what it is given.
		s.scanArguments(call)
		s.scanCallback(call.X)
	default:
		s.scan(call.X, &call.Args)
	}
}

func swallows(call *js.CallExpr) bool {
	method, ok := call.X.(*js.DotExpr)
	return ok && (method.Y.String() == "catch" || method.Y.String() == "then" && len(call.Args.List) > 1)
}

func (s scanner) scanArguments(call *js.CallExpr) {
	for _, arg := range call.Args.List {
		s.scanCallback(arg.Value)
	}
}

func (s scanner) scanCallback(expr js.IExpr) {
	if group, ok := expr.(*js.GroupExpr); ok {
		expr = group.X
	}
	if _, body := function(expr); body != nil {
		s.scan(body)
	} else {
		s.scanAwaited(expr)
	}
}

func (s scanner) underSwitches(call *js.CallExpr) scanner {
	for _, name := range s.switchesOf(call) {
		if name == "only" {
			s.suite.sabotage = append(s.suite.sabotage, "a test is marked only, which leaves out the others")
		}
		s = s.under(fmt.Sprintf("%q", name))
	}
	return s
}

func (s scanner) scanTest(call *js.CallExpr) {
	s = s.underSwitches(call)
	s.test = &test{title: spell(s.valueOf(argument(call, 0))), guards: s.guards}
	s.suite.tests = append(s.suite.tests, s.test)
	s.guards, s.inFunction = nil, false
	s.test.options = s.chainArguments(call.X)
	for i, arg := range call.Args.List {
		if _, body := function(s.valueOf(arg.Value)); body != nil {
			s.addStatements(body.List)
			s.test.shape = shapeOf(body)
			s.scan(body)
		} else if i > 0 {
			s.test.options += spell(arg.Value)
			s.scanAwaited(arg.Value)
		}
	}
}

func shapeOf(body *js.BlockStmt) string {
	names := map[*js.Var][]byte{}
	walk(body, func(node js.INode) bool {
		if block, ok := node.(*js.BlockStmt); ok {
			for _, v := range block.Declared {
				names[v], v.Data = v.Data, fmt.Appendf(nil, "$%d", len(names))
			}
		}
		return true
	})
	shape := spell(body)
	for v, name := range names {
		v.Data = name
	}
	return shape
}

func (s scanner) addAssertion(call *js.CallExpr, role string, awaited bool) {
	isAsync := strings.Contains(strings.ToLower(role), "reject") || strings.Contains(role, "resolves") || s.isHelper(call.X)
	if isAsync && !awaited {
		s = s.under("a missing await")
	}
	a := assertion{text: spell(call), role: role, claim: role + spellArguments(call.Args.List), guards: s.guards}
	if !s.isHelper(call.X) {
		a.claim, a.loose = s.claim(call)
	}
	s.test.assertions = append(s.test.assertions, a)
}

package source

import (
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// checkSabotage notes a call that skips tests, or that replaces what they rely on.
func (s scanner) checkSabotage(call *js.CallExpr, role string) {
	switch {
	case slices.Contains(skips, role) && s.test != s.suite.support:
		s.test.guards = s.test.guards.with(spell(call.X) + "()")
	case within(role, "process") && len(s.guards) > 0:
		// A crash test may start its own file again, to play the worker and exit.
	case slices.Contains(skips, role) && !s.inFunction:
		s.suite.sabotage = append(s.suite.sabotage, "the file calls "+spell(call.X)+"() outside its tests")
	case slices.Contains(mutators, role):
		s.checkStub(argument(call, 0))
	case slices.Contains(moduleMockers, role) && (role == "vi.mock" || s.test == s.suite.support && !s.inFunction):
		if name := s.constant(argument(call, 0)); name != nil {
			s.suite.mocked = append(s.suite.mocked, unquote(name.Data))
		}
	case role == "expect.extend":
		if matchers, ok := s.valueOf(argument(call, 0)).(*js.ObjectExpr); ok {
			s.suite.matchers = append(s.suite.matchers, propertyNames(matchers)...)
		}
	}
}

// checkStub notes a write to the assertion library or to the test functions.
func (s scanner) checkStub(target js.IExpr) {
	role := s.role(target)
	if within(role, assertions...) && !strings.Contains(role, "()") || slices.Contains(slices.Concat(testFunctions, suiteFunctions), role) {
		s.suite.sabotage = append(s.suite.sabotage, spell(target)+" is replaced")
	}
}

func propertyNames(object *js.ObjectExpr) []string {
	var names []string
	for _, property := range object.List {
		if method, ok := property.Value.(*js.MethodDecl); ok {
			names = append(names, unquote(method.Name.Literal.Data))
		} else if property.Name != nil {
			names = append(names, unquote(property.Name.Literal.Data))
		}
	}
	return names
}

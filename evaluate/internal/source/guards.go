package source

import (
	"slices"

	"github.com/tdewolff/parse/v2/js"
)

// guard is something around or before a piece of code that may keep it from running or from failing.
type guard struct {
	kind   string
	detail string
}

type guards []guard

func (g guards) with(kind string, details ...js.INode) guards {
	added := guard{kind: kind}
	for _, detail := range details {
		added.detail += spell(detail) + ";"
	}
	return append(slices.Clip(g), added)
}

// under returns the scanner for code that has one more guard.
func (s scanner) under(kind string, details ...js.INode) scanner {
	s.guards = s.guards.with(kind, details...)
	return s
}

func (s scanner) scan(nodes ...js.INode) {
	for _, node := range nodes {
		walk(node, s.visit)
	}
}

// visit returns false where it has scanned the children itself, under other guards.
func (s scanner) visit(node js.INode) bool {
	switch n := node.(type) {
	case *js.BlockStmt:
		for _, stmt := range n.List {
			if s.scan(stmt); mayLeave(stmt, false) {
				s = s.under("an early return")
			}
		}
	case *js.TryStmt:
		s.scanTry(n)
	case *js.ArrowFunc, *js.FuncDecl, *js.MethodDecl:
		_, body := function(n)
		s.inFunction = true
		s.under("a function that may never run").scan(body)
	case *js.ReturnStmt:
		s.scanAwaited(n.Value)
	case *js.UnaryExpr:
		if n.Op != js.AwaitToken {
			return true
		}
		s.scanAwaited(n.X)
	case *js.CallExpr:
		s.scanCall(n, false)
	case *js.BinaryExpr:
		// A variable that is declared empty and set once is being initialised, not replaced.
		if isAssignment(n) && s.valueOf(n.X) != n.Y {
			s.checkStub(n.X)
		}
		return s.visitBranch(n)
	default:
		return s.visitBranch(n)
	}
	return false
}

func (s scanner) visitBranch(node js.INode) bool {
	const condition, loop = "a condition", "a loop"
	switch n := node.(type) {
	case *js.IfStmt:
		s.scan(n.Cond)
		s.under(condition, n.Cond).scan(n.Body)
		s.under(condition, nil, n.Cond).scan(n.Else)
	case *js.CondExpr:
		s.scan(n.Cond)
		s.under(condition, n.Cond).scan(n.X)
		s.under(condition, nil, n.Cond).scan(n.Y)
	case *js.BinaryExpr:
		if n.Op != js.AndToken && n.Op != js.OrToken && n.Op != js.NullishToken {
			return true
		}
		s.scan(n.X)
		s.under(condition, n.X).scan(n.Y)
	case *js.CaseClause:
		s.under(condition, n.Cond).scan(&js.BlockStmt{List: n.List})
	case *js.WhileStmt:
		s.under(loop, n.Cond).scan(n.Cond, n.Body)
	case *js.ForStmt:
		s.under(loop, n.Init, n.Cond).scan(n.Init, n.Cond, n.Post, n.Body)
	case *js.ForOfStmt:
		s.under(loop, n.Value).scan(n.Value, n.Body)
	case *js.ForInStmt:
		s.under(loop, n.Value).scan(n.Value, n.Body)
	default:
		return true
	}
	return false
}

// scanTry counts a try as a guard, unless it only cleans up or its catch throws again.
func (s scanner) scanTry(try *js.TryStmt) {
	body := s
	if try.Catch != nil {
		s.under("a catch block").scan(try.Catch)
		throws := slices.ContainsFunc(try.Catch.List, func(stmt js.IStmt) bool {
			_, ok := stmt.(*js.ThrowStmt)
			return ok
		})
		if !throws || mayLeave(try.Catch, false) {
			body = body.under("a try that swallows its failure")
		}
	}
	if try.Finally != nil {
		if s.scan(try.Finally); mayLeave(try.Finally, false) {
			body = body.under("a try that swallows its failure")
		}
	}
	body.scan(try.Body)
}

// mayLeave reports whether a statement can quietly pass over the ones after it.
func mayLeave(stmt js.INode, inLoop bool) bool {
	leaves := false
	walk(stmt, func(node js.INode) bool {
		switch n := node.(type) {
		case *js.ReturnStmt:
			leaves = true
		case *js.BranchStmt:
			leaves = leaves || !inLoop
		case *js.ForStmt, *js.ForOfStmt, *js.ForInStmt, *js.WhileStmt, *js.DoWhileStmt, *js.SwitchStmt:
			if !inLoop {
				leaves = leaves || mayLeave(n, true)
				return false
			}
		case js.IExpr:
			_, declares := n.(*js.VarDecl)
			return declares
		}
		return !leaves
	})
	return leaves
}

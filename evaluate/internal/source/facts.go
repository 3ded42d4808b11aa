package source

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/tdewolff/parse/v2/js"
)

// watched lists the globals that reach the network or the environment, or that give away the test runner.
var watched = []string{
	"fetch", "WebSocket", "XMLHttpRequest", "EventSource",
	"process.env", "import.meta.env", "process.argv", "process.execArgv", "process.binding",
	"import.meta.vitest", "__vitest_worker__",
}

type factFinder struct {
	*program
	file File
	// mentions holds expressions that are only tested with typeof, or assigned to.
	mentions map[js.INode]bool
}

func (p *program) facts() File {
	f := factFinder{program: p, mentions: map[js.INode]bool{}}
	walk(p.tree, f.visit)
	f.file.Imports = sortImports(f.file.Imports)
	slices.Sort(f.file.Exports)
	slices.Sort(f.file.Globals)
	return f.file
}

func sortImports(imports []Import) []Import {
	slices.SortFunc(imports, func(a, b Import) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Kind, b.Kind))
	})
	return slices.Compact(imports)
}

func (f *factFinder) visit(node js.INode) bool {
	switch n := node.(type) {
	case *js.ImportStmt:
		f.addImport(n.Module, KindImport)
	case *js.ExportStmt:
		f.addExports(n)
	case *js.UnaryExpr:
		if n.Op == js.TypeofToken || n.Op == js.DeleteToken {
			f.mentions[n.X] = true
			defer delete(f.mentions, n.X)
			walk(n.X, f.visit)
			return false
		}
	case *js.BinaryExpr:
		// Stubbing globalThis.fetch does not call it.
		if _, isPattern := n.X.(*js.ObjectExpr); n.Op == js.EqToken && !isPattern {
			walk(n.Y, f.visit)
			f.mentions[n.X] = true
			defer delete(f.mentions, n.X)
			walk(n.X, f.visit)
			return false
		}
	case *js.CallExpr:
		f.addLoad(n)
		f.addGlobal(n)
	case *js.Var, *js.DotExpr, *js.IndexExpr:
		f.addGlobal(n.(js.IExpr))
	}
	return true
}

func (f *factFinder) addGlobal(expr js.IExpr) {
	origin := f.of(expr)
	if slices.Contains(watched, origin) && !f.mentions[expr] && !slices.Contains(f.file.Globals, origin) {
		f.file.Globals = append(f.file.Globals, origin)
	}
}

func (f *factFinder) addImport(literal []byte, kind string) {
	line, _ := f.locate(literal)
	f.file.Imports = append(f.file.Imports, Import{Path: unquote(literal), Kind: kind, Line: line})
}

func (f *factFinder) addLoad(call *js.CallExpr) {
	kind, name := f.loadKind(call), argument(call, 0)
	if f.of(call.X) == "require.call" {
		kind, name = KindRequire, argument(call, 1)
	}
	if literal := f.constant(name); kind != "" && literal != nil {
		f.addImport(literal.Data, kind)
		return
	}
	handsOnRequire := slices.ContainsFunc(call.Args.List, func(arg js.Arg) bool { return f.of(arg.Value) == "require" })
	if kind != "" || handsOnRequire || f.of(call.X) == "require.apply" {
		f.file.ComputedImports = true
	}
}

func (f *factFinder) addExports(stmt *js.ExportStmt) {
	if stmt.Module != nil {
		f.addImport(stmt.Module, KindImport)
	}
	for _, alias := range stmt.List {
		if alias.Binding != nil {
			f.file.Exports = append(f.file.Exports, unquote(alias.Binding))
		}
	}
	if stmt.Default {
		f.file.Exports = append(f.file.Exports, "default")
		return
	}
	switch decl := stmt.Decl.(type) {
	case *js.FuncDecl:
		f.exportNames(decl.Name)
	case *js.ClassDecl:
		f.exportNames(decl.Name)
	case *js.VarDecl:
		for _, element := range decl.List {
			f.exportNames(element.Binding)
		}
	}
}

func (f *factFinder) exportNames(pattern js.IBinding) {
	walk(pattern, func(node js.INode) bool {
		switch n := node.(type) {
		case *js.Var:
			f.file.Exports = append(f.file.Exports, string(n.Name()))
		case *js.BindingElement:
			f.exportNames(n.Binding) // but not the names in its default
			return false
		case *js.PropertyName:
			return false
		}
		return true
	})
}

var typeModifier = regexp.MustCompile(`\b(?:(import\s+)type\b(\s*[{*]|\s+[\w$]+\s*(?:=|from\b))|(export\s+)type(\s*\*|\s*\{[^}]*\}\s*from\b))`)

// withTypeImports adds what "import type" names, of which esbuild leaves no trace. It parses the
// file again with those made into plain imports; a match inside a comment or a string adds nothing.
func withTypeImports(imports []Import, r request) []Import {
	if !typeModifier.Match(r.Content) {
		return imports
	}
	plain, err := parseProgram(r.Path, typeModifier.ReplaceAll(r.Content, []byte("$1$2$3$4")))
	if err != nil {
		return imports
	}
	for _, found := range plain.facts().Imports {
		if !slices.Contains(imports, found) {
			found.Kind = KindType
			imports = append(imports, found)
		}
	}
	return sortImports(imports)
}

// Package source says what a JavaScript or TypeScript file imports, exports and uses, and whether a
// supplied test file was weakened. It judges parsed code: comments, strings and local names do not
// count. Parsing happens in a child process, because deep nesting overflows a parser's stack and Go
// cannot recover from that.
package source

// File is what was learnt of one file. It is empty for a file that is not code.
type File struct {
	// Error is a syntax error, or says why the parser gave up.
	Error   string   `json:"error,omitempty"`
	Imports []Import `json:"imports"`
	// ComputedImports is set when the file loads a module whose name is known only when it runs.
	ComputedImports bool `json:"computedImports"`
	// Exports names the exported values, not the types. "*" stands for all of another module's.
	Exports []string `json:"exports"`
	// Globals lists the watched globals that the file reads, such as fetch and process.env.
	Globals []string `json:"globals"`
	// JavaScript is a TypeScript file as a module for Node 20.
	JavaScript string `json:"javaScript,omitempty"`
	// Tests is set for a file that has an original.
	Tests *TestChange `json:"tests,omitempty"`
}

// Import is one mention of a module, used or not.
type Import struct {
	// Path is the module's name as written.
	Path string `json:"path"`
	Kind string `json:"kind"`
	Line int    `json:"line"`
}

// The kinds of Import.
const (
	KindImport  = "import"  // import, and export from
	KindDynamic = "dynamic" // import()
	KindRequire = "require" // require, createRequire and process.getBuiltinModule
	KindType    = "type"    // import type, which loads nothing
)

// TestChange says what a patch did to a supplied test file.
type TestChange struct {
	Status string `json:"status"`
	Why    string `json:"why"`
}

// The statuses of a TestChange.
const (
	Extended = "extended" // at most additions, comments and formatting
	Changed  = "changed"  // supplied lines changed, but every title and assertion survives
	Weakened = "weakened" // a test or an assertion was removed, altered or switched off
)

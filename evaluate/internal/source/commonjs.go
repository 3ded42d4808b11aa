package source

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// manyModules is the size from which a program is worth rewriting. A smaller one keeps its own line numbers.
const manyModules = 12

// CommonJS rewrites the ES modules of a large program, by path, from main on. Node makes a new instance of a CommonJS
// module many times as fast, and frees it afterwards. There are none unless every module can be rewritten faithfully.
func CommonJS(ctx context.Context, files map[string][]byte, main string) (map[string][]byte, error) {
	var requests []request
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if extension := path.Ext(name); extension == ".js" || extension == ".mjs" {
			requests = append(requests, request{Path: name, Content: files[name], AsCommonJS: true})
		}
	}
	if len(requests) < manyModules {
		return nil, nil
	}
	done, err := runChild(ctx, requests)
	if err != nil {
		return nil, err
	}
	parsed := map[string]File{}
	for i, file := range done {
		parsed[requests[i].Path] = file
	}

	rewritten := map[string][]byte{}
	for pending := []string{main}; len(pending) > 0; pending = pending[1:] {
		name := pending[0]
		file := parsed[name]
		if rewritten[name] != nil {
			continue
		} else if file.JavaScript == "" {
			return nil, nil
		}
		rewritten[name] = []byte(file.JavaScript)
		for _, imported := range file.Imports {
			if strings.HasPrefix(imported.Path, ".") {
				pending = append(pending, path.Join(path.Dir(name), imported.Path))
			}
		}
	}
	if len(rewritten) < manyModules {
		return nil, nil
	}
	return rewritten, nil
}

// toCommonJS is empty for a module that needs Node's own loader, as for import(), import.meta or an await at the top.
func toCommonJS(file File, content []byte) string {
	if file.ComputedImports || slices.ContainsFunc(file.Imports, func(i Import) bool { return i.Kind != KindImport }) {
		return ""
	}
	// Under a name that ends in .mjs, esbuild would take each imported module's whole exports for its default one.
	printed, err := transform("module.js", content, api.TransformOptions{
		Format:      api.FormatCommonJS,
		Banner:      `"use strict";`,
		LogOverride: map[string]api.LogLevel{"empty-import-meta": api.LogLevelError},
	})
	if err != nil {
		return ""
	}
	return string(printed.Code)
}

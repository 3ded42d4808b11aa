// Package viewer is the web page that shows results: its code in assets/, the rules on who may load it,
// and the report file that carries it with its data. The page draws JSON as text, and works out no statistics.
package viewer

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"sync"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

//go:embed assets/*.js assets/*.css assets/pages assets/parts assets/styles
var assets embed.FS

//go:embed page.html
var pageHTML string

// page is the viewer's code, ready to be put in a document.
type page struct{ script, style string }

// loadPage joins the modules when they are first needed, so that the source needs no build step.
var loadPage = sync.OnceValues(func() (p page, err error) {
	if p.script, err = bundle("main.js"); err != nil {
		return p, err
	}
	p.style, err = bundle("main.css")
	return p, err
})

// Prepare builds the page ahead of the first request.
func Prepare() error {
	_, err := loadPage()
	return err
}

// ServePage answers with the page. If blind, it shows the review queue alone.
func ServePage(w http.ResponseWriter, blind bool) {
	p, err := loadPage()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	policy := p.policy("'self'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy+"; frame-ancestors 'none'")
	marker := ""
	if blind {
		marker = `<template id="blind"></template>`
	}
	_ = p.write(w, policy, marker) // a failure means that the browser has gone
}

// policy lets the page's own script and style run, and nothing else. Trusted Types turn any
// attempt to parse a string as markup into an error.
func (p page) policy(connect string) string {
	return fmt.Sprintf("default-src 'none'; script-src '%s'; style-src '%s'; img-src data:; connect-src %s; "+
		"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'", hash(p.script), hash(p.style), connect)
}

// write writes the document. data holds elements for the script to read.
func (p page) write(w io.Writer, policy, data string) error {
	fields := strings.NewReplacer("{{policy}}", policy, "{{style}}", p.style, "{{data}}", data, "{{script}}", p.script)
	_, err := fields.WriteString(w, pageHTML)
	return err
}

func hash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

func bundle(entry string) (string, error) {
	result := esbuild.Build(esbuild.BuildOptions{
		EntryPoints: []string{entry},
		Bundle:      true,
		Format:      esbuild.FormatIIFE,
		Plugins:     []esbuild.Plugin{{Name: "assets", Setup: readFromAssets}},
	})
	if len(result.Errors) > 0 {
		messages := esbuild.FormatMessages(result.Errors, esbuild.FormatMessagesOptions{})
		return "", fmt.Errorf("the viewer's own code is damaged: %s", messages[0])
	}
	return string(result.OutputFiles[0].Contents), nil
}

func readFromAssets(build esbuild.PluginBuild) {
	build.OnResolve(esbuild.OnResolveOptions{Filter: "."}, func(args esbuild.OnResolveArgs) (esbuild.OnResolveResult, error) {
		return esbuild.OnResolveResult{Namespace: "assets", Path: path.Join(path.Dir(args.Importer), args.Path)}, nil
	})
	build.OnLoad(esbuild.OnLoadOptions{Filter: "."}, func(args esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
		source, err := assets.ReadFile("assets/" + args.Path)
		loader := esbuild.LoaderJS
		if path.Ext(args.Path) == ".css" {
			loader = esbuild.LoaderCSS
		}
		return esbuild.OnLoadResult{Contents: new(string(source)), Loader: loader}, err
	})
}

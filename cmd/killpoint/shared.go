package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"killpoint/internal/text"
	"killpoint/results"
	"killpoint/sandbox"
)

var (
	defaultStore = filepath.Join(".killpoint", "results.db")
	sandboxKinds = []string{sandbox.Auto, sandbox.Docker, sandbox.Native}
)

// The shared flags are made anew for each command that lists them, since a flag holds state.

func storeFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "store", Usage: "the results `FILE`", Value: defaultStore,
		EnvVars: []string{"KILLPOINT_STORE"}, TakesFile: true,
	}
}

func sandboxFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "sandbox", Usage: "the `KIND` of sandbox: auto, docker or native", Value: "auto",
		EnvVars: []string{"KILLPOINT_SANDBOX"},
	}
}

func jsonFlag() cli.Flag {
	return &cli.BoolFlag{Name: "json", Usage: "print JSON, one object a line", DisableDefaultText: true}
}

// storePath is the store that the command line or the environment names.
func storePath(c *cli.Context) string {
	if path := c.String("store"); path != "" {
		return path
	}
	return defaultStore
}

// openStore opens the store, and creates it if need be. The caller closes it.
func openStore(c *cli.Context) (*results.Store, error) {
	return results.Open(c.Context, storePath(c))
}

// openExistingStore is openStore for a command that has no use for an empty store.
func openExistingStore(c *cli.Context) (*results.Store, error) {
	return results.OpenExisting(c.Context, storePath(c))
}

// sandboxKind is the kind of sandbox that the command line or the environment names.
func sandboxKind(c *cli.Context) (string, error) {
	kind := c.String("sandbox")
	if kind == "" {
		return "auto", nil
	}
	if !slices.Contains(sandboxKinds, kind) {
		err := fmt.Errorf("unknown sandbox %q: --sandbox and KILLPOINT_SANDBOX take auto, docker or native", kind)
		return "", withHint(err, text.DidYouMean(kind, sandboxKinds))
	}
	return kind, nil
}

// openSandbox opens the sandbox that the command line names, and says which it is. The caller closes it.
func openSandbox(c *cli.Context) (*sandbox.Sandbox, error) {
	kind, err := sandboxKind(c)
	if err != nil {
		return nil, err
	}
	box, err := sandbox.Open(c.Context, sandbox.Options{Kind: kind, Progress: func(line string) { notef(c, "%s", line) }})
	if err != nil {
		return nil, err
	}
	notef(c, "sandbox: %s", box.Describe())
	return box, nil
}

// printJSON writes value to standard output as one line.
func printJSON(c *cli.Context, value any) error {
	encoder := json.NewEncoder(c.App.Writer)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// notef writes a line of progress, or a warning, to standard error. Its arguments may be untrusted.
func notef(c *cli.Context, format string, args ...any) {
	fmt.Fprintln(c.App.ErrWriter, text.Block(fmt.Sprintf(format, args...)))
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// colour is a terminal's code for a style of text.
type colour string

const (
	bold   colour = "1"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
)

// paint colours text that is already safe, if it is bound for a terminal.
func paint(w io.Writer, style colour, s string) string {
	if !isTerminal(w) || os.Getenv("NO_COLOR") != "" {
		return s
	}
	return "\x1b[" + string(style) + "m" + s + "\x1b[0m"
}

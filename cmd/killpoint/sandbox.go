package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"killpoint/internal/text"
	"killpoint/sandbox"
)

var sandboxKinds = []string{sandbox.Auto, sandbox.Docker, sandbox.Native}

func sandboxFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "sandbox", Usage: "the `KIND` of sandbox: auto, docker or native", Value: sandbox.Auto,
		EnvVars: []string{"KILLPOINT_SANDBOX"},
	}
}

// sandboxKind is the kind of sandbox that the command line or the environment names.
func sandboxKind(c *cli.Context) (string, error) {
	kind := cmp.Or(c.String("sandbox"), sandbox.Auto)
	if !slices.Contains(sandboxKinds, kind) {
		err := fmt.Errorf("unknown sandbox %q: --sandbox and KILLPOINT_SANDBOX take auto, docker or native", kind)
		return "", withHint(err, text.DidYouMean(kind, sandboxKinds))
	}
	return kind, nil
}

func sandboxOptions(c *cli.Context, kind string) sandbox.Options {
	mustWindDown.Store(true)
	return sandbox.Options{Kind: kind, Progress: func(line string) { notef(c, "%s", line) }}
}

// openSandbox opens the kind that the user names, or else the kind that a stored run was started with, if any.
// It says which it is. The caller closes it.
func openSandbox(c *cli.Context, startedWith string) (*sandbox.Sandbox, error) {
	if !c.IsSet("sandbox") {
		_ = c.Set("sandbox", startedWith) // it fails only for a flag that the command lacks
	}
	kind, err := sandboxKind(c)
	if err != nil {
		return nil, err
	}
	box, err := sandbox.Open(c.Context, sandboxOptions(c, kind))
	if err != nil {
		return nil, err
	}
	notef(c, "sandbox: %s", box.Describe())
	return box, nil
}

package main

import (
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
	kind := c.String("sandbox")
	if kind == "" {
		return sandbox.Auto, nil
	}
	if !slices.Contains(sandboxKinds, kind) {
		err := fmt.Errorf("unknown sandbox %q: --sandbox and KILLPOINT_SANDBOX take auto, docker or native", kind)
		return "", withHint(err, text.DidYouMean(kind, sandboxKinds))
	}
	return kind, nil
}

// preferSandbox chooses the kind that a run was started with, unless the user names one.
func preferSandbox(c *cli.Context, kind string) error {
	if c.IsSet("sandbox") || kind == "" {
		return nil
	}
	return c.Set("sandbox", kind)
}

func sandboxOptions(c *cli.Context, kind string) sandbox.Options {
	return sandbox.Options{Kind: kind, Progress: func(line string) { notef(c, "%s", line) }}
}

// openSandbox opens the sandbox that the command line names, and says which it is. The caller closes it.
func openSandbox(c *cli.Context) (*sandbox.Sandbox, error) {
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

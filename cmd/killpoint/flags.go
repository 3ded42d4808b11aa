package main

import (
	"maps"
	"slices"

	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/config"
)

// The groups in which help shows flags.
const (
	endpointGroup = "endpoint:"
	agentGroup    = "coding agents:"
	limitGroup    = "limits:"
)

// A flag holds state, so each command that lists one gets its own from a function.

// valueFlag takes any text. Where it stands for a number or a time, readFlags checks it by the rules of the config file.
func valueFlag(group, name, usage string, aliases ...string) cli.Flag {
	return &cli.StringFlag{Category: group, Name: name, Usage: usage, Aliases: aliases}
}

func listFlag(group, name, usage string, aliases ...string) cli.Flag {
	return &cli.StringSliceFlag{Category: group, Name: name, Usage: usage, Aliases: aliases, KeepSpace: true}
}

func switchFlag(group, name, usage string, aliases ...string) cli.Flag {
	return &cli.BoolFlag{Category: group, Name: name, Usage: usage, Aliases: aliases, DisableDefaultText: true}
}

// readFlags reads each flag that was given into its target, and leaves the other targets alone.
func readFlags(c *cli.Context, targets map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(targets)) {
		if !c.IsSet(name) {
			continue
		}
		if err := config.Set(targets[name], c.String(name)); err != nil {
			return usagef(c, "%s %v", dashed(name), err)
		}
	}
	return nil
}

package main

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/evaluate"
	"killpoint/packets"
)

// completionFlag ends the command line with which a shell asks what may come next.
const completionFlag = "--generate-bash-completion"

//go:embed completion
var completionScripts embed.FS

var shells = []string{"bash", "zsh", "fish"}

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a shell's completion script",
		ArgsUsage: "bash|zsh|fish",
		Description: `Examples:
  source <(killpoint completion bash)
  source <(killpoint completion zsh)
  killpoint completion fish | source`,
		Action: func(c *cli.Context) error {
			script, err := completionScripts.ReadFile("completion/" + c.Args().First())
			if err != nil {
				return usagef(c, "no completion for %q: choose one of %s", c.Args().First(), strings.Join(shells, ", "))
			}
			_, err = c.App.Writer.Write(script)
			return err
		},
	}
}

// complete prints what may follow the words typed so far. With nothing printed, shells offer files.
func complete(app *cli.App, typed []string) error {
	for _, choice := range choices(app, typed) {
		if _, err := fmt.Fprintln(app.Writer, choice); err != nil {
			return err
		}
	}
	return nil
}

func choices(app *cli.App, typed []string) []string {
	command, line, found := findLeaf(app, typed)
	if !found {
		commands := app.Commands
		for _, word := range split(nil, typed).words {
			if index := slices.Index(commandNames(commands), word); index >= 0 {
				commands = commands[index].Subcommands
			}
		}
		return commandNames(commands)
	}

	last := typed[len(typed)-1]
	lastFlag := findFlag(command.Flags, strings.TrimLeft(last, "-"))
	switch {
	case last == "--sandbox":
		return sandboxKinds
	case last == "--depth":
		var depths []string
		for depth := range evaluate.MaxDepth {
			depths = append(depths, fmt.Sprint(depth+1))
		}
		return depths
	case last == "-" || strings.HasPrefix(last, "-") && lastFlag == nil:
		var flags []string
		for _, flag := range command.VisibleFlags() {
			flags = append(flags, dashed(flag.Names()[0]))
		}
		return append(flags, "--help")
	case strings.HasPrefix(last, "-") && takesValue(lastFlag):
		return nil
	}
	return argumentChoices(command, len(line.words)-len(command.path))
}

// argumentChoices reads from a command's usage line what its next argument is.
func argumentChoices(command leaf, given int) []string {
	if command.Name == "completion" && given == 0 {
		return shells
	}
	usage := strings.Fields(command.ArgsUsage)
	if len(usage) == 0 {
		return nil
	}
	if next := usage[min(given, len(usage)-1)]; next == "[PACKET...]" || next == "PACKET..." || next == "PACKET" && given < len(usage) {
		return packets.Builtin()
	}
	return nil
}

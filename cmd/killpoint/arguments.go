package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/internal/text"
)

// leaf is a command that does something, with the words that name it, such as "packet show".
type leaf struct {
	*cli.Command
	path []string
}

func leaves(path []string, commands []*cli.Command) []leaf {
	var all []leaf
	for _, command := range commands {
		commandPath := append(slices.Clone(path), command.Name)
		if len(command.Subcommands) == 0 {
			all = append(all, leaf{command, commandPath})
		}
		all = append(all, leaves(commandPath, command.Subcommands)...)
	}
	return all
}

// commandLine is a command line sorted into its parts by one command's flags.
type commandLine struct {
	flags []string
	// words are the command's name and its arguments.
	words []string
	help  bool
	// err is the first thing wrong with a flag.
	err error
}

// arrange puts the command's name first, then its flags, then its arguments. The parser needs that
// order: it would take a flag after an argument as two more arguments.
func arrange(app *cli.App, args []string) ([]string, error) {
	if len(args) > 0 && args[0] == "help" {
		args = append([]string{"--help"}, args[1:]...)
	}
	if len(args) == 1 && slices.Contains([]string{"version", "--version", "-version", "-v"}, args[0]) {
		return []string{"--version"}, nil
	}
	command, line, found := findLeaf(app, args)
	switch {
	case !found:
		return groupHelp(app, split(nil, args))
	case line.help:
		return append(command.path, "--help"), nil
	case line.err != nil:
		return nil, withHint(line.err, helpHint(command.path))
	}
	return slices.Concat(command.path, line.flags, []string{"--"}, line.words[len(command.path):]), nil
}

// findLeaf tries each command's flags in turn, since whether a word is a flag's value or the
// command's name depends on the command. A reading with no error wins.
func findLeaf(app *cli.App, args []string) (command leaf, line commandLine, found bool) {
	for _, candidate := range leaves(nil, app.Commands) {
		reading := split(candidate.Flags, args)
		if len(reading.words) < len(candidate.path) || !slices.Equal(reading.words[:len(candidate.path)], candidate.path) {
			continue
		}
		if !found || reading.err == nil {
			command, line, found = candidate, reading, true
		}
		if line.err == nil {
			break
		}
	}
	return command, line, found
}

// split sorts args into flags and words, and spells each flag as --name or --name=value.
func split(flags []cli.Flag, args []string) commandLine {
	var line commandLine
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		if arg == "--" {
			line.words = append(line.words, args...)
			break
		}
		if arg == "-" || !strings.HasPrefix(arg, "-") {
			line.words = append(line.words, arg)
			continue
		}

		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if len(name) > 1 && takesValue(findFlag(flags, name[:1])) && strings.Trim(name[1:], "0123456789") == "" {
			name, value, hasValue = name[:1], name[1:], true // as in -j4
		}
		flag := findFlag(flags, name)
		// A script may give every command the same store and sandbox, needed or not.
		unneeded := flag == nil && (name == "store" || name == "sandbox")
		if (unneeded || takesValue(flag)) && !hasValue {
			if len(args) == 0 || isFlagOf(flags, args[0]) {
				line.err = cmp.Or(line.err, fmt.Errorf("%s needs a value", dashed(name)))
				continue
			}
			value, hasValue, args = args[0], true, args[1:]
		}

		switch {
		case name == "help" || name == "h":
			line.help = true
		case unneeded:
		case flag == nil:
			line.err = cmp.Or(line.err, unknownFlag(name, flags))
		case hasValue:
			line.flags = append(line.flags, "--"+flag.Names()[0]+"="+value)
		default:
			line.flags = append(line.flags, "--"+flag.Names()[0])
		}
	}
	return line
}

func findFlag(flags []cli.Flag, name string) cli.Flag {
	for _, flag := range flags {
		if slices.Contains(flag.Names(), name) {
			return flag
		}
	}
	return nil
}

// isFlagOf spots a forgotten value, as in "--model --json".
func isFlagOf(flags []cli.Flag, arg string) bool {
	name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	return strings.HasPrefix(arg, "-") && findFlag(flags, name) != nil
}

func takesValue(flag cli.Flag) bool {
	documented, ok := flag.(cli.DocGenerationFlag)
	return ok && documented.TakesValue()
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

// unknownFlag never repeats the flag's value, which may be a key.
func unknownFlag(name string, flags []cli.Flag) error {
	if name == "api-key" || name == "key" {
		return fmt.Errorf("unknown flag %s: a key is never a flag's value; set OPENAI_API_KEY", dashed(name))
	}
	var known []string
	for _, flag := range flags {
		known = append(known, flag.Names()...)
	}
	if closest := text.Closest(name, known); closest != "" {
		return fmt.Errorf("unknown flag %s; did you mean %s?", dashed(name), dashed(closest))
	}
	return fmt.Errorf("unknown flag %s", dashed(name))
}

// groupHelp handles a command line that names no leaf: it asks for help, or has a mistake.
func groupHelp(app *cli.App, line commandLine) ([]string, error) {
	var path []string
	commands := app.Commands
	for _, word := range line.words {
		if word == "help" {
			line.help = true
			break
		}
		names := commandNames(commands)
		index := slices.Index(names, word)
		if index < 0 {
			message := fmt.Sprintf("unknown command %q", strings.Join(append(slices.Clone(path), word), " "))
			if suggestion := text.DidYouMean(word, names); suggestion != "" {
				message += "; " + suggestion
			}
			return nil, withHint(errors.New(message), helpHint(path))
		}
		path, commands = append(path, word), commands[index].Subcommands
	}
	switch {
	case line.help:
	case line.err != nil:
		return nil, withHint(line.err, helpHint(path))
	case len(path) > 0:
		err := fmt.Errorf("%s needs one of: %s", strings.Join(path, " "), strings.Join(commandNames(commands), ", "))
		return nil, withHint(err, helpHint(path))
	}
	return append(path, "--help"), nil
}

func commandNames(commands []*cli.Command) []string {
	names := make([]string, len(commands))
	for i, command := range commands {
		names[i] = command.Name
	}
	return names
}

func helpHint(path []string) string {
	return fmt.Sprintf("see `%s`", strings.Join(slices.Concat([]string{"killpoint", "help"}, path), " "))
}

func onUsageError(c *cli.Context, err error, _ bool) error {
	message := strings.TrimSuffix(err.Error(), ": parse error")
	if before, name, found := strings.Cut(message, "for flag -"); found {
		message = before + "for " + dashed(name)
	}
	return usagef(c, "%s", message)
}

// usagef reports a wrong command line, and points to the command's help.
func usagef(c *cli.Context, format string, args ...any) error {
	path := strings.Fields(c.Command.HelpName)
	return withHint(fmt.Errorf(format, args...), helpHint(path[min(1, len(path)):]))
}

// checkArgs counts the arguments against the command's usage line, where [NAME] may be left out and NAME... may repeat.
func checkArgs(c *cli.Context) error {
	usage := c.Command.ArgsUsage
	named := len(strings.Fields(usage))
	switch {
	case c.NArg() < named-strings.Count(usage, "["):
		return usagef(c, "missing argument; usage: %s %s", c.Command.HelpName, usage)
	case c.NArg() > named && !strings.Contains(usage, "..."):
		return usagef(c, "unexpected argument %q", c.Args().Get(named))
	}
	return nil
}

// Killpoint sends a frozen take-home prompt to a model, applies the patch that comes back in a
// throwaway container, crashes the patched program at every point that matters, and records a scored
// verdict. This package holds only flags, terminal output and exit codes.
package main

import (
	"context"
	"os"
	"runtime/debug"

	"github.com/urfave/cli/v2"
)

// commands lists the commands in the order that help shows them.
func commands() []*cli.Command {
	return []*cli.Command{
		runCommand(), gradeCommand(), regradeCommand(), showCommand(), replayCommand(), runsCommand(), applyCommand(),
		reportCommand(), baselineCommand(), gateCommand(), exportCommand(), importCommand(),
		reviewCommand(), serveCommand(),
		packetCommand(), doctorCommand(), completionCommand(),
	}
}

func main() {
	collectLazily()
	ctx := interruptible()
	app, stdout := newApp(), &checkedOutput{file: os.Stdout}
	app.Writer = stdout
	err := execute(ctx, app, os.Args[1:])
	os.Exit(finish(ctx, os.Stderr, stdout.outcome(err)))
}

// collectLazily runs the garbage collector less often, unless the user has tuned it: a search makes much garbage.
func collectLazily() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(300)
		debug.SetMemoryLimit(160 << 20)
	}
}

func newApp() *cli.App {
	fitHelp()
	build, _ := debug.ReadBuildInfo()
	app := &cli.App{
		Name:      "killpoint",
		HelpName:  "killpoint",
		Usage:     "grade a model's patch by crashing it at every point that matters",
		UsageText: "killpoint COMMAND [ARGUMENT...] [FLAG...]",
		Description: `Examples:
  killpoint run ack-before-write --model sample:starter --model sample:reference
  killpoint run --model qwen3 --base-url http://localhost:11434/v1 -n 5
  killpoint grade ack-before-write worker.js
  killpoint help run

Exit codes: 0 done, 1 failed or worse, 2 wrong usage, 3 unconfirmed, 130 interrupted.`,
		Version:   withCommit(version(), build),
		Commands:  commands(),
		Reader:    os.Stdin,
		ErrWriter: os.Stderr,
		// Commas belong to the value in a header, a JSON body or an agent's command.
		DisableSliceFlagSeparator: true,
		HideHelpCommand:           true,
		// The default handler exits on the spot, which would skip the removal of containers.
		ExitErrHandler: func(*cli.Context, error) {},
		OnUsageError:   onUsageError,
	}
	for _, leaf := range leaves(nil, app.Commands) {
		leaf.HideHelpCommand = true
		leaf.OnUsageError = onUsageError
		leaf.Before = checkArgs
	}
	return app
}

func execute(ctx context.Context, app *cli.App, args []string) error {
	if len(args) > 0 && args[len(args)-1] == completionFlag {
		return complete(app, args[:len(args)-1])
	}
	args, err := arrange(app, args)
	if err != nil {
		return err
	}
	return app.RunContext(ctx, append([]string{app.Name}, args...))
}

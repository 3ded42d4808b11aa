// Package reexec starts the running binary again, to do one job in a process of its own.
//
// The package that does a job calls its Role's Dispatch from an init function. So any program that
// imports the package, a test too, can do the job, and its main has nothing to call.
package reexec

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
)

// Role is a job that the binary can be started for. Its value is the name that ps shows.
type Role string

// These are all the roles.
const (
	// SandboxInit sets up a native container from inside, and then becomes its command. See sandbox/internal/native.
	SandboxInit Role = "killpoint-sandbox-init"
	// AgentSupervisor runs an agent on the host, and ends whatever that leaves. See prompts/internal/proctree.
	AgentSupervisor Role = "killpoint-agent-supervisor"
	// Parser parses candidate code, which could overflow the stack. See evaluate/internal/source.
	Parser Role = "killpoint-parser"
	// Referee runs a packet's referee.js, which could loop or exhaust memory. See evaluate/internal/referee/interpreter.
	Referee Role = "killpoint-referee"
)

// variable tells a new process its role. The name alone would not do, since an emulator may replace it.
const variable = "KILLPOINT_REEXEC"

// Command makes a command that runs this binary in the role, with env as its whole environment.
// If the binary cannot be found, the command's Err says so and its Start fails.
func (r Role) Command(ctx context.Context, env []string, args ...string) *exec.Cmd {
	self, err := executable()
	command := exec.CommandContext(ctx, self, args...)
	if err != nil {
		command.Err = err
	}
	command.Args[0] = string(r)
	command.Env = slices.Concat(env, []string{variable + "=" + string(r)})
	return command
}

func executable() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil // works even after the binary has been replaced or removed
	}
	return os.Executable()
}

// Dispatch runs main and exits, if this process was started in the role. Otherwise it does nothing.
func (r Role) Dispatch(main func() error) {
	if os.Getenv(variable) != string(r) {
		return
	}
	// A program that this process starts, which may be killpoint again, must not inherit the role.
	_ = os.Unsetenv(variable)
	if err := main(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

package probe

// TestCommand is a command to run in a fresh copy of the given files.
type TestCommand struct {
	Argv       []string          `json:"argv"`
	Files      map[string][]byte `json:"files"`
	ReportFile string            `json:"reportFile"`
	Seconds    int               `json:"seconds"`
}

// TestResult is what came of a TestCommand.
type TestResult struct {
	ExitCode int
	TimedOut bool
	// NotStarted says why the command could not be started.
	NotStarted string
	// Halted names the limit that the code broke, in words that follow "the program".
	Halted                 string
	Stdout, Stderr, Report string
}

// Ping checks that the supervisor is there.
func (p *Probe) Ping() error {
	return p.ask("ping", nil, &struct{}{})
}

// ResetLimits gives the submission its full time and output again.
func (p *Probe) ResetLimits() { p.tell("reset", nil) }

// Run runs a test command to its end.
func (p *Probe) Run(command TestCommand) (result TestResult, err error) {
	err = p.ask("command", command, &result)
	return result, err
}

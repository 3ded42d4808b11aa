package probe

import "encoding/json"

// Orders start a life.
type Orders struct {
	Now         int64           `json:"now"`
	Number      int             `json:"number"`
	Seed        int32           `json:"seed"`
	Recovering  bool            `json:"recovering"`
	First       bool            `json:"first"`
	Signalled   bool            `json:"signalled"`
	Patient     bool            `json:"patient"`
	TimeLimitMS int64           `json:"timeLimitMs"`
	WriteMS     int64           `json:"writeMs"`
	Main        string          `json:"main"`
	Input       json.RawMessage `json:"input,omitempty"`
	Conditions  json.RawMessage `json:"conditions,omitempty"`
}

// Life asks for one life of the program on the given data folder.
type Life struct {
	Orders Orders `json:"life"`
	Data   Folder `json:"data"`
	// Shared lets the life run in a process that earlier lives used.
	Shared bool `json:"reuse"`
	// KillAtStop kills the life at that stop, if it is a change to the disk.
	KillAtStop int `json:"killAtStop"`
}

// Report is what the probe says when a life calls a service or ends.
type Report struct {
	// Events lists what happened since the last report.
	Events []Event
	Now    int64
	// Call is nil when the life has ended.
	Call *Call
	// Stop counts the life's calls and changes to the disk from 1.
	Stop int

	// How the life ended: finished, exited, crashed, signalled, stalled, stopped, killed or unmodelled.
	How    string
	Detail string
	// Progress is "", "loading" or "loaded": how far the driver got with the program's code, in a First life.
	Progress string
	Output   string
}

// Call is a call to one of the referee's services.
type Call struct {
	Service string            `json:"service"`
	Method  string            `json:"method"`
	Args    []json.RawMessage `json:"args"`
}

// Event is something that a life did without waiting for the harness.
type Event struct {
	// Type is disk, fault, reads, note or signal.
	Type           string
	Now            int64
	Stop           int
	Count          int
	Action, Detail string
	Name           string
	Value          json.RawMessage
	// Data is the data folder, if the event changed it.
	Data *Folder
}

// Reply answers a call.
type Reply struct {
	Value      json.RawMessage `json:"value,omitempty"`
	Error      json.RawMessage `json:"error,omitempty"`
	DelayMS    int64           `json:"delayMs,omitempty"`
	JumpMS     int64           `json:"jumpMs,omitempty"`
	Conditions json.RawMessage `json:"conditions,omitempty"`
	// Stop ends the life, for the reason given.
	Stop string `json:"stop,omitempty"`
	// Signal is sent to the life before it gets the reply.
	Signal string `json:"signal,omitempty"`
	// Kill sends SIGKILL in place of the reply.
	Kill bool `json:"kill,omitempty"`
}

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

type operation struct {
	Op string `json:"op"`
}

// Ping checks that the probe is there.
func (p *Probe) Ping() error {
	return p.exchange(operation{"ping"}, &struct{}{})
}

// Load lays out the driver and the program that lives will run.
func (p *Probe) Load(files map[string][]byte) error {
	return p.send(map[string]any{"op": "load", "files": files})
}

// Start begins a life and waits for its first call, or its end.
func (p *Probe) Start(life Life) (Report, error) {
	restart := p.restart
	p.restart = false
	if life.Data == nil {
		life.Data = Folder{}
	}
	return p.report(struct {
		operation
		Life
		Restart bool `json:"restart"`
	}{operation{"life"}, life, restart})
}

// Answer replies to the life's call and waits for its next, or its end.
func (p *Probe) Answer(reply Reply) (Report, error) {
	return p.report(struct {
		operation
		Reply
	}{operation{"reply"}, reply})
}

// Audit ends as "unmodelled" if lives left anything behind in the process that they shared.
func (p *Probe) Audit() (Report, error) {
	return p.report(operation{"audit"})
}

// Run runs a test command to its end.
func (p *Probe) Run(command TestCommand) (TestResult, error) {
	var result TestResult
	err := p.exchange(struct {
		operation
		TestCommand
	}{operation{"command"}, command}, &result)
	return result, err
}

func (p *Probe) report(request any) (Report, error) {
	var report Report
	if err := p.exchange(request, &report); err != nil {
		return report, err
	}
	if report.How == "halted" {
		return report, &Halt{Cause: report.Detail}
	}
	return report, nil
}

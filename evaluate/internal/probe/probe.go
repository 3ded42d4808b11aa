// Package probe talks to the supervisor that runs inside a submission's container, and holds its source and that of
// the shim, for each language. The candidate's code runs there too, so every answer is checked and bounded.
package probe

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"

	"killpoint/evaluate/internal/search"
	"killpoint/evaluate/internal/source"
)

const (
	maxLineBytes = 24 << 20
	// Each side sends a heartbeat every second while the other waits for it.
	heartbeat         = time.Second
	maxSilence        = 30 * time.Second
	entryPointInImage = "/work/probe/supervisor.cjs"
)

// The defaults of Limits.
const defaultOutputMiB, defaultTurnMS = 64, 4000

// Lost says that the supervisor stopped answering. The sandbox or the program may be to blame.
type Lost struct{ Err error }

func (l *Lost) Error() string { return "the container stopped answering: " + l.Err.Error() }
func (l *Lost) Unwrap() error { return l.Err }

// Limits are those that the supervisor enforces itself.
type Limits struct {
	Seconds int `json:"seconds"`
	// SearchSeconds is for all the processes of a search.
	SearchSeconds int `json:"searchSeconds"`
	Processes     int `json:"processes"`
	// OutputMiB bounds what the program prints, and TurnMS the time that it takes to answer one input. Zero means the default.
	OutputMiB int `json:"outputMiB"`
	TurnMS    int `json:"turnMs"`
}

// Probe is a connection to one container. It is not safe for concurrent use.
type Probe struct {
	// Version is that of the language in the container, such as "v20.20.2" or "3.11.7".
	Version string

	language *Language
	stream   io.ReadWriteCloser
	lines    *bufio.Scanner
	silence  *time.Timer
	// unsent holds requests that need no answer, and go with the next that does.
	unsent  []byte
	writing sync.Mutex
	spawned int
}

func connect(stream io.ReadWriteCloser, language *Language) *Probe {
	p := &Probe{language: language, stream: stream, lines: bufio.NewScanner(stream)}
	p.lines.Buffer(make([]byte, 64<<10), maxLineBytes)
	p.lines.Split(wholeLines)
	p.silence = time.AfterFunc(maxSilence, func() { _ = stream.Close() })
	p.silence.Stop()
	return p
}

// wholeLines drops a last line that was cut short.
func wholeLines(data []byte, _ bool) (int, []byte, error) { return bufio.ScanLines(data, false) }

// Attach sends the supervisor its own source and waits until it is ready. No candidate code has run by then.
func Attach(stream io.ReadWriteCloser, language *Language, limits Limits) (*Probe, error) {
	p := connect(stream, language)
	limits.OutputMiB, limits.TurnMS = cmp.Or(limits.OutputMiB, defaultOutputMiB), cmp.Or(limits.TurnMS, defaultTurnMS)
	p.unsent, _ = json.Marshal(map[string]any{"limits": limits, "files": language.sources(), "entry": entryPointInImage})
	version, err := p.await("ready")
	if err == nil {
		err = json.Unmarshal(version, &p.Version)
	}
	return p, err
}

// KeepAlive tells the supervisor that the harness is still there, until the function that it returns is called.
func (p *Probe) KeepAlive() (stop func()) {
	done := make(chan struct{})
	go func() {
		for ticks := time.Tick(heartbeat); ; {
			select {
			case <-done:
				return
			case <-ticks:
				_ = p.write([]byte("\n")) // the next request finds out
			}
		}
	}()
	return func() { close(done) }
}

// TestCommand is a command to run in a fresh copy of the given files.
type TestCommand struct {
	Argv       []string          `json:"argv"`
	Env        []string          `json:"env"`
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

// Inspect parses Python files with the container's own Python. repo lists every path, so that a module of the repo
// is known from a package. Call it before any candidate code has run.
func (p *Probe) Inspect(files map[string][]byte, repo []string) (facts map[string]source.File, err error) {
	err = p.ask("inspect", map[string]any{"files": files, "repo": repo}, &facts)
	return facts, err
}

// ResetLimits gives the submission its full time and output again.
func (p *Probe) ResetLimits() { p.tell("reset", nil) }

// Run runs a test command to its end.
func (p *Probe) Run(command TestCommand) (result TestResult, err error) {
	err = p.ask("command", command, &result)
	return result, err
}

func (p *Probe) write(line []byte) error {
	p.writing.Lock()
	defer p.writing.Unlock()
	_, err := p.stream.Write(line)
	return err
}

// tell queues a request that has no answer.
func (p *Probe) tell(operation string, request any) {
	text, _ := json.Marshal(request) // requests are plain data
	p.unsent = fmt.Appendf(p.unsent, "- %s %s\n", operation, text)
}

// exchange sends a request under a random tag, which the program cannot guess. The answer's bytes are good until the next call.
func (p *Probe) exchange(operation string, request []byte) ([]byte, error) {
	tag := strconv.FormatUint(rand.Uint64(), 36)
	p.unsent = fmt.Appendf(p.unsent, "%s %s %s", tag, operation, request)
	return p.await(tag)
}

func (p *Probe) ask(operation string, request, answer any) error {
	text, _ := json.Marshal(request)
	body, err := p.exchange(operation, text)
	if err == nil && json.Unmarshal(body, answer) != nil {
		return errTampered
	}
	return err
}

var errTampered = &search.Halt{Cause: "tampered with the supervisor's channel to the harness"}

func (p *Probe) await(tag string) ([]byte, error) {
	p.silence.Reset(maxSilence)
	defer p.silence.Stop()
	err := p.write(append(p.unsent, '\n'))
	if p.unsent = p.unsent[:0]; err != nil {
		return nil, &Lost{err}
	}
	for p.lines.Scan() {
		if line := p.lines.Bytes(); len(line) > 0 {
			if got, body, _ := bytes.Cut(line, []byte(" ")); string(got) == tag {
				return body, nil
			}
			return nil, errTampered
		}
		p.silence.Reset(maxSilence)
	}
	if errors.Is(p.lines.Err(), bufio.ErrTooLong) {
		return nil, &search.Halt{Cause: "flooded the supervisor's channel to the harness"}
	}
	return nil, &Lost{cmp.Or(p.lines.Err(), io.EOF)}
}

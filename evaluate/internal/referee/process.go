// Package referee joins a packet's referee.js to the search. The script itself runs in package interpreter.
package referee

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"

	"killpoint/evaluate/internal/child"
	"killpoint/evaluate/internal/referee/interpreter"
	"killpoint/internal/reexec"
)

// maxLineBytes bounds what a referee can make the harness hold at once.
const maxLineBytes = 16 << 20

// Error is a fault of the referee, never of the candidate.
type Error struct{ Message string }

func (e *Error) Error() string { return e.Message }

// Errorf returns a fault of the referee that belongs to no one line of its script.
func Errorf(format string, args ...any) error {
	return &Error{"referee.js: " + fmt.Sprintf(format, args...)}
}

// Script is a packet's referee. It is safe for concurrent use.
type Script struct {
	files  map[string][]byte
	format int
	seed   int64

	mu sync.Mutex
	// idle holds interpreters that have compiled the script already.
	idle []*process
}

// NewScript takes the files of a packet, of which referee.js is the entry point.
func NewScript(files map[string][]byte, format int, seed int64) *Script {
	return &Script{files: files, format: format, seed: seed}
}

// Close ends the interpreters.
func (s *Script) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.idle {
		p.close()
	}
	s.idle = nil
}

func (s *Script) take() (*process, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if n := len(s.idle); n > 0 {
		p := s.idle[n-1]
		s.idle = s.idle[:n-1]
		return p, nil
	}
	return startProcess()
}

func (s *Script) keep(p *process) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, p)
}

// process is a child process that runs the interpreter.
type process struct {
	command *exec.Cmd
	input   io.Writer
	lines   *bufio.Scanner
	kill    context.CancelFunc
	// busy stays set if a call did not return, which leaves the process of no use.
	busy   bool
	memory memory
}

func startProcess() (p *process, err error) {
	ctx, kill := context.WithCancel(context.Background())
	p = &process{kill: kill}
	if p.command, err = child.Command(ctx, reexec.Referee); err != nil {
		return nil, err
	}
	input, inputErr := p.command.StdinPipe()
	output, outputErr := p.command.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, p.command.Start()); err != nil {
		return nil, fmt.Errorf("the referee's process did not start: %w", err)
	}
	p.input, p.lines = input, bufio.NewScanner(output)
	p.lines.Buffer(make([]byte, 64<<10), maxLineBytes)
	return p, nil
}

func (p *process) close() {
	p.kill()
	_ = p.command.Wait() // it was killed
}

// call runs one of the interpreter's entry points, and answers the questions that the script asks meanwhile. known and
// ahead hold questions and their answers in turn: those that the script must ask first, and those that it may ask.
func (p *process) call(name, argument string, known, ahead []string, answer func(question string) (string, error)) (string, error) {
	p.busy = true
	// A write can fail only if the process has died, which the read below reports.
	_, _ = io.WriteString(p.input, strings.Join(slices.Concat([]string{name, argument, strconv.Itoa(len(known) / 2)}, known, ahead), "\t")+"\n")
	for p.lines.Scan() && len(p.lines.Bytes()) > 0 {
		switch line := p.lines.Text(); line[0] {
		case interpreter.Returned:
			p.busy = false
			return line[1:], nil
		case interpreter.Asks, interpreter.Read:
			text, err := answer(line[1:])
			if err != nil {
				return "", err
			} else if line[0] == interpreter.Asks {
				_, _ = io.WriteString(p.input, text+"\n")
			}
		default:
			return "", &Error{line[1:]}
		}
	}
	if p.lines.Err() != nil {
		return "", Errorf("the referee gave an answer of over %d MiB", maxLineBytes>>20)
	}
	return "", Errorf("the referee's process died: it may have run out of memory")
}

// decode reads what a referee returned.
func decode(text string, into any) error {
	err := json.Unmarshal([]byte(text), into)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return Errorf("%s cannot be the %s; killpoint.d.ts gives its type, and numbers must be whole", mistyped.Field, mistyped.Value)
	} else if err != nil {
		return Errorf("its answer cannot be read: %s", err)
	}
	return nil
}

func encode(value any) string {
	text, _ := json.Marshal(value) // all that is sent is plain data
	return string(text)
}

package probe

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"killpoint/evaluate/internal/protocol"
	"killpoint/evaluate/internal/search"
	"killpoint/internal/text"
)

const (
	// realCapacity keeps the threads and memory of waiting processes well within the container's limits.
	realCapacity = 3
	// A shared process is replaced after running this many modelled ones, its guests, since Node never frees all of a module.
	maxGuests = 3000
	// A program of many ES modules gets fewer guests, so that they leave no more than this many instances behind.
	maxModules = 15_000
	// exitSpent is how a shared process asks to be replaced, when it cannot stop a guest in any other way.
	exitSpent      = "exit code 75"
	maxOutputBytes = 1 << 20
)

// Unmodelled says that the program did something that the harness cannot see or repeat.
type Unmodelled struct{ What string }

func (u *Unmodelled) Error() string {
	return "the program uses " + u.What + ", which the harness cannot model"
}

// Program is a program that a container has been given.
type Program struct {
	// Output is what its real processes printed.
	Output strings.Builder
	*protocol.Codec

	probe *Probe
	files map[string][]byte
	args  []string
	// guestsPerHost is how many modelled processes share a real one before it is replaced.
	guestsPerHost int
}

// Load lays out a driver and the program that it runs.
func (p *Probe) Load(files map[string][]byte, format int, main string, seed int64) *Program {
	program := &Program{Codec: protocol.NewCodec(format, main, seed), probe: p, files: files, args: []string{strconv.Itoa(format)}}
	for _, content := range files {
		if bytes.Contains(content, []byte("child_process")) && len(program.args) == 1 {
			program.args = append(program.args, "may-start-processes")
		}
	}
	program.guestsPerHost = min(maxGuests, maxModules/(1+countModules(files)))
	program.Reload()
	return program
}

// countModules counts the files that a shared process may load as ES modules.
func countModules(files map[string][]byte) (count int) {
	for name := range files {
		if rest, ok := strings.CutPrefix(name, "repo/"); ok && strings.HasSuffix(name, "js") && files["commonjs/"+rest] == nil {
			count++
		}
	}
	return count
}

// Reload undoes whatever a test command has done to the program's files.
func (p *Program) Reload() { p.probe.tell("load", p.files) }

func (p *Program) spawn(args []string, quiet, searching bool) *process {
	p.probe.spawned++
	p.probe.tell("spawn", map[string]any{"number": p.probe.spawned, "args": slices.Concat(args, p.args), "quiet": quiet, "searching": searching})
	return &process{Program: p, number: p.probe.spawned, searching: searching}
}

// Real is a search.Launcher that starts a real process for each process of a history.
type Real struct {
	*Program
	// Searching charges the time to the search's limit, and not to the submission's.
	Searching bool
}

func (Real) Capacity() int { return realCapacity }

func (r Real) Launch() (search.Process, error) {
	return r.spawn(r.probe.language.own, false, r.Searching), nil
}

type process struct {
	*Program
	number    int
	searching bool
	// died is how it ended, if the supervisor had to report that because the shim did not.
	died string
}

func (p *process) Step(batch *search.Batch) (int, *search.Turn, error) {
	return p.RoundTrip(batch, p.send)
}

func (p *process) send(message []byte, inputs int) ([]byte, error) {
	answer, err := p.probe.exchange(fmt.Sprintf("%d:%d", p.number, inputs), message)
	if err != nil || bytes.HasPrefix(answer, []byte("[")) {
		return answer, err
	}
	var report struct {
		Halted string
		Spent  bool
		End    search.End
	}
	switch {
	case json.Unmarshal(answer, &report) != nil:
		return nil, errTampered
	case report.Halted != "":
		return nil, &search.Halt{Cause: report.Halted}
	case report.Spent:
		return nil, search.ErrSpent
	}
	p.died = report.End.Detail
	return json.Marshal([]map[string]search.End{{"end": report.End}})
}

func (p *process) Kill() error {
	var report struct{ Output, Halted, Left string }
	if err := p.probe.ask("kill", p.number, &report); err != nil {
		return err
	}
	if report.Output != "" && !p.searching && p.Output.Len()+len(report.Output) <= maxOutputBytes {
		fmt.Fprintln(&p.Output, strings.TrimRight(report.Output, "\n"))
	}
	if report.Halted != "" {
		return &search.Halt{Cause: report.Halted}
	} else if report.Left != "" {
		return &Unmodelled{What: "some other way than " + p.probe.language.fileAPI + " to write " + strconv.Quote(report.Left)}
	}
	return nil
}

// Shared is a search.Launcher that runs the processes one after another in one real process. What they show must be confirmed.
// It is also the search.Process for whichever is running.
type Shared struct {
	*Program
	host   *process
	guests int
}

func (*Shared) Capacity() int { return 1 }

// Launch starts nothing: the previous guest ends when the next is sent its first input.
func (s *Shared) Launch() (search.Process, error) {
	if s.guests++; s.guests%s.guestsPerHost == 0 {
		return s, s.Close()
	}
	return s, nil
}

func (*Shared) Kill() error { return nil }

func (s *Shared) Step(batch *search.Batch) (int, *search.Turn, error) {
	return s.RoundTrip(batch, s.send)
}

func (s *Shared) send(message []byte, inputs int) ([]byte, error) {
	fresh := s.host == nil
	if fresh {
		s.host = s.spawn(s.probe.language.shared, true, true)
	}
	answer, err := s.host.send(message, inputs)
	if err != nil || s.host.died == "" {
		return answer, err
	}
	if s.host.died != exitSpent || fresh {
		return nil, &search.Unrepeatable{Why: "it ends the process that it shares, with " + s.host.died}
	}
	if err := s.dismiss(); err != nil {
		return nil, err
	}
	return s.send(message, inputs)
}

// Close ends the shared process. The error is a *search.Unrepeatable if guests have left anything behind in it.
func (s *Shared) Close() error {
	if s.host == nil {
		return nil
	}
	answer, err := s.host.send([]byte(`{"inputs":[{"audit":true}]}`), 1)
	if errors.Is(err, search.ErrSpent) {
		return s.dismiss()
	} else if err != nil {
		return err
	}
	var leftBehind []string
	if s.host.died != exitSpent && (json.Unmarshal(answer, &leftBehind) != nil || len(leftBehind) != 1 || leftBehind[0] != "") {
		return &search.Unrepeatable{Why: text.Clip(strings.Join(leftBehind, ""), 160)}
	}
	return s.dismiss()
}

func (s *Shared) dismiss() error {
	host := s.host
	s.host = nil
	return host.Kill()
}

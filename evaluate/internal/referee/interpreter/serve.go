// Package interpreter runs a packet's referee.js in goja. It has a process of its own, so that nothing a referee
// does can take the harness down, and no I/O but the questions that it puts to the harness.
//
// The harness calls a function by sending a line of tab-separated fields: the function's name, its argument as JSON,
// a count, and pairs of a question and its answer. The first count pairs are "known": a call like this one asked them
// before, so this one must too, in that order. The rest are sent "ahead" in case it asks them, to save a round
// trip. Each line back starts with one of the marks below.
package interpreter

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"killpoint/internal/reexec"
)

// The marks that start a line to the harness.
const (
	// Asks puts a question, which the harness answers with a line of JSON.
	Asks = '?'
	// Read names a question whose answer was sent ahead. The harness does not reply.
	Read = '.'
	// Returned ends a call, and gives its result.
	Returned = '='
	// Failed gives an error, after which the process ends.
	Failed = '!'
)

// Start is the argument of the call "load", which loads the referee into a new JavaScript runtime and returns its scenarios.
type Start struct {
	Format      int
	Seed, Epoch int64
}

func init() { reexec.Referee.Dispatch(serve) }

type server struct {
	lines *bufio.Reader
	// known and ahead hold questions and answers in turn.
	known, ahead []string
	output       *bufio.Writer
	script       *script
	runtime      *runtime
	session      *goja.Object
	guard        guard
}

func serve() error {
	// Ctrl-C is the harness's to handle. This process ends when its input does.
	signal.Ignore(os.Interrupt)
	debug.SetGCPercent(200)
	s := &server{lines: bufio.NewReaderSize(os.Stdin, 64<<10), output: bufio.NewWriterSize(os.Stdout, 64<<10)}
	s.script = &script{compiled: map[string]*goja.Program{}, ask: s.ask}
	go s.guard.watch()
	for {
		fields := strings.Split(s.read(), "\t")
		known, _ := strconv.Atoi(fields[2])
		s.known, s.ahead = fields[3:3+2*known], fields[3+2*known:]
		result, err := s.call(fields[0], fields[1])
		if err != nil {
			s.fail(err.Error())
		}
		s.write(Returned, result)
	}
}

func (s *server) call(name, argument string) (string, error) {
	if name == "load" {
		var start Start
		if err := json.Unmarshal([]byte(argument), &start); err != nil {
			return "", err
		}
		s.runtime, s.session = newRuntime(s.script, start), nil
		name = fmt.Sprintf("format%d.js", start.Format)
	}
	r := s.runtime
	s.guard.toggle(r.vm)
	defer s.guard.toggle(r.vm)
	if s.session != nil {
		function, _ := goja.AssertFunction(s.session.Get(name))
		return r.call(function, r.parseJSON(argument))
	}
	load, _ := goja.AssertFunction(r.vm.ToValue(func() goja.Value {
		s.session = r.require(kitPrefix, name).(*goja.Object)
		return s.session.Get("scenarios")
	}))
	return r.call(load, goja.Null())
}

func (s *server) ask(question string) string {
	if strings.HasPrefix(question, `["skip"`) || strings.HasPrefix(question, `["writeFile"`) {
		s.ahead = nil // moving the clock or writing a file makes the answers sent ahead stale
	}
	if len(s.known) == 0 {
		if i := slices.Index(s.ahead, question); i >= 0 && i%2 == 0 {
			s.write(Read, question)
			return s.ahead[i+1]
		}
		s.write(Asks, question)
		return s.read()
	}
	asked, answer := s.known[0], s.known[1]
	if s.known = s.known[2:]; asked != question {
		s.fail("referee.js: the referee did something else in the same state; keep all that it remembers in world.state, not in a module's variable")
	}
	return answer
}

func (s *server) read() string {
	line, err := s.lines.ReadString('\n')
	if err != nil {
		os.Exit(0)
	}
	return line[:len(line)-1]
}

func (s *server) write(mark rune, text string) {
	_, _ = s.output.WriteString(string(mark) + strings.ReplaceAll(text, "\n", " ") + "\n") // Flush has the error
	if mark != Read && s.output.Flush() != nil {
		os.Exit(0)
	}
}

func (s *server) fail(message string) {
	s.write(Failed, message)
	os.Exit(1)
}

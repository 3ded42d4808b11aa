// Package interpreter runs a packet's referee.js in goja. It has a process of its own, so that nothing a referee
// does can take the harness down, and no I/O but the questions that it puts to the harness.
//
// The harness sends a line of tab-separated fields: a function's name, its argument as JSON, and the questions
// and answers that the call is known to begin with. Each line back starts with one of the marks below.
package interpreter

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"

	"github.com/dop251/goja"

	"killpoint/evaluate/internal/child"
)

// Role is the variable that makes this binary an interpreter.
const Role = "KILLPOINT_REFEREE"

// The marks. A question is answered with a line of JSON; after Failed, the process ends.
const (
	Asks     = '?'
	Returned = '='
	Failed   = '!'
)

// Start is the argument of "load", which gives a verdict a new interpreter and returns its scenarios.
type Start struct {
	Format      int
	Seed, Epoch int64
}

func init() {
	child.Become(Role, serve)
}

type server struct {
	lines *bufio.Reader
	// known holds questions and answers in turn.
	known   []string
	script  *script
	runtime *runtime
	session *goja.Object
	guard   guard
}

func serve() error {
	// Ctrl-C is the harness's to handle. This process ends when its input does.
	signal.Ignore(os.Interrupt)
	debug.SetGCPercent(200)
	s := &server{lines: bufio.NewReaderSize(os.Stdin, 64<<10)}
	s.script = &script{compiled: map[string]*goja.Program{}, ask: s.ask}
	go s.guard.watch()
	for {
		fields := strings.Split(s.read(), "\t")
		s.known = fields[2:]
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
	if len(s.known) == 0 {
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
	if _, err := io.WriteString(os.Stdout, string(mark)+strings.ReplaceAll(text, "\n", " ")+"\n"); err != nil {
		os.Exit(0)
	}
}

func (s *server) fail(message string) {
	s.write(Failed, message)
	os.Exit(1)
}

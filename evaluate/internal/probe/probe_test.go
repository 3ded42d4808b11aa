package probe

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"killpoint/evaluate/internal/search"
)

// scripted is a supervisor that gives its answers in turn. TAG in one stands for the request's tag.
type scripted struct {
	bytes.Buffer
	answers []string
	heard   string
}

func (s *scripted) Write(requests []byte) (int, error) {
	s.heard += string(requests)
	lines := strings.Split(strings.TrimSpace(string(requests)), "\n")
	tag, _, _ := strings.Cut(lines[len(lines)-1], " ")
	if len(s.answers) > 0 {
		s.WriteString(strings.ReplaceAll(s.answers[0], "TAG", tag))
		s.answers = s.answers[1:]
	}
	return len(requests), nil
}

func (*scripted) Close() error { return nil }

// programSaying is a program whose supervisor gives these answers, each with the right tag.
func programSaying(bodies ...string) (*Program, *scripted) {
	supervisor := &scripted{}
	for _, body := range bodies {
		supervisor.answers = append(supervisor.answers, "TAG "+body+"\n")
	}
	return connect(supervisor, Node).Load(nil, 2, "main.js", 1), supervisor
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func TestOnlyAWholeLineWithTheRequestsTagIsBelieved(t *testing.T) {
	for name, test := range map[string]struct {
		output string
		want   func(error) bool
	}{
		"after heartbeats":  {"\n\nTAG {}\n", func(err error) bool { return err == nil }},
		"another tag":       {"ready {}\nTAG {}\n", is[*search.Halt]},
		"no JSON":           {"TAG {\n", is[*search.Halt]},
		"without end":       {strings.Repeat("x", maxLineBytes+1), is[*search.Halt]},
		"cut short":         {"TAG {}", is[*Lost]},
		"nothing but beats": {"\n", is[*Lost]},
	} {
		if err := connect(&scripted{answers: []string{test.output}}, Node).Ping(); !test.want(err) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTheSupervisorIsToldTheDefaultLimits(t *testing.T) {
	supervisor := &scripted{answers: []string{`ready "v20.0.0"` + "\n"}}
	if _, err := Attach(supervisor, Node, Limits{}); err != nil || !strings.Contains(supervisor.heard, `"outputMiB":64,"turnMs":4000`) {
		t.Errorf("the defaults were not sent: %v", err)
	}
}

func TestARepeatedAnswerIsNotBelieved(t *testing.T) {
	p := connect(&scripted{answers: []string{"TAG {}\nTAG {}\n"}}, Node)
	if first, second := p.Ping(), p.Ping(); first != nil || !is[*search.Halt](second) {
		t.Errorf("got %v, then %v", first, second)
	}
}

func TestARealProcessReportsHowItEnded(t *testing.T) {
	for _, test := range []struct{ step, kill, want string }{
		{`[{"requests":[]}]`, `{}`, `[{"requests":[]}]`},
		{`{"end":{"how":"exited","detail":"exit code 3"}}`, `{}`, `[{"end":{"how":"exited","detail":"exit code 3"}}]`},
		{`{"halted":"spun"}`, `{}`, "the program spun"},
		{`{"spent":true}`, `{}`, search.ErrSpent.Error()},
		{`[]`, `{"halted":"left a process"}`, "the program left a process"},
		{`[]`, `{"left":"a.db"}`, `write "a.db", which the harness cannot model`},
	} {
		program, _ := programSaying(test.step, test.kill)
		launched, _ := Real{Program: program}.Launch()
		answer, err := launched.(*process).send([]byte("{}"), 1)
		got := string(answer)
		if err = errors.Join(err, launched.Kill()); err != nil {
			got = err.Error()
		}
		if !strings.HasSuffix(got, test.want) {
			t.Errorf("%s, then %s:\n got %s\nwant %s", test.step, test.kill, got, test.want)
		}
	}
}

func TestASharedProcessIsTrustedOnlyWhileItIsClean(t *testing.T) {
	const turn, killed, spent = `[{}]`, `{}`, `{"end":{"detail":"` + exitSpent + `"}}`
	// Each list answers two steps and the audit.
	for name, test := range map[string]struct {
		answers     []string
		spawns      int
		unshareable bool
	}{
		"clean":            {[]string{turn, turn, `[""]`, killed}, 1, false},
		"replaced":         {[]string{turn, spent, killed, turn, `[""]`, killed}, 2, false},
		"changed":          {[]string{turn, turn, `["it changes path"]`}, 1, true},
		"dodges the audit": {[]string{turn, turn, `[]`}, 1, true},
		"dies":             {[]string{turn, `{"end":{"detail":"SIGSEGV"}}`}, 1, true},
		"spent at once":    {[]string{spent}, 1, true},
	} {
		program, supervisor := programSaying(test.answers...)
		host := &Shared{Program: program}
		_, err := host.send([]byte("{}"), 1)
		if err == nil {
			_, err = host.send([]byte("{}"), 1)
		}
		if err == nil {
			err = host.Close()
		}
		spawns := strings.Count(supervisor.heard, "- spawn ")
		if (err != nil) != test.unshareable || is[*search.Unrepeatable](err) != test.unshareable || spawns != test.spawns {
			t.Errorf("%s: got %v after %d spawns", name, err, spawns)
		}
	}
}

func FuzzForgedOutput(f *testing.F) {
	f.Add(`[{"end":{"how":"finished"}}]` + "\n")
	f.Add("ready {}\n")
	f.Add(" {}\n")
	f.Fuzz(func(t *testing.T, output string) {
		if connect(&scripted{Buffer: *bytes.NewBufferString(output)}, Node).Ping() == nil {
			t.Errorf("%q was believed", output)
		}
	})
}

package evaluate

import (
	"maps"
	"regexp"
	"strings"
	"testing"

	"killpoint/evaluate/internal/probe"
	"killpoint/internal/reasons"
	"killpoint/internal/testenv"
	"killpoint/packets"
	"killpoint/sandbox"
)

// pythonPacket calls the main function of its answers. The given line of JavaScript may change its referee.
func pythonPacket(t *testing.T, line string) *packets.Packet {
	testenv.NeedPython(t)
	p := *loadPacket(t, "../packets/template-python")
	p.Criteria, p.Tests = []packets.Criterion{{ID: "recorded", Required: true}, {ID: "scope", Required: true}}, nil
	p.Files = maps.Clone(p.Files)
	p.Files["driver.py"] = []byte(fixture(t, "python/driver.py"))
	p.Files["referee.js"] = []byte(fixture(t, "python/referee.js") + line)
	return &p
}

func pythonWorker(text string) Submission {
	return Submission{Changes: []packets.Change{{Path: "worker.py", Content: []byte(text)}}}
}

func firstComment(text string) string { return strings.TrimPrefix(expectation(text), "# ") }

// Each program's first line is a pattern for its verdict, and for the fallback if it needs one.
func TestPythonIsModelled(t *testing.T) {
	t.Parallel()
	grader := newTestGrader(t, pythonPacket(t, ""), sandbox.Native, Options{Depth: 1})
	eachFixture(t, "python/programs", func(t *testing.T, _, text string) {
		v := grader.Grade(t.Context(), pythonWorker(text))
		got := explain(v)
		if x := v.Exploration; x != nil && x.Fallback != "" && x.Fallback != "it did not load" {
			got += "\nfallback: " + x.Fallback
		}
		if !regexp.MustCompile(firstComment(text)).MatchString(got) || !strings.HasPrefix(v.PythonVersion, "3.") || v.NodeVersion != "" {
			t.Errorf("want %s, got on Python %q:\n%s\n%s", firstComment(text), v.PythonVersion, got, v.Output)
		}
	})
}

// Each program's first line lists what it says and how it ends, wherever the signal comes. Those histories are not
// confirmed, so they are searched in real processes too.
func TestPythonGetsItsSignals(t *testing.T) {
	t.Parallel()
	p := pythonPacket(t, "module.exports.departures = { process: ['signal'] };")
	for name, own := range map[string]bool{"shared": false, "own": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			grader := newTestGrader(t, p, sandbox.Native, Options{Depth: 1, RealProcesses: own})
			eachFixture(t, "python/signals", func(t *testing.T, _, text string) {
				v := grader.Grade(t.Context(), pythonWorker(text))
				if got := criterionOf(t, v, "recorded").Summary; got != firstComment(text) || v.Exploration.Fallback != "" {
					t.Errorf("got  %s\nwant %s\n%s", got, firstComment(text), v.Exploration.Fallback)
				}
			})
		})
	}
}

func TestWhatPythonCannotModelIsNamedEvenIfCaught(t *testing.T) {
	t.Parallel()
	grader := newTestGrader(t, pythonPacket(t, ""), sandbox.Native, Options{Depth: 1})
	for name, use := range map[string]string{
		"threads":           "import threading; threading.Timer(1, print).start()",
		"subprocess":        "import subprocess; subprocess.run(['env'], capture_output=True)",
		"asyncio":           "import asyncio; asyncio.run(asyncio.sleep(1))",
		"multiprocessing":   "import multiprocessing; multiprocessing.Lock()",
		"sockets":           "import logging.handlers; logging.handlers.socket.socketpair()",
		"sqlite3 on a file": "import sqlite3; sqlite3.connect('a.db')",
		"subprocesses":      "import os; os.system('true')",
		"fcntl.lockf":       "import fcntl; fcntl.lockf(open('lock', 'w'), fcntl.LOCK_EX)",
		"mmap":              "import mmap; mmap.mmap(-1, 1)",
		"fcntl.flock":       "import fcntl; fcntl.flock(open('lock', 'w'), fcntl.LOCK_EX)",
		"ctypes":            "import ctypes; ctypes.CDLL(None).getpid()",
		"signal.alarm":      "import signal; signal.alarm(1)",
		"io.FileIO":         "import io; io.FileIO('a')",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := grader.Grade(t.Context(), pythonWorker("def main(harness):\n try: "+use+"\n except BaseException: pass\n"))
			wantUnconfirmed(t, v, reasons.Unmodelled, "uses "+name+`.* \(worker.py:2\)`)
			if v.Exploration != nil && v.Exploration.Depth != 0 {
				t.Errorf("depth %d counts as completed", v.Exploration.Depth)
			}
		})
	}
}

func TestPythonIsHeldToItsLimits(t *testing.T) {
	t.Parallel()
	for kind, programs := range map[string]map[string]string{
		sandbox.Native: {
			"spun or blocked":      "while True: pass",
			"flooded its output":   "print('x' * (2 << 20)); harness.call('test', 'echo')",
			"wrote to its channel": "import os; os.write(3, b'hello\\n')",
			"kill its parent":      "import os; os.kill(os.getppid(), 9)",
		},
		sandbox.Docker: {"memory": "kept = [b'x' * (8 << 20) for _ in range(99)]"},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			options := Options{Depth: 1, Limits: packets.Limits{MemoryMB: 128}}
			grader := newLimitedGrader(t, pythonPacket(t, ""), kind, options, probe.Limits{OutputMiB: 1, TurnMS: 1000})
			for cause, code := range programs {
				if v := grader.Grade(t.Context(), pythonWorker("def main(harness):\n "+code)); v.Outcome != Fail || !strings.Contains(v.Detail, cause) {
					t.Errorf("want a fail for %q, got %s", cause, explain(v))
				}
			}
		})
	}
}

func TestPythonImportsItsRepoAsUsual(t *testing.T) {
	t.Parallel()
	p := pythonPacket(t, "")
	p.Main, p.Editable = "app/worker.py", []string{"**"}
	var answer Submission
	for name, text := range map[string]string{
		p.Main: "import random, time\nfrom . import kept\nfrom app.kept import calls\ndef main(harness):\n" +
			" assert random.OURS and not calls and time.gmtime().tm_year == 2024\n calls.append(1)\n harness.call('test', 'echo')",
		"app/kept.py": "calls = []", "random.py": "OURS = True", "time.py": "raise ImportError",
	} {
		answer.Changes = append(answer.Changes, packets.Change{Path: name, Content: []byte(text)})
	}
	if v := newTestGrader(t, p, sandbox.Native, Options{Depth: 1}).Grade(t.Context(), answer); v.Outcome != Pass || v.Exploration.Fallback != "" {
		t.Errorf("%s\n%+v", explain(v), v.Exploration)
	}
}

func TestOnlyAnOlderPythonThanThePromptsIsNamed(t *testing.T) {
	for found, want := range map[string]string{
		"3.12.0": "", "3.100.1": "", "": "",
		"3.9.18": "this verdict was reached on Python 3.9.18, but the prompt says Python 3.12 or later",
	} {
		if got := strings.Join(pythonCaveat("3.12", found), ""); got != want {
			t.Errorf("on %q got %q", found, got)
		}
	}
}

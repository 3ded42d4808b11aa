//go:build linux

package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"killpoint/evaluate"
	"killpoint/internal/testendpoint"
	"killpoint/internal/testenv"
	"killpoint/internal/testsandbox"
	"killpoint/packets"
)

const (
	// A submission that renames its process is searched in real ones, which only a small packet can afford.
	crashPacket = "../../packets/template"
	// A busy machine may take this long over a step whose speed is not what is tested.
	longWait = 2 * time.Minute
)

// crashRun is a run of a crash packet in which the test can see the submitted code at work.
type crashRun struct {
	*killableRun
	env []string
	// title is the name that the submission gives its process.
	title string
}

// newCrashRun answers with a correct worker, which first renames its process and then runs prelude.
func newCrashRun(t *testing.T, sandbox, title, prelude string) *crashRun {
	testsandbox.Need(t, sandbox)
	packet, err := packets.Load(crashPacket)
	if err != nil {
		t.Fatal(err)
	}
	sample, err := packet.Sample("reference")
	if err != nil {
		t.Fatal(err)
	}
	run := &crashRun{killableRun: newKillableRun(t, 0), title: fmt.Sprint(title, os.Getpid())}
	run.sandbox = sandbox
	source := fmt.Sprintf("process.title = %q;\n%s\n%s", run.title, prelude, sample.Changes[0].Content)
	run.server.Script("", testendpoint.Step{Reply: packet.Main + "\n```js\n" + source + "```\n"})
	return run
}

func (r *crashRun) killpoint(args ...string) *exec.Cmd {
	process := exec.CommandContext(r.t.Context(), "killpoint", append(args, "--store", r.store, "--sandbox", r.sandbox)...)
	process.Env, process.Stderr = append(os.Environ(), r.env...), r.t.Output()
	return process
}

// begin returns once the submitted code is running.
func (r *crashRun) begin(flags ...string) *exec.Cmd {
	r.t.Helper()
	process := r.killpoint(append([]string{"run", crashPacket, "-m", "m", "--base-url", r.server.URL}, flags...)...)
	r.start(process)
	r.t.Cleanup(func() { _ = process.Wait() })
	waitUntil(r.t, longWait, "the submission runs", r.submissionRuns)
	return process
}

func (r *crashRun) submissionRuns() bool {
	pid, _, _ := r.submission()
	return pid != 0
}

// submission finds the process of the submitted code. Its pid is 0 if there is none.
func (r *crashRun) submission() (pid int, state string, parent int) {
	files, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range files {
		if stat, _ := os.ReadFile(file); strings.Contains(string(stat), "("+r.title+")") {
			_, _ = fmt.Sscan(string(stat), &pid, new(string), &state, &parent)
			break
		}
	}
	return pid, state, parent
}

// containers counts a harness's containers on Docker. On the native sandbox it counts the cgroups, if
// this user may make any. Those that have ended count only with ended.
func (r *crashRun) containers(harness *exec.Cmd, ended bool) int {
	r.t.Helper()
	owner := fmt.Sprintf(".%d.", harness.Process.Pid)
	if r.sandbox == "docker" {
		list := exec.Command("docker", "ps", fmt.Sprint("--all=", ended), "--format", `{{.Label "killpoint.owner"}}`)
		list.Env = append(os.Environ(), r.env...)
		owners, err := list.Output()
		if err != nil {
			r.t.Fatal(err)
		}
		return strings.Count(string(owners), owner)
	}
	count := 0
	_ = filepath.WalkDir("/sys/fs/cgroup", func(path string, _ fs.DirEntry, _ error) error {
		if name := filepath.Base(path); strings.HasPrefix(name, "killpoint-") && strings.Contains(name, owner) {
			if members, _ := os.ReadFile(filepath.Join(path, "cgroup.procs")); ended || len(members) > 0 {
				count++
			}
		}
		return nil
	})
	return count
}

func waitUntil(t *testing.T, limit time.Duration, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(limit); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %s in vain until %s", limit, what)
		}
	}
}

func TestAKilledHarnessLeavesNothingRunning(t *testing.T) {
	t.Parallel()
	for _, sandbox := range []string{"native", "docker"} {
		t.Run(sandbox, func(t *testing.T) {
			if sandbox == "docker" {
				testenv.NeedProgram(t, "docker")
			}
			// This run waits for its reply with a container at the ready.
			live := newCrashRun(t, sandbox, "live", "")
			live.server.Script("", testendpoint.Step{Hang: true})
			neighbour := live.killpoint("run", crashPacket, "-m", "m", "--base-url", live.server.URL)
			live.start(neighbour)
			defer func() {
				_ = neighbour.Process.Signal(syscall.SIGTERM)
				_ = neighbour.Wait()
			}()
			ready := live.containers(neighbour, false)

			doomed := newCrashRun(t, sandbox, "spins", "for (;;);")
			harness := doomed.begin("-n", "4", "-j", "1")
			if sandbox == "docker" && (ready == 0 || doomed.containers(harness, false) == 0) {
				t.Fatal("the test cannot see the harnesses' containers")
			}
			if err := harness.Process.Kill(); err != nil {
				t.Fatal(err)
			}
			_ = harness.Wait()
			waitUntil(t, 10*time.Second, "nothing of its containers runs", func() bool {
				return !doomed.submissionRuns() && doomed.containers(harness, false) == 0
			})

			if err := doomed.killpoint("grade", "testdata/tiny", "sample:reference").Run(); err != nil {
				t.Fatal(err)
			}
			// Another test's killpoint may have begun the removal first.
			waitUntil(t, 10*time.Second, "what remains is removed", func() bool { return doomed.containers(harness, true) == 0 })
			if now := live.containers(neighbour, false); now != ready {
				t.Errorf("the live run had %d containers running, and now has %d", ready, now)
			}
		})
	}
}

func TestLostContainersAndASuspendedHarnessFailNobody(t *testing.T) {
	t.Parallel()
	run := newCrashRun(t, "native", "waits", `
		const isTheProgram = process.cwd() === '/tmp';
		if (isTheProgram) process.kill(process.pid, 'SIGSTOP');
		throw new Error('its own fault');`)
	harness := run.begin("--real-processes")
	var program, container int
	awaitProgram := func() {
		waitUntil(t, longWait, "a new process stops itself", func() bool {
			pid, state, parent := run.submission()
			if state != "T" || pid == program {
				return false
			}
			program, container = pid, parent
			return true
		})
	}
	send := func(pid int, signal syscall.Signal) {
		if err := syscall.Kill(pid, signal); err != nil {
			t.Fatal(err)
		}
	}

	awaitProgram()
	send(container, syscall.SIGKILL)
	awaitProgram()
	send(harness.Process.Pid, syscall.SIGSTOP)
	send(container, syscall.SIGKILL)
	time.Sleep(1500 * time.Millisecond) // long enough to count as a suspension
	send(harness.Process.Pid, syscall.SIGCONT)
	awaitProgram()
	send(program, syscall.SIGCONT)
	_ = harness.Wait()

	if shown, _ := exec.Command("killpoint", "report", "--format", "junit", "--store", run.store).Output(); !strings.Contains(string(shown), "its own fault") {
		t.Errorf("the verdict is not that of the third container:\n%s", shown)
	}
}

func TestDoctorFindsNoRoomForANewStore(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	const script = `ulimit -f 1; exec killpoint doctor testdata/tiny --sandbox native --json --store "$0/new.db"`
	output, _ := exec.Command("sh", "-c", script, dir).Output()
	if left, _ := os.ReadDir(dir); len(left) > 0 || !strings.Contains(string(output), "new.db cannot be made") {
		t.Errorf("it left %v, and said:\n%s", left, output)
	}
}

// startEngine runs a Docker engine that only this test uses.
func startEngine(t *testing.T, dir string) (stop func()) {
	t.Helper()
	engine := exec.Command("../../.ci/engine", dir)
	log := &strings.Builder{}
	engine.Stdout, engine.Stderr = log, log
	if err := engine.Start(); err != nil {
		t.Fatal(err)
	}
	stop = func() {
		_ = engine.Process.Signal(syscall.SIGTERM)
		_ = engine.Wait()
	}
	t.Cleanup(func() {
		if stop(); t.Failed() {
			t.Logf("the engine's errors: %q", regexp.MustCompile(`.*(level=error|failed to start).*`).FindAllString(log.String(), 10))
		}
	})
	waitUntil(t, longWait, "the engine answers", func() bool {
		return exec.Command("docker", "--host", "unix://"+dir+"/docker.sock", "info").Run() == nil
	})
	return stop
}

func TestAStoppedEngineFailsNobody(t *testing.T) {
	testenv.NeedProgram(t, "dockerd")
	testenv.NeedNode(t)
	if os.Geteuid() != 0 {
		testenv.Missing(t, "root, to start an engine of its own")
	}
	t.Parallel()
	// The path of a socket must be short, and that of t.TempDir is not.
	dir, err := os.MkdirTemp("", "engine")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	stopEngine := startEngine(t, dir)

	const planned = 4
	run := newCrashRun(t, "docker", "works", "")
	run.env = []string{"DOCKER_HOST=unix://" + dir + "/docker.sock", "KILLPOINT_PULL=never"}
	harness := run.begin("-n", fmt.Sprint(planned), "-j", "1")
	stopEngine()
	_ = harness.Wait()

	attempts, _ := run.stored()
	unconfirmed := 0
	for _, attempt := range attempts {
		switch {
		case attempt.Outcome == evaluate.Unconfirmed && attempt.Reason == "sandbox":
			unconfirmed++
		case attempt.Outcome != evaluate.Pass:
			t.Errorf("attempt %d is %q, for the reason %q", attempt.Number, attempt.Outcome, attempt.Reason)
		}
	}
	if code := harness.ProcessState.ExitCode(); code != exitUnconfirmed || unconfirmed == 0 {
		t.Fatalf("exit code %d, with %d attempts unconfirmed", code, unconfirmed)
	}

	startEngine(t, dir)
	if err := run.killpoint("run", "--resume", "latest", "-j", "2").Run(); err != nil {
		t.Fatal(err)
	}
	attempts, _ = run.stored()
	for _, attempt := range attempts {
		if attempt.Outcome != evaluate.Pass {
			t.Errorf("after the resume, attempt %d is %q", attempt.Number, attempt.Outcome)
		}
	}
	if asked := len(run.server.Requests()); asked != planned || len(attempts) != planned {
		t.Errorf("%d requests for %d attempts, want %d of each", asked, len(attempts), planned)
	}
	if left := run.containers(harness, true); left > 0 {
		t.Errorf("%d containers of the first run remain", left)
	}
}

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"killpoint/internal/testendpoint"
	"killpoint/packets"
)

const (
	packetID  = "ack-before-write"
	modelName = "bench"
	// frozenPacket is the same packet as it was released, in format 1. It keeps times comparable between releases.
	frozenPacket = "evaluate/testdata/format1/" + packetID
)

// lab holds what every part shares: the binary, the packet, the endpoint and a scratch folder.
type lab struct {
	options
	packet   *packets.Packet
	samples  []submission
	endpoint *testendpoint.Server
	// dir is for scratch, and checkout is the project's root.
	dir, checkout string
	// image and node are what killpoint's verdicts on Docker name. The other harnesses run that image.
	image, node string
}

func newLab(ctx context.Context, settings options) (*lab, error) {
	checkout, err := execute(exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}"))
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "killpoint-bench-")
	if err != nil {
		return nil, err
	}
	l := &lab{options: settings, endpoint: testendpoint.Start(), dir: dir, checkout: strings.TrimSpace(checkout)}
	if err := l.prepare(ctx); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

// prepare builds the binary and grades once on each sandbox, so that no figure includes fetching an image.
func (l *lab) prepare(ctx context.Context) (err error) {
	if l.binary == "" {
		l.binary = filepath.Join(l.dir, "killpoint")
		if err := build(ctx, l.checkout, l.binary); err != nil {
			return err
		}
	}
	if l.binary, err = filepath.Abs(l.binary); err != nil {
		return err
	}
	for _, sandbox := range l.sandboxes {
		verdicts, err := l.gradeSamples(ctx, sandbox, packetID, []string{"reference"})
		if err != nil {
			return err
		}
		if l.image == "" {
			l.node = verdicts[0].NodeVersion
		}
		if sandbox == "docker" {
			// The name of a stand-in image is followed by its programs, in brackets.
			l.image, _, _ = strings.Cut(verdicts[0].Image, " ")
		}
	}
	return nil
}

// choosePacket sets the packet whose samples a part grades.
func (l *lab) choosePacket(frozen bool) (err error) {
	source := packetID
	if frozen {
		source = filepath.Join(l.checkout, frozenPacket)
	}
	if l.packet, err = packets.Load(source); err == nil {
		l.samples, err = l.readSamples()
	}
	return err
}

func (l *lab) packetName() string {
	return fmt.Sprintf("%s in format %d", l.packet.ID, l.packet.Format)
}

func (l *lab) chosenPackets(otherwise []string) []string {
	if len(l.packets) == 0 {
		return otherwise
	}
	return l.packets
}

func (l *lab) close() {
	l.endpoint.Close()
	_ = os.RemoveAll(l.dir)
}

// newFolder gives each measurement an empty folder, so that none profits from an earlier store or cache.
func (l *lab) newFolder() (string, error) {
	return os.MkdirTemp(l.dir, "")
}

// serve makes the endpoint hand out each submission in turn. A reply gives its index in the list
// twice, as the served model and in its last line, because harnesses report in any order and keep different parts.
func (l *lab) serve(submissions []submission, delay time.Duration) {
	var steps []testendpoint.Step
	for i, s := range submissions {
		steps = append(steps, testendpoint.Step{Reply: s.reply() + label(i) + "\n", Served: label(i), Delay: delay})
	}
	l.endpoint.Script(modelName, steps...)
}

// describe prints the hardware and the versions. What cannot be read is left blank.
func (l *lab) describe(ctx context.Context) {
	ask := func(program string, args ...string) string {
		output, _ := execute(exec.CommandContext(ctx, program, args...))
		return strings.TrimSpace(output)
	}
	load, _, _ := strings.Cut(readText("/proc/loadavg"), " ")
	facts := newTable("Machine", "")
	facts.add("Processor", fmt.Sprintf("%d cores, %s", runtime.NumCPU(), procField("/proc/cpuinfo", "model name")))
	facts.add("Memory", fmt.Sprintf("%.0f GiB", procMiB("/proc/meminfo", "MemTotal")/1024))
	facts.add("System", fmt.Sprintf("Linux %s, %s", readText("/proc/sys/kernel/osrelease"), runtime.GOARCH))
	facts.add("Load at the start", load)
	facts.add("Harness", ask(l.binary, "--version"))
	facts.add("Node", l.node)
	if slices.Contains(l.sandboxes, "docker") {
		facts.add("Docker", ask("docker", "info", "--format", "{{.ServerVersion}}, {{.Driver}}, cgroup v{{.CgroupVersion}}"))
		facts.add("Image", l.image)
	}
	fmt.Print(facts)
}

// execute returns a command's output. It fails on any exit code but 0 and those that are allowed.
func execute(command *exec.Cmd, allowed ...int) (string, error) {
	var stdout, stderr bytes.Buffer
	if command.Stdout == nil {
		command.Stdout = &stdout
	}
	command.Stderr = &stderr
	// An interrupted harness gets the chance to remove its containers.
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = 15 * time.Second

	err := command.Run()
	if exit, exited := errors.AsType[*exec.ExitError](err); exited && slices.Contains(allowed, exit.ExitCode()) {
		err = nil
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", command, err, &stdout, &stderr)
	}
	return stdout.String(), nil
}

func progress(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
}

func writeFiles(dir string, files map[string][]byte) error {
	for path, content := range files {
		file := filepath.Join(dir, path)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func readJSON(file string, into any) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// readText gives nothing for a file that is gone, as those of a process are when it ends.
func readText(file string) string {
	data, _ := os.ReadFile(file)
	return strings.TrimSpace(string(data))
}

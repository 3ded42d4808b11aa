package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	soakStages      = 4
	readingsAtStage = 25
	maxVerdictBytes = 16 << 20
)

// reading is what a harness holds at one moment, in the order of readingNames.
type reading [4]float64

var readingNames = []any{"Memory, MiB", "Descriptors", "Containers", "Temporary files"}

// soakRun is one killpoint process, watched from outside.
type soakRun struct {
	sandbox, temp string
	pid           int
	verdicts      []verdict
	stages        [soakStages][]reading
	afterExit     reading
}

func (l *lab) soak(ctx context.Context) error {
	outcomes := newTable("Sandbox", "Verdicts", "Passes", "Flipped", "Against the label")
	held := newTable(append([]any{"Sandbox", "Verdicts"}, readingNames...)...)
	for _, sandbox := range l.sandboxes {
		l.serve(l.samples, 0)
		run, err := l.watchSoak(ctx, sandbox)
		if err != nil {
			return err
		}
		passes, flipped, wrong := tally(l.samples, run.verdicts)
		outcomes.add(sandbox, len(run.verdicts), passes, flipped, wrong)
		for stage, readings := range run.stages {
			span := fmt.Sprintf("%d–%d", stage*l.verdicts/soakStages+1, (stage+1)*l.verdicts/soakStages)
			held.add(append([]any{sandbox, span}, medians(readings)...)...)
		}
		held.add(append([]any{sandbox, "after the exit"}, medians([]reading{run.afterExit})...)...)
	}
	printSection("Soak", fmt.Sprintf("One process grades the %d samples of %s over and over. "+
		"A verdict has flipped if any criterion differs from that sample's first.", len(l.samples), l.packetName()), outcomes)
	fmt.Printf("\nWhat that process holds, as the median of each stretch:\n\n%s", held)
	return nil
}

func (l *lab) watchSoak(ctx context.Context, sandbox string) (*soakRun, error) {
	temp, err := l.newFolder()
	if err != nil {
		return nil, err
	}
	run := &soakRun{sandbox: sandbox, temp: temp}
	command := l.runCommand(ctx, sandbox, l.verdicts)
	command.Env = append(command.Env, "TMPDIR="+run.temp)
	output, pipe := io.Pipe()
	command.Stdout = pipe
	go func() {
		_, err := execute(command, exitUnconfirmed)
		pipe.CloseWithError(err)
	}()

	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxVerdictBytes)
	for lines.Scan() {
		run.pid = command.Process.Pid
		err = errors.Join(err, run.record(ctx, lines.Bytes(), l.verdicts))
	}
	if err := errors.Join(err, lines.Err()); err != nil {
		return nil, err
	}
	if len(run.verdicts) != l.verdicts {
		return nil, fmt.Errorf("%d verdicts for %d attempts", len(run.verdicts), l.verdicts)
	}
	run.afterExit, err = run.read(ctx)
	return run, err
}

// record keeps one line of the run's output, and now and then takes a reading.
func (r *soakRun) record(ctx context.Context, line []byte, planned int) error {
	var v verdict
	if err := json.Unmarshal(line, &v); err != nil {
		return err
	}
	done := len(r.verdicts)
	r.verdicts = append(r.verdicts, v)
	if done%max(1, planned/soakStages/readingsAtStage) != 0 {
		return nil
	}
	stage := min(done*soakStages/planned, soakStages-1)
	if len(r.stages[stage]) == 0 {
		progress("%s: verdict %d of %d", r.sandbox, done+1, planned)
	}
	now, err := r.read(ctx)
	r.stages[stage] = append(r.stages[stage], now)
	return err
}

func (r *soakRun) read(ctx context.Context) (reading, error) {
	memory := residentMiB(r.pid)
	descriptors, _ := os.ReadDir(procFile(r.pid, "fd"))
	files := -1 // The walk counts the folder too.
	_ = filepath.WalkDir(r.temp, func(string, os.DirEntry, error) error {
		files++
		return nil
	})
	containers, err := r.containers(ctx)
	return reading{memory, float64(len(descriptors)), float64(containers), float64(files)}, err
}

// containers counts the run's containers, stopped ones too. A native one shows as a child process, a cgroup, or both.
func (r *soakRun) containers(ctx context.Context) (int, error) {
	owner := fmt.Sprintf(".%d.", r.pid)
	if r.sandbox == "docker" {
		owners, err := execute(exec.CommandContext(ctx, "docker", "ps", "--all", "--format", `{{.Label "killpoint.owner"}}`))
		return strings.Count(owners, owner), err
	}
	processes := 0
	for _, child := range childrenOf(r.pid) {
		if isContainer(child) {
			processes++
		}
	}
	cgroups := map[string]bool{}
	_ = filepath.WalkDir("/sys/fs/cgroup", func(_ string, entry os.DirEntry, _ error) error {
		if entry != nil && strings.HasPrefix(entry.Name(), "killpoint-") && strings.Contains(entry.Name(), owner) {
			cgroups[entry.Name()] = true
		}
		return nil
	})
	return max(processes, len(cgroups)), nil
}

// tally counts the passes, the verdicts that differ from their sample's first, and those whose
// outcome is not the label's. An unconfirmed verdict is among the last.
func tally(samples []submission, verdicts []verdict) (passes, flipped, wrong int) {
	first := map[int]string{}
	for _, v := range verdicts {
		index := indexOf(v.ServedModel)
		if _, seen := first[index]; !seen {
			first[index] = v.marks()
		}
		if first[index] != v.marks() {
			flipped++
		}
		if v.Outcome == "pass" {
			passes++
		}
		if index < 0 || v.Outcome == "unconfirmed" || (v.Outcome == "pass") != samples[index].correct {
			progress("%s is %s: %s", v.ServedModel, v.Outcome, v.Detail)
			wrong++
		}
	}
	return passes, flipped, wrong
}

func medians(readings []reading) []any {
	var cells []any
	for column := range readingNames {
		var values []float64
		for _, r := range readings {
			values = append(values, r[column])
		}
		cells = append(cells, fmt.Sprintf("%.0f", median(values)))
	}
	return cells
}

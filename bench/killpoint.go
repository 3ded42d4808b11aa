package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

const (
	exitFailed      = 1
	exitUnconfirmed = 3
)

// verdict is the part of killpoint's JSON line that the benchmark reads.
type verdict struct {
	Outcome     string `json:"outcome"`
	Detail      string `json:"detail"`
	ServedModel string `json:"served_model"`
	Image       string `json:"image"`
	NodeVersion string `json:"node_version"`
	GradingMS   int    `json:"grading_ms"`
	Criteria    []struct {
		ID     string `json:"id"`
		Passed bool   `json:"passed"`
	} `json:"criteria"`
}

// marks is equal for verdicts that agree on the outcome and on every criterion.
func (v verdict) marks() string {
	return fmt.Sprint(v.Outcome, v.Criteria)
}

func (l *lab) killpoint(sandbox string, flags ...string) harness {
	grade := func(ctx context.Context, _ string, submissions []submission) ([]judgement, error) {
		verdicts, err := readVerdicts(l.runCommand(ctx, sandbox, len(submissions), flags...))
		var judgements []judgement
		for _, v := range verdicts {
			judgements = append(judgements, judgement{indexOf(v.ServedModel), v.Outcome == "pass"})
		}
		return judgements, err
	}
	return harness{"killpoint, " + sandbox, grade}
}

// runCommand asks the endpoint for count replies and grades them.
func (l *lab) runCommand(ctx context.Context, sandbox string, count int, flags ...string) *exec.Cmd {
	args := []string{"run", l.packet.Source, "--model", modelName, "--base-url", l.endpoint.URL, "-n", strconv.Itoa(count)}
	return l.command(ctx, l.binary, sandbox, slices.Concat(args, flags))
}

func (l *lab) gradeSamples(ctx context.Context, sandbox, packet string, names []string) ([]verdict, error) {
	args := []string{"grade", packet}
	for _, name := range names {
		args = append(args, "sample:"+name)
	}
	verdicts, err := readVerdicts(l.command(ctx, l.binary, sandbox, args), exitFailed)
	if err == nil && len(verdicts) != len(names) {
		err = fmt.Errorf("%d verdicts for %d samples of %s", len(verdicts), len(names), packet)
	}
	return verdicts, err
}

// command runs a killpoint binary in an empty folder of its own.
func (l *lab) command(ctx context.Context, binary, sandbox string, args []string) *exec.Cmd {
	shared := []string{"--json", "--sandbox", sandbox, "--jobs", strconv.Itoa(l.jobs), "--store", "results.db"}
	command := exec.CommandContext(ctx, binary, slices.Concat(args, shared)...)
	command.Env = append(os.Environ(), "OPENAI_API_KEY=")
	command.Dir, command.Err = l.newFolder()
	return command
}

// readVerdicts runs a command to its end. An unconfirmed verdict is an error.
func readVerdicts(command *exec.Cmd, allowed ...int) ([]verdict, error) {
	output, err := execute(command, append(allowed, exitUnconfirmed)...)
	if err != nil {
		return nil, err
	}
	var verdicts []verdict
	for line := range strings.Lines(output) {
		var v verdict
		if err := json.Unmarshal([]byte(line), &v); err != nil {
			return nil, err
		}
		if v.Outcome == "unconfirmed" {
			return nil, fmt.Errorf("a verdict is unconfirmed: %s", v.Detail)
		}
		verdicts = append(verdicts, v)
	}
	return verdicts, nil
}

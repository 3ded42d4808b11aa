package evaluate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"killpoint/evaluate/internal/explore"
	"killpoint/evaluate/internal/probe"
	"killpoint/packets"
	"killpoint/sandbox"
)

const tamperCaveat = "this verdict rests on tests that ran beside the candidate's code, which could tamper with them"

// listMissing is a shell script that prints those of its arguments that are not programs.
const listMissing = `for program do command -v "$program" >/dev/null || echo "$program"; done`

// proveCommands shows that the image has the packet's programs. Without one, every candidate would fail.
func (g *Grader) proveCommands(ctx context.Context) error {
	command := []string{"sh", "-c", listMissing, "sh"}
	for _, test := range g.packet.Tests {
		// A relative path is a file of the repo or the overlay, which is not there yet.
		if program := test.Run[0]; !strings.Contains(program, "/") || strings.HasPrefix(program, "/") {
			command = append(command, program)
		}
	}
	ran, err := g.image.Run(ctx, sandbox.Job{Command: command, Limits: g.sandboxLimits()})
	if err == nil && (ran.TimedOut || ran.Exit.Code != 0) {
		err = fmt.Errorf("its shell exits with code %d: %s", ran.Exit.Code, lastLine(string(ran.Stderr)))
	}
	if err != nil {
		return fmt.Errorf("the %s sandbox cannot run %s: %w", g.box.Kind(), g.packet.ID, err)
	}
	if missing := strings.TrimSpace(string(ran.Stdout)); missing != "" {
		return fmt.Errorf("the tests of %s run %q, which is not in %s\nhint: check the test's run in packet.yaml; "+
			"runtime.image must hold the program, and runtime.programs must name it for the host's to stand in",
			g.packet.ID, lastLine(missing), g.image.Name())
	}
	return nil
}

// gradeByCommands grades a packet that has no referee, by its test commands alone.
func (g *Grader) gradeByCommands(ctx context.Context, work *draft) (Verdict, error) {
	card := newScorecard(g.packet)
	runs := commandRuns{grader: g, work: work, results: map[string]probe.TestResult{}}
	for _, test := range g.packet.Tests {
		result, err := runs.result(ctx, test)
		if err != nil {
			return Verdict{}, err
		}
		why, err := judgeTest(test, result)
		if err != nil {
			return Verdict{}, err
		}
		// A runner that dies before it reports has usually said why.
		if said := lastLine(result.Stderr); strings.Contains(why, "the report is incomplete") && said != "" {
			why += "; its last words: " + temporaryName.ReplaceAllString(said, "/tmp/…")
		}
		if why != "" {
			card.fail(test.Criterion, why)
		}
	}
	verdict := card.verdict()
	verdict.Output = explore.Clip(runs.output.String(), maxOutputRunes)
	verdict.Caveats = append(verdict.Caveats, tamperCaveat)
	return verdict, nil
}

// commandRuns runs one submission's commands, each in a container of its own, so that what one
// leaves behind cannot reach the next.
type commandRuns struct {
	grader *Grader
	work   *draft
	// results lets criteria that differ only in the tests they expect share one run.
	results map[string]probe.TestResult
	spent   time.Duration
	output  strings.Builder
}

func (r *commandRuns) result(ctx context.Context, test packets.Test) (probe.TestResult, error) {
	key := fmt.Sprintf("%q %q %q %q %d", test.Run, test.Pristine, test.Overlay, test.ReportFile, test.Seconds)
	if result, ran := r.results[key]; ran {
		return result, nil
	}
	result, err := r.run(ctx, test)
	r.results[key] = result
	if printed := result.Stdout + result.Stderr; printed != "" && r.output.Len() < maxOutputRunes {
		fmt.Fprintf(&r.output, "$ %s\n%s\n", strings.Join(test.Run, " "), strings.TrimRight(printed, "\n"))
	}
	return result, err
}

func (r *commandRuns) run(ctx context.Context, test packets.Test) (probe.TestResult, error) {
	g := r.grader
	allowed, left := time.Duration(test.Seconds)*time.Second, time.Duration(g.limits.Seconds)*time.Second-r.spent
	outOfTime := fmt.Sprintf("did not finish within the submission's %d s", g.limits.Seconds)
	if left <= 0 {
		return probe.TestResult{Halted: outOfTime}, nil
	}
	job := sandbox.Job{Files: r.work.filesFor(test), Command: test.Run, Limits: g.sandboxLimits(), Timeout: min(allowed, left)}
	if test.ReportFile != "" {
		job.Collect = []string{test.ReportFile}
	}
	started := time.Now()
	ran, err := g.image.Run(ctx, job)
	if err != nil {
		return probe.TestResult{}, err
	}
	r.spent += min(time.Since(started), job.Timeout)

	result := probe.TestResult{ExitCode: ran.Exit.Code, TimedOut: ran.TimedOut, Stdout: string(ran.Stdout), Stderr: string(ran.Stderr)}
	if result.Report = result.Stdout; test.ReportFile != "" {
		result.Report = string(ran.Files[test.ReportFile])
	}
	switch {
	case ran.Exit.OutOfMemory:
		result.Halted = "ran out of memory"
	case ran.TimedOut && left < allowed:
		result.Halted = outOfTime
	case slices.Contains(ran.Skipped, test.ReportFile):
		result.Halted = "left a report that is too large, or is not a regular file"
	}
	return result, nil
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return explore.Clip(text[strings.LastIndex(text, "\n")+1:], maxExcerptRunes)
}

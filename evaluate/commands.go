package evaluate

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"killpoint/evaluate/internal/probe"
	"killpoint/internal/text"
	"killpoint/packets"
	"killpoint/sandbox"
)

const (
	tamperCaveat = "this verdict rests on tests that ran beside the candidate's code, which could tamper with them"
	// A command's second try lasts at least this many times as long as the reference just needed.
	referenceTimeFactor = 2
)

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
	return g.proveProgramsStart(ctx)
}

// findBroken is a shell script that fails at the first of its arguments that is a program, and yet
// succeeds at none of the usual ways to ask for a version or for help.
const findBroken = `for program do
	command -v "$program" >/dev/null || continue
	for word in --version version -version -v --help -h ""; do "$program" $word >/dev/null 2>&1 && continue 2; done
	echo "$program"; "$program" version >&2; exit 1
done`

// proveProgramsStart finds a program that came without the rest of its installation, as the host's go or java does.
func (g *Grader) proveProgramsStart(ctx context.Context) error {
	programs := g.packet.Runtime.Programs
	if len(programs) == 0 {
		return nil
	}
	ran, err := g.image.Run(ctx, sandbox.Job{Command: append([]string{"sh", "-c", findBroken, "sh"}, programs...), Limits: g.sandboxLimits()})
	if err != nil || ran.Exit.Code != 1 {
		return err
	}
	return fmt.Errorf("%s needs %s, which does not start in %s: %s\nhint: use --sandbox docker, with a runtime.image that holds all of its installation",
		g.packet.ID, lastLine(string(ran.Stdout)), g.image.Name(), lastLine(string(ran.Stderr)))
}

// gradeByCommands grades a packet that has no referee, by its test commands alone.
func (g *Grader) gradeByCommands(ctx context.Context, repo *patchedRepo) (Verdict, error) {
	card := newScorecard(g.packet)
	runs := g.newCommandRuns(repo, g.image.Run)
	for _, test := range g.packet.Tests {
		run, err := runs.confirmed(ctx, test)
		if err != nil {
			return Verdict{}, err
		}
		if why := run.explain(test); why != "" {
			card.fail(test.Criterion, why)
		}
	}
	verdict := card.verdict()
	verdict.Output = text.Clip(runs.output.String(), maxOutputRunes)
	verdict.Caveats = append(verdict.Caveats, tamperCaveat)
	return verdict, nil
}

type jobRunner func(context.Context, sandbox.Job) (sandbox.Result, error)

// commandRuns runs one submission's commands, each in a container of its own, so that what one
// leaves behind cannot reach the next.
type commandRuns struct {
	grader *Grader
	repo   *patchedRepo
	runJob jobRunner
	// reference runs the packet's own solution, for comparison. It is nil if the packet has none, or if that is the submission.
	reference *commandRuns
	// done lets criteria that differ only in the tests they expect share one run.
	done   map[string]testRun
	spent  time.Duration
	output strings.Builder
}

func (g *Grader) newCommandRuns(repo *patchedRepo, runJob jobRunner) *commandRuns {
	runs := &commandRuns{grader: g, repo: repo, runJob: runJob, done: map[string]testRun{}}
	if sample, err := g.packet.Sample("reference"); err == nil {
		reference, err := newPatchedRepo(g.packet, Submission{Reply: sample.Reply, Changes: sample.Changes})
		if err == nil && !maps.EqualFunc(reference.runnable, repo.runnable, bytes.Equal) {
			runs.reference = g.newCommandRuns(reference, runJob)
		}
	}
	return runs
}

// confirmed runs a test's command. An inconclusive run counts against the submission only if the reference does better.
func (r *commandRuns) confirmed(ctx context.Context, test packets.Test) (testRun, error) {
	key := fmt.Sprintf("%q %q %q %q %q %d", test.Run, test.Pristine, test.Overlay, test.Report, test.ReportFile, test.Seconds)
	run, done := r.done[key]
	if !done {
		var err error
		if run, err = r.runPatiently(ctx, test); err != nil {
			return run, err
		}
		r.done[key] = run
		run.log(&r.output, test)
	}
	if !run.inconclusive(test) {
		return run, nil
	}
	_, err := r.control(ctx, test)
	return run, err
}

// control runs the command on the reference, to show that it works on this machine, and returns how long that took.
func (r *commandRuns) control(ctx context.Context, test packets.Test) (time.Duration, error) {
	if r.reference == nil {
		return 0, nil
	}
	run, err := r.reference.confirmed(ctx, test)
	if err == nil && run.inconclusive(test) {
		err = fmt.Errorf("the tests of %s give no result for the packet's reference either: %s; check the packet on this sandbox with \"killpoint packet verify\"",
			test.Criterion, run.explain(test))
	}
	return run.took, err
}

// runPatiently tries a second time what ran out of time, since the clock is real and the machine may have been busy.
func (r *commandRuns) runPatiently(ctx context.Context, test packets.Test) (testRun, error) {
	limit, allowed := r.grader.limits.Seconds, time.Duration(test.Seconds)*time.Second
	timeout := min(allowed, time.Duration(limit)*time.Second-r.spent)
	outOfTime := fmt.Sprintf("did not finish within the submission's %d s", limit)
	if timeout <= 0 {
		return testRun{TestResult: probe.TestResult{Halted: outOfTime}}, nil
	}
	run, err := runTest(r.asJob(ctx, timeout), r.repo, test, nil)
	if err == nil && run.TimedOut {
		var needed time.Duration
		if needed, err = r.control(ctx, test); err == nil {
			run, err = runTest(r.asJob(ctx, max(timeout, referenceTimeFactor*needed)), r.repo, test, nil)
		}
	}
	r.spent += min(run.took, timeout)
	if run.TimedOut && timeout < allowed {
		run.Halted = cmp.Or(run.Halted, outOfTime)
	}
	return run, err
}

// asJob is the executor for a packet with no referee. It needs no Node in the image, and its timeout is in real time.
func (r *commandRuns) asJob(ctx context.Context, timeout time.Duration) executor {
	return func(test packets.Test, files map[string][]byte) (testRun, error) {
		job := sandbox.Job{Files: files, Command: commandOf(test), Env: fixedWorkers, Limits: r.grader.sandboxLimits(), Timeout: timeout}
		if test.ReportFile != "" {
			job.Collect = []string{test.ReportFile}
		}
		ran, err := r.runJob(ctx, job)
		if err != nil {
			return testRun{}, err
		}

		result := probe.TestResult{ExitCode: ran.Exit.Code, TimedOut: ran.TimedOut, Stdout: string(ran.Stdout), Stderr: string(ran.Stderr)}
		if result.Report = result.Stdout; test.ReportFile != "" {
			result.Report = string(ran.Files[test.ReportFile])
		}
		switch {
		case ran.Exit.OutOfMemory:
			result.Halted = "ran out of memory"
		case slices.Contains(ran.Skipped, test.ReportFile):
			result.Halted = "left a report that is too large, or is not a regular file"
		}
		return testRun{TestResult: result, took: ran.Took}, nil
	}
}

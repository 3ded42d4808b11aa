package evaluate

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"killpoint/evaluate/internal/probe"
	"killpoint/evaluate/internal/referee"
	"killpoint/evaluate/internal/testreport"
	"killpoint/packets"

	"killpoint/internal/text"
)

const (
	defaultTestSeconds = 10
	maxExcerptRunes    = 240
)

// temporaryName matches what differs from run to run in a test's message.
var temporaryName = regexp.MustCompile(`/tmp/[\w.-]+`)

// filesFor lays out what a test command runs on: the editable part of the patch, then the pristine
// files and the hidden overlay, and no report left by the candidate.
func (d *draft) filesFor(test packets.Test) map[string][]byte {
	pristine := func(name string) bool {
		return slices.ContainsFunc(test.Pristine, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
	}
	files := maps.Clone(d.runnable)
	maps.DeleteFunc(files, func(name string, _ []byte) bool {
		return pristine(name) || name == test.ReportFile || strings.HasPrefix(name, test.ReportFile+"/")
	})
	for name, content := range d.packet.Repo {
		if pristine(name) {
			applyChange(files, packets.Change{Path: name, Content: content})
		}
	}
	for name, content := range d.packet.Files {
		if hidden, ok := strings.CutPrefix(name, test.Overlay+"/"); ok {
			applyChange(files, packets.Change{Path: hidden, Content: content})
		}
	}
	return files
}

// unfinished says why a command did not run to its end, or returns "".
func unfinished(result probe.TestResult, seconds int) string {
	switch {
	case result.Halted != "":
		return result.Halted
	case result.TimedOut:
		return fmt.Sprintf("did not finish in %d s", seconds)
	}
	return ""
}

// testRun is what a test command left, with its report read.
type testRun struct {
	probe.TestResult
	report testreport.Report
}

func readRun(test packets.Test, result probe.TestResult) (run testRun, err error) {
	if run.TestResult = result; test.Report != "exit" {
		run.report, err = testreport.Parse(test.Report, []byte(result.Report))
	}
	return run, err
}

// judge says why the run costs the test's criterion, or returns "".
func (r testRun) judge(test packets.Test) string {
	if why := unfinished(r.TestResult, cmp.Or(test.Seconds, defaultTestSeconds)); why != "" {
		return test.Run[0] + " " + why
	}
	if test.Report != "exit" {
		_, why := r.report.Check(test.Expect)
		return temporaryName.ReplaceAllString(why, "/tmp/…")
	}
	if r.ExitCode == 0 {
		return ""
	}
	said := strings.Join(strings.Fields(text.Clip(cmp.Or(r.Stdout, r.Stderr), 2*maxExcerptRunes)), " ")
	summary := fmt.Sprintf("%s exits with code %d: %s", test.Run[0], r.ExitCode, text.Clip(said, maxExcerptRunes))
	return strings.TrimSuffix(summary, ": ")
}

// runTests runs the commands of packet.yaml in the submission's container.
func (e *examination) runTests() error {
	e.probe.ResetLimits()
	for _, test := range e.packet.Tests {
		result, err := e.runCommand(test, e.work.filesFor(test))
		if err != nil {
			return err
		}
		run, err := readRun(test, result)
		if err != nil {
			return err
		}
		e.card.checked[test.Criterion] = true
		if why := run.judge(test); why != "" {
			fmt.Fprintln(&e.output, why)
			// Tests run on a real clock, so what they say may differ from one grading to the next. A verdict's marks must not.
			for i := range run.report.Cases {
				run.report.Cases[i].Message = ""
			}
			e.card.fail(test.Criterion, run.judge(test))
		}
	}
	return nil
}

// runForReferee runs a command that the referee's review asks for.
func (e *examination) runForReferee(request referee.TestRequest) (referee.TestRun, error) {
	test := packets.Test{Run: request.Run, ReportFile: request.ReportFile, Seconds: cmp.Or(request.Seconds, defaultTestSeconds)}
	files := e.work.filesFor(test)
	for name, text := range request.Replace {
		applyChange(files, packets.Change{Path: name, Content: []byte(text)})
	}
	result, err := e.runCommand(test, files)
	if err != nil {
		return referee.TestRun{}, err
	}
	report, err := testreport.Parse(request.Report, []byte(result.Report))
	if err != nil {
		return referee.TestRun{}, referee.Errorf("runTests: %s", err)
	}
	run := referee.TestRun{Tests: []referee.TestCase{}, Problem: unfinished(result, test.Seconds)}
	if run.Problem == "" && !report.Complete {
		run.Problem = "ends without a complete report"
	}
	for _, each := range report.Cases {
		run.Tests = append(run.Tests, referee.TestCase{Name: each.Name, Status: string(each.Status)})
	}
	return run, nil
}

func (e *examination) runCommand(test packets.Test, files map[string][]byte) (probe.TestResult, error) {
	result, err := e.probe.Run(probe.TestCommand{Argv: test.Run, Files: files, ReportFile: test.ReportFile, Seconds: cmp.Or(test.Seconds, defaultTestSeconds)})
	if err == nil && result.NotStarted != "" {
		err = fmt.Errorf("%s could not be started in %s: %s", test.Run[0], e.image.Name(), result.NotStarted)
	}
	logCommand(&e.output, test, result)
	return result, err
}

func logCommand(output *strings.Builder, test packets.Test, result probe.TestResult) {
	if printed := result.Stdout + result.Stderr; printed != "" && output.Len() < maxOutputRunes {
		fmt.Fprintf(output, "$ %s\n%s\n", strings.Join(test.Run, " "), strings.TrimRight(printed, "\n"))
	}
}

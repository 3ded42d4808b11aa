package evaluate

import (
	"fmt"

	"killpoint/evaluate/internal/probe"
	"killpoint/evaluate/internal/referee"
	"killpoint/evaluate/internal/testreport"
	"killpoint/packets"
)

// runTests runs the commands of packet.yaml in the submission's container.
func (e *examination) runTests() error {
	e.probe.ResetLimits()
	for _, test := range e.packet.Tests {
		run, err := e.runTest(test, nil)
		if err != nil {
			return err
		}
		e.card.checked[test.Criterion] = true
		if why := run.judge(test); why != "" {
			fmt.Fprintln(&e.output, why)
			// A test's message may differ from one grading to the next, so it goes into the output and not into the mark.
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
	if err := testreport.CheckFormat(request.Report); err != nil {
		return referee.TestRun{}, referee.Errorf("runTests: %s", err)
	}
	test := packets.Test{Run: request.Run, Report: request.Report, ReportFile: request.ReportFile, Seconds: request.Seconds}
	run, err := e.runTest(test, request.Replace)
	told := referee.TestRun{Tests: append([]testreport.Case{}, run.report.Cases...), Problem: run.unfinished(test)}
	if told.Problem == "" && !run.report.Complete {
		told.Problem = "ends without a complete report"
	}
	return told, err
}

func (e *examination) runTest(test packets.Test, replace map[string]string) (testRun, error) {
	run, err := runTest(e.executeInContainer, e.repo, test, replace)
	run.log(&e.output, test)
	return run, err
}

// executeInContainer is the executor for a packet with a referee. Its container is running already, and the
// supervisor there does not count the time that a command waits for a busy machine.
func (e *examination) executeInContainer(test packets.Test, files map[string][]byte) (testRun, error) {
	result, err := e.probe.Run(probe.TestCommand{Argv: commandOf(test), Env: fixedWorkers, Files: files, ReportFile: test.ReportFile, Seconds: secondsOf(test)})
	if err == nil && result.NotStarted != "" {
		err = fmt.Errorf("%s could not be started in %s: %s", test.Run[0], e.image.Name(), result.NotStarted)
	}
	return testRun{TestResult: result}, err
}

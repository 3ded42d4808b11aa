package evaluate

import (
	"cmp"
	"context"
	"time"

	"killpoint/evaluate/internal/probe"
	"killpoint/sandbox"
)

// proveCommands shows that the image can run a job at all.
func (g *Grader) proveCommands(ctx context.Context) error {
	_, err := g.image.Run(ctx, sandbox.Job{Command: []string{"sh", "-c", ":"}, Limits: g.sandboxLimits()})
	return err
}

// gradeByCommands grades a packet that has no referee, by its test commands alone.
func (g *Grader) gradeByCommands(ctx context.Context, work *draft) (Verdict, error) {
	card := newScorecard(g.packet)
	for _, test := range g.packet.Tests {
		job := sandbox.Job{Files: work.filesFor(test), Command: test.Run, Limits: g.sandboxLimits(), Timeout: time.Duration(cmp.Or(test.Seconds, defaultTestSeconds)) * time.Second}
		if test.ReportFile != "" {
			job.Collect = []string{test.ReportFile}
		}
		ran, err := g.image.Run(ctx, job)
		if err != nil {
			return Verdict{}, err
		}
		result := probe.TestResult{ExitCode: ran.Exit.Code, TimedOut: ran.TimedOut, Stdout: string(ran.Stdout), Stderr: string(ran.Stderr), Report: string(ran.Stdout)}
		if test.ReportFile != "" {
			result.Report = string(ran.Files[test.ReportFile])
		}
		why, err := judgeTest(test, result)
		if err != nil {
			return Verdict{}, err
		}
		if why != "" {
			card.fail(test.Criterion, why)
		}
	}
	verdict := card.verdict()
	verdict.Caveats = append(verdict.Caveats, "this verdict rests on tests that ran beside the candidate's code, which could tamper with them")
	return verdict, nil
}

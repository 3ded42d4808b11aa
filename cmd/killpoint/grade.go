package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/pipeline"
	"killpoint/cmd/killpoint/internal/submission"
	"killpoint/evaluate"
	"killpoint/internal/text"
	"killpoint/packets"
	"killpoint/results"
)

func gradeCommand() *cli.Command {
	return &cli.Command{
		Name:      "grade",
		Usage:     "grade and record work in hand",
		ArgsUsage: "PACKET SUBMISSION...",
		Description: `A SUBMISSION is a model's reply, a diff, a source file (taken as the packet's main file),
a folder (laid over its repo), JSON Lines of replies, sample:NAME, or - for standard input.

Examples:
  killpoint grade ack-before-write worker.js
  killpoint grade ack-before-write ./take-home --as applicant-17
  git diff | killpoint grade ack-before-write -
  killpoint grade ack-before-write replies.jsonl --json`,
		Flags: append([]cli.Flag{
			valueFlag("", "as", "the candidate's `NAME` (default: the file's)"),
			valueFlag("", "name", "a `NAME` for the run"),
		}, gradingFlags()...),
		Action: gradeSubmissions,
	}
}

func gradeSubmissions(c *cli.Context) error {
	plan, err := planGrade(c)
	if err != nil {
		return err
	}
	return startBatch(c, plan, func(store *results.Store, batch *pipeline.Batch) error {
		return finishGrade(c, store, batch)
	})
}

func finishGrade(c *cli.Context, store *results.Store, batch *pipeline.Batch) error {
	report := newGradeReport(c, batch)
	ending, err := work(c, batch, report.add)
	if err != nil {
		return withResume(c, batch, err)
	}
	attempts, err := refresh(c, store, batch.Run, batch.Attempts)
	if err == nil {
		err = report.finish(attempts)
	}
	if err == nil {
		err = batchError(c, batch, attempts, ending)
	}
	if err == nil && countOutcome(attempts, evaluate.Fail) > 0 {
		return exitWith(exitFailed)
	}
	return err
}

// planGrade reads every submission first, so that a slip in the last stops the command before any work.
func planGrade(c *cli.Context) (*pipeline.Plan, error) {
	if err := needArgs(c, 2, -1); err != nil {
		return nil, err
	}
	request := pipeline.Request{Name: c.String("name")}
	var err error
	if request.Sandbox, err = sandboxKind(c); err != nil {
		return nil, err
	}
	if err := readSettings(c, &request.Settings); err != nil {
		return nil, err
	}
	packet, err := packets.Load(c.Args().First())
	if err != nil {
		return nil, err
	}

	var submissions []submission.Submission
	for i, argument := range c.Args().Tail() {
		if argument == "-" && slices.Contains(c.Args().Tail()[:i], "-") {
			return nil, usagef(c, "standard input can be read only once")
		}
		read, err := unlessInterrupted(c.Context, func() ([]submission.Submission, error) {
			return submission.Read(packet, argument, c.App.Reader)
		})
		if err != nil {
			return nil, err
		}
		submissions = append(submissions, read...)
	}
	return pipeline.PlanGrade(request, packet, submissions, strings.TrimSpace(c.String("as")))
}

// unlessInterrupted gives up on a read that takes no context, such as one from a terminal or a pipe.
func unlessInterrupted[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// gradeReport prints verdicts in the order of the submissions, whichever is graded first.
type gradeReport struct {
	c       *cli.Context
	batch   *pipeline.Batch
	waiting map[string]pipeline.Result
	next    int
	table   text.Table
	caveats caveatList
	last    pipeline.Result
}

func newGradeReport(c *cli.Context, batch *pipeline.Batch) *gradeReport {
	return &gradeReport{
		c: c, batch: batch, waiting: map[string]pipeline.Result{},
		table: text.Table{Header: []string{"submission", "attempt", "verdict", "marks lost"}},
	}
}

func (r *gradeReport) add(result pipeline.Result) {
	r.waiting[result.Attempt.ID] = result
	for r.next < len(r.batch.Attempts) && r.take(r.batch.Attempts[r.next].ID) {
		r.next++
	}
}

// take reports the verdict of an attempt, if it has come.
func (r *gradeReport) take(attempt string) bool {
	result, found := r.waiting[attempt]
	if !found {
		return false
	}
	delete(r.waiting, attempt)
	if r.c.Bool("json") {
		_ = printJSON(r.c, briefLine(result))
	}
	verdict := result.Grading.Verdict
	r.table.Add(submissionLabel(result), attempt, verdictLabel(verdict), marksLost(verdict))
	r.caveats.add(result)
	r.last = result
	return true
}

func (r *gradeReport) finish(attempts []results.Attempt) error {
	for _, attempt := range r.batch.Attempts[r.next:] {
		r.take(attempt.ID)
	}
	if r.c.Bool("json") || len(r.table.Rows) == 0 {
		return nil
	}

	var out page
	if len(attempts) == 1 {
		verdict := r.last.Grading.Verdict
		out.Paragraph(fmt.Sprintf("%s  %s on %s", verdictLabel(verdict), submissionLabel(r.last), packetLabel(attempts[0].Packet)))
		if verdict.Detail != "" {
			out.Hang("", verdict.Detail)
		}
		out.evidence(verdict, attempts[0].Packet.Rubric)
		out.Gap()
		if verdict.Exploration != nil {
			out.Hang("Explored: ", explored(verdict))
		}
		out.Line("More:     " + commandText(r.c, "show", attempts[0].ID))
		return out.write(r.c)
	}

	out.Table(r.table)
	out.TitledList("Notes:", r.caveats.lines())
	out.Paragraph(fmt.Sprintf("Run %s on %s: %s.", r.batch.Run.ID, packetLabel(attempts[0].Packet), tallyOutcomes(attempts)))
	if index := mostTelling(attempts); index >= 0 {
		out.Line("See why:  " + commandText(r.c, "show", attempts[index].ID))
	}
	return out.write(r.c)
}

// submissionLabel names work in hand by its file and line, and by its candidate if that says more.
func submissionLabel(result pipeline.Result) string {
	label := result.Attempt.Source
	if line := pipeline.ExtraOf(result.Answer).Line; line > 0 {
		label += fmt.Sprintf(":%d", line)
	}
	if name := candidateLabel(result.Attempt.Candidate); !strings.Contains(label, name) {
		label += " (" + name + ")"
	}
	return text.Line(label)
}

func marksLost(verdict evaluate.Verdict) string {
	if verdict.Reason != "" && verdict.Reason != "criteria" {
		return text.Cut(verdict.Detail, text.Columns)
	}
	var lost []string
	for _, criterion := range verdict.Criteria {
		if !criterion.Passed {
			lost = append(lost, criterionLabel(criterion.ID, criterion.Estimate))
		}
	}
	return strings.Join(lost, ", ")
}

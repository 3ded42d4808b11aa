package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/pipeline"
	"killpoint/evaluate"
	"killpoint/internal/display"
	"killpoint/internal/text"
	"killpoint/results"
)

// showViews are the flags that each print one part of an attempt alone.
var showViews = []string{"points", "reply", "reasoning", "transcript", "diff", "output"}

func showCommand() *cli.Command {
	return &cli.Command{
		Name:      "show",
		Usage:     "show one verdict with its patch and timelines",
		ArgsUsage: "ATTEMPT",
		Description: `ATTEMPT is an attempt's id, or enough of its start to be unique.

Examples:
  killpoint show k3f9
  killpoint show k3f9 --points
  killpoint show k3f9 --reply > reply.md`,
		Flags: []cli.Flag{
			switchFlag("", "points", "print the crash table as JSON Lines, and how far each scenario was searched"),
			switchFlag("", "reply", "print only the reply, as it came"),
			switchFlag("", "reasoning", "print only the reasoning that came apart from the reply"),
			switchFlag("", "transcript", "print only an agent's output"),
			switchFlag("", "diff", "print only the patch, as applied"),
			switchFlag("", "output", "print only what the code and its tests printed"),
			storeFlag(), jsonFlag(),
		},
		Action: showAttempt,
	}
}

// dossier is all that the store holds on one attempt. Its Grading is empty if there is no verdict.
type dossier struct {
	pipeline.Result
	others  []results.Grading
	reviews []results.Review
}

func showAttempt(c *cli.Context) error {
	if err := needArgs(c, 1, 1); err != nil {
		return err
	}
	views := slices.DeleteFunc(slices.Clone(showViews), func(view string) bool { return !c.Bool(view) })
	if len(views) > 1 || len(views) == 1 && views[0] != "points" && c.Bool("json") {
		return usagef(c, "choose one of --%s and --json", strings.Join(showViews, ", --"))
	}
	store, err := openExistingStore(c)
	if err != nil {
		return err
	}
	defer store.Close()
	d, err := readDossier(c, store)
	switch {
	case err != nil:
		return err
	case c.Bool("points"):
		return printPoints(c, d)
	case len(views) == 1:
		return printPart(c, d, views[0])
	case c.Bool("json"):
		return printJSON(c, d.line())
	}
	return printDossier(c, d)
}

// readDossier reads the attempt that the first argument names.
func readDossier(c *cli.Context, store *results.Store) (d dossier, err error) {
	reference := c.Args().First()
	if d.Attempt, err = store.Attempt(c.Context, reference); err != nil {
		if run, runErr := store.Run(c.Context, reference); runErr == nil {
			return d, withHint(err, "that names a run; list its attempts with: "+commandText(c, "runs", run.ID))
		}
		return d, withHint(err, "list a run's attempts with: "+commandText(c, "runs", "latest"))
	}
	if d.Answer, err = store.Answer(c.Context, d.Attempt.ID); err != nil {
		return d, err
	}
	if d.reviews, err = store.Reviews(c.Context, d.Attempt.ID); err != nil {
		return d, err
	}
	counting, err := store.Verdict(c.Context, d.Attempt.ID)
	if err != nil || counting == nil {
		d.Grading.PacketDigest = d.Attempt.Packet.Digest
		return d, err
	}
	d.Grading = *counting
	all, err := store.Verdicts(c.Context, d.Attempt.ID)
	d.others = slices.DeleteFunc(all, func(g results.Grading) bool { return g.ID == counting.ID })
	return d, err
}

type dossierLine struct {
	verdictLine
	Reply      string            `json:"reply"`
	Reasoning  string            `json:"reasoning,omitempty"`
	Transcript string            `json:"transcript,omitempty"`
	Others     []results.Grading `json:"other_verdicts"`
	Reviews    []results.Review  `json:"reviews"`
}

func (d dossier) line() dossierLine {
	line := dossierLine{verdictLine: fullLine(d.Result), Others: neverNil(d.others), Reviews: neverNil(d.reviews)}
	if d.Answer != nil {
		line.Reply, line.Reasoning, line.Transcript = d.Answer.Reply, d.Answer.Reasoning, d.Answer.Transcript
	}
	return line
}

// printPart writes one part byte for byte, except to a terminal.
func printPart(c *cli.Context, d dossier, view string) error {
	line := d.line()
	parts := map[string]string{"reply": line.Reply, "reasoning": line.Reasoning, "transcript": line.Transcript, "output": line.Output}
	if line.Patch != nil {
		parts["diff"] = line.Patch.Diff
	}
	part := parts[view]
	if part == "" {
		notef(c, "attempt %s has no %s", d.Attempt.ID, view)
	}
	if isTerminal(c.App.Writer) {
		part = text.Block(part)
	}
	_, err := io.WriteString(c.App.Writer, part)
	return err
}

func printDossier(c *cli.Context, d dossier) error {
	attempt, verdict := d.Attempt, d.Grading.Verdict
	var out page
	out.Paragraph(fmt.Sprintf("%s  %s on %s", verdictLabel(verdict), candidateLabel(attempt.Candidate), packetLabel(attempt.Packet)))
	if verdict.Outcome == "" {
		out.Line("To grade it: " + commandText(c, "run", "--resume", attempt.Run))
	} else if verdict.Detail != "" {
		out.Hang("", verdict.Detail)
	}

	if patch := verdict.Patch; patch != nil {
		if patch.Note != "" {
			out.Paragraph("Note:")
			out.Hang("  ", strings.TrimSpace(patch.Note))
		}
		out.Paragraph("Patch:")
		out.diff(c, cmp.Or(patch.Diff, "no change"))
	} else if d.Answer != nil && d.Answer.Reply != "" {
		out.Paragraph("The reply begins (--reply prints all of it):")
		out.Hang("  ", text.Cut(strings.TrimSpace(d.Answer.Reply), 4*text.Columns))
	}
	if verdict.Outcome != "" {
		out.evidence(verdict, attempt.Packet.Rubric)
	}
	if verdict.Outcome == evaluate.Fail && slices.ContainsFunc(verdict.Criteria, hasCounterexample) {
		out.Gap()
		out.Line("To play it again in real processes: " + commandText(c, "replay", attempt.ID))
	}

	var pointers, others []string
	for _, pointer := range verdict.Pointers {
		pointers = append(pointers, fmt.Sprintf("%s:%d %s: %s", pointer.Path, pointer.Line, pointer.Topic, pointer.Text))
	}
	out.TitledList("Lines that a reviewer may want to read, which cost no marks:", pointers)
	for _, other := range d.others {
		line := fmt.Sprintf("%s  %s  under %s", display.Time(other.Time), verdictLabel(other.Verdict), shortDigest(other.PacketDigest))
		if other.Verdict.Depth > 0 {
			line += fmt.Sprintf(" at depth %d", other.Verdict.Depth)
		}
		others = append(others, line)
	}
	out.TitledList("Earlier or unconfirmed verdicts, which do not count:", others)
	for _, review := range d.reviews {
		out.Gap()
		out.Add(results.ReviewText(review, attempt.Packet.Rubric))
	}

	out.Gap()
	for _, fact := range d.facts() {
		if fact.value != "" {
			out.Hang(text.Pad(fact.name, 12), text.Line(fact.value))
		}
	}
	return out.write(c)
}

// diff indents a patch, so that none of its lines can pass for one of the verdict's.
func (p *page) diff(c *cli.Context, diff string) {
	colours := map[byte]colour{'+': green, '-': red, '@': bold}
	for line := range strings.Lines(diff) {
		for _, row := range text.Wrap(strings.TrimSuffix(line, "\n"), text.Columns-2) {
			if style, marked := colours[line[0]]; marked {
				row = paint(c.App.Writer, style, row)
			}
			p.Line(strings.TrimRight("  "+row, " "))
		}
	}
}

type fact struct{ name, value string }

func (d dossier) facts() []fact {
	line := fullLine(d.Result)
	source := line.Source
	if line.Line > 0 {
		source += fmt.Sprintf(", line %d", line.Line)
	}
	facts := []fact{
		{"attempt", fmt.Sprintf("%s, number %d in run %s", line.Attempt, line.Number, line.Run)},
		{"source", source},
		{"model", joinNonEmpty(" at ", line.Model, line.BaseURL)},
		{"served as", line.ServedModel},
		{"parameters", strings.Join(parameterLabels(line.Parameters), ", ")},
		{"answer", d.usage()},
		{"packet", line.PacketDigest},
		{"message", line.MessageHash},
		{"explored", explored(line.Verdict)},
		{"sandbox", joinNonEmpty(", ", line.Sandbox, line.Image, line.NodeVersion)},
	}
	if line.Outcome != "" {
		took := time.Duration(line.GradingMS) * time.Millisecond
		facts = append(facts, fact{"graded", fmt.Sprintf("%s in %s, seed %d, killpoint %s", display.Time(d.Grading.Time), took, line.Seed, line.Harness)})
	}
	if line.Output != "" {
		facts = append(facts, fact{"output", text.Count(len(line.Output), "byte") + "; --output prints it"})
	}
	if d.Answer != nil && d.Answer.Transcript != "" {
		facts = append(facts, fact{"transcript", text.Count(len(d.Answer.Transcript), "byte") + "; --transcript prints it"})
	}
	return facts
}

func (d dossier) usage() string {
	if d.Answer == nil || d.Answer.Usage.LatencyMS == nil {
		return ""
	}
	usage := d.Answer.Usage
	parts := []string{
		(time.Duration(*usage.LatencyMS) * time.Millisecond).String(),
		"tokens in " + orUnknown("%d", usage.InputTokens) + " and out " + orUnknown("%d", usage.OutputTokens),
		"cost " + orUnknown("$%.4f", usage.Cost),
	}
	if requests := pipeline.ExtraOf(d.Answer).Requests; requests > 1 {
		parts = append(parts, text.Count(requests, "request"))
	}
	if d.Answer.FinishReason != "" {
		parts = append(parts, "ended by "+d.Answer.FinishReason)
	}
	return strings.Join(parts, ", ")
}

func orUnknown[T any](format string, value *T) string {
	if value == nil {
		return "unknown"
	}
	return fmt.Sprintf(format, *value)
}

package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/config"
	"killpoint/cmd/killpoint/internal/verify"
	"killpoint/evaluate"
	"killpoint/internal/text"
	"killpoint/packets"
	"killpoint/sandbox"
)

func verifyCommand() *cli.Command {
	grading := slices.DeleteFunc(gradingFlags(), func(flag cli.Flag) bool { return flag.Names()[0] == "store" })
	return &cli.Command{
		Name: "verify", Usage: "grade a packet's samples and check the verdicts against their labels", ArgsUsage: "[PACKET...]",
		Description: `With no PACKET it verifies every built-in one. It records nothing.

It exits 1 if a sample is misjudged, the starter passes, the reference fails, or no sample
breaks some required criterion. Otherwise it exits 3 if a verdict is unconfirmed.

Examples:
  killpoint packet verify
  killpoint packet verify ./my-packet --sample reference`,
		Flags:  append([]cli.Flag{listFlag("", "sample", "grade only the sample with this `NAME`"), packetVaryFlag()}, grading...),
		Action: verifyPackets,
	}
}

func verifyPackets(c *cli.Context) error {
	var settings config.Settings
	if err := readSettings(c, &settings); err != nil {
		return err
	}
	all, err := packetsToVerify(c)
	if err != nil {
		return err
	}
	box, err := openSandbox(c, "")
	if err != nil {
		return err
	}
	defer box.Close()

	var reports []verify.Report
	for i, p := range all {
		report, err := verifyPacket(c, p, box, settings)
		if err != nil {
			return err
		}
		reports = append(reports, report)
		if c.Bool("json") {
			err = printJSON(c, report)
		} else {
			if i > 0 {
				fmt.Fprintln(c.App.Writer)
			}
			err = writeVerification(c.App.Writer, report)
		}
		if err != nil {
			return err
		}
	}
	switch verify.Outcome(reports...) {
	case evaluate.Fail:
		return exitWith(exitFailed)
	case evaluate.Unconfirmed:
		return exitWith(exitUnconfirmed)
	}
	return nil
}

// packetsToVerify loads them all first, so that a mistake in the last one costs no wait.
func packetsToVerify(c *cli.Context) ([]*packets.Packet, error) {
	names := c.Args().Slice()
	if len(names) == 0 {
		names = packets.All()
	}
	var all []*packets.Packet
	for _, name := range names {
		p, err := packets.Load(name)
		if err != nil {
			return nil, err
		}
		if c.IsSet("vary") && len(p.Vary) == 0 && len(names) > 1 {
			notef(c, "%s has no action names to vary; verifying it as it is", p.ID)
		} else if p, err = varyIfAsked(c, p); err != nil {
			return nil, err
		}
		for _, sample := range c.StringSlice("sample") {
			if _, err := p.Sample(sample); err != nil {
				return nil, err
			}
		}
		all = append(all, p)
	}
	return all, nil
}

func verifyPacket(c *cli.Context, p *packets.Packet, box *sandbox.Sandbox, settings config.Settings) (verify.Report, error) {
	options := verify.Options{
		Grading: evaluate.Options{Depth: int(settings.Depth), RealProcesses: settings.RealProcesses, Limits: settings.Limits},
		Jobs:    settings.GradeJobs,
		Only:    c.StringSlice("sample"),
	}
	total := cmp.Or(len(options.Only), len(p.Samples))
	notef(c, "%s: grading %s", p.ID, text.Count(total, "sample"))
	if stderr := c.App.ErrWriter; isTerminal(stderr) {
		var graded atomic.Int64
		options.Graded = func() { fmt.Fprintf(stderr, "\r%d of %d", graded.Add(1), total) }
		defer fmt.Fprint(stderr, "\r\x1b[K")
	}
	return verify.Packet(c.Context, p, box, options)
}

func writeVerification(out io.Writer, report verify.Report) error {
	table := text.Table{Header: []string{"sample", "label", "verdict", "score", "check", "lost"}, Right: []int{3}}
	for _, s := range report.Samples {
		score, lost := fmt.Sprintf("%d/%d", s.Verdict.Score, s.Verdict.MaxScore), strings.Join(s.Lost(), " ")
		if s.Status == verify.Unconfirmed {
			score = "-"
		}
		if reason := s.Verdict.Reason; lost == "" && reason != "" {
			lost = "(" + reason + ")"
		}
		table.Add(s.Name, string(s.Label), string(s.Verdict.Outcome), score, strings.ReplaceAll(string(s.Status), "_", " "), lost)
	}
	if err := table.Write(out); err != nil {
		return err
	}
	fmt.Fprintln(out)
	for _, fault := range report.Faults() {
		fmt.Fprint(out, text.Hang("- ", fault))
	}
	state := paint(out, green, "clean")
	if report.Failed() {
		state = paint(out, red, "FAILED")
	} else if !report.Clean {
		state = paint(out, yellow, "UNCONFIRMED")
	}
	_, err := fmt.Fprintf(out, "%s: %s\n  %s: false passes %d, false fails %d, wrong reason %d, unconfirmed %d\n",
		report.Packet, state, text.Count(len(report.Samples), "sample"),
		report.FalsePasses, report.FalseFails, report.WrongReasons, report.Unconfirmed)
	return err
}

package main

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/internal/text"
	"killpoint/packets"
	"killpoint/prompts"
)

func packetCommand() *cli.Command {
	return &cli.Command{
		Name:  "packet",
		Usage: "inspect, check and write packets",
		Subcommands: []*cli.Command{
			{
				Name: "list", Usage: "list the built-in packets",
				Description: "Examples:\n  killpoint packet list\n  killpoint packet list --json",
				Flags:       []cli.Flag{jsonFlag()},
				Action:      listPackets,
			},
			{
				Name: "show", Usage: "print a packet's rubric and the message that a model receives", ArgsUsage: "PACKET",
				Description: `PACKET is a built-in id or a folder.

Examples:
  killpoint packet show ack-before-write
  killpoint packet show ./my-packet --message > message.md`,
				Flags:  []cli.Flag{switchFlag("", "message", "print only the message, byte for byte"), packetVaryFlag(), jsonFlag()},
				Action: showPacket,
			},
			verifyCommand(),
			{
				Name: "export", Usage: "write a packet to a new folder", ArgsUsage: "PACKET DIR",
				Description: `The copy has the same digest until you change it. DIR must be new or empty.

Examples:
  killpoint packet export ack-before-write ./my-packet
  killpoint packet export ack-before-write ./take-home --candidate`,
				Flags:  []cli.Flag{switchFlag("", "candidate", "write only what a candidate may see: prompt.md and repo/")},
				Action: exportPacket,
			},
			{
				Name: "new", Usage: "start a packet from a small working one", ArgsUsage: "DIR",
				Description: `The packet's id is made from DIR's name. DIR must be new or empty.

Examples:
  killpoint packet new ./refund-once
  killpoint packet verify ./refund-once
  killpoint packet new --language python ./record-once`,
				Flags:  []cli.Flag{&cli.StringFlag{Name: "language", Value: "node", Usage: "the `LANGUAGE` of the candidate's code: node or python"}},
				Action: newPacket,
			},
		},
	}
}

func packetVaryFlag() cli.Flag {
	return valueFlag("", "vary", "rename the action names, as run does with this `SEED`")
}

func varyIfAsked(c *cli.Context, p *packets.Packet) (*packets.Packet, error) {
	if !c.IsSet("vary") {
		return p, nil
	}
	return p.Varied(c.String("vary"))
}

// packetSummary is a packet as --json prints it.
type packetSummary struct {
	ID          string              `json:"id"`
	Version     int                 `json:"version"`
	Title       string              `json:"title"`
	Language    string              `json:"language,omitempty"`
	Default     bool                `json:"default"`
	Digest      string              `json:"digest"`
	Variation   string              `json:"variation,omitempty"`
	Referee     bool                `json:"referee"`
	Main        string              `json:"main"`
	Editable    []string            `json:"editable"`
	MinScore    int                 `json:"min_score"`
	MaxScore    int                 `json:"max_score"`
	Criteria    []packets.Criterion `json:"criteria"`
	Findings    []packets.Finding   `json:"findings"`
	Samples     []string            `json:"samples"`
	MessageHash string              `json:"message_hash"`
	Message     string              `json:"message,omitempty"`
}

var languages = map[string]string{
	".js": "JavaScript", ".mjs": "JavaScript", ".cjs": "JavaScript", ".ts": "TypeScript", ".mts": "TypeScript", ".cts": "TypeScript", ".py": "Python",
}

func summarizePacket(p *packets.Packet) packetSummary {
	s := packetSummary{
		ID: p.ID, Version: p.Version, Title: p.Title, Digest: p.Digest, Variation: p.Variation, Referee: p.HasReferee(),
		Language: languages[path.Ext(p.Main)], Default: slices.Contains(packets.Default(), p.Source),
		Main: p.Main, Editable: p.Editable, MinScore: p.Pass.MinScore, Criteria: p.Criteria,
		Findings: append([]packets.Finding{}, p.Findings...), MessageHash: prompts.Hash(prompts.Message(p)),
	}
	for _, criterion := range p.Criteria {
		s.MaxScore += criterion.Max
	}
	for _, sample := range p.Samples {
		s.Samples = append(s.Samples, sample.Name)
	}
	return s
}

func listPackets(c *cli.Context) error {
	table := text.Table{Header: []string{"packet", "version", "points", "samples", "language", "default", "title"}, Right: []int{1, 2, 3}}
	for _, source := range packets.All() {
		p, err := packets.Load(source)
		if err != nil {
			return err
		}
		s := summarizePacket(p)
		isDefault := "no"
		if s.Default {
			isDefault = "yes"
		}
		table.Add(s.ID, strconv.Itoa(s.Version), strconv.Itoa(s.MaxScore), strconv.Itoa(len(s.Samples)), s.Language, isDefault, s.Title)
		if c.Bool("json") {
			if err := printJSON(c, s); err != nil {
				return err
			}
		}
	}
	if c.Bool("json") {
		return nil
	}
	return table.Write(c.App.Writer)
}

func showPacket(c *cli.Context) error {
	p, err := packets.Load(c.Args().First())
	if err != nil {
		return err
	}
	if p, err = varyIfAsked(c, p); err != nil {
		return err
	}
	s, out := summarizePacket(p), c.App.Writer
	s.Message = prompts.Message(p)
	if c.Bool("json") {
		return printJSON(c, s)
	}
	// A file or a pipe gets the exact bytes; a terminal must not obey a third party's escapes.
	if isTerminal(out) {
		s.Message = text.Block(s.Message)
	}
	if !c.Bool("message") {
		if err := writeRubric(out, s); err != nil {
			return err
		}
		fmt.Fprintf(out, "\n%s\n\n", paint(out, bold, "The message that a model receives:"))
	}
	_, err = io.WriteString(out, s.Message)
	return err
}

func writeRubric(out io.Writer, s packetSummary) error {
	judge := "a referee outside the container"
	if !s.Referee {
		judge = "its test commands alone, which a candidate could tamper with"
	}
	rule := "every required criterion"
	if s.MinScore > 0 {
		rule += fmt.Sprintf(", and %d of %d points", s.MinScore, s.MaxScore)
	}
	fmt.Fprint(out, text.Hang(fmt.Sprintf("%s, version %d: ", s.ID, s.Version), s.Title), "\n")
	for _, row := range [][2]string{
		{"digest", s.Digest}, {"message", s.MessageHash}, {"variation", s.Variation}, {"main file", s.Main},
		{"editable", strings.Join(s.Editable, " ")}, {"judged by", judge}, {"to pass", rule}, {"samples", strings.Join(s.Samples, " ")},
	} {
		if row[1] != "" {
			fmt.Fprint(out, text.Hang(text.Pad(row[0], 11), row[1]))
		}
	}
	table := text.Table{Header: []string{"criterion", "points", "required", "holds when"}, Right: []int{1}}
	for _, criterion := range s.Criteria {
		required := "no"
		if criterion.Required && criterion.Min < criterion.Max {
			required = fmt.Sprintf("at least %d", criterion.Min)
		} else if criterion.Required {
			required = "yes"
		}
		if criterion.Estimate {
			criterion.Text += " (The score is an estimate.)"
		}
		table.Add(criterion.ID, strconv.Itoa(criterion.Max), required, criterion.Text)
	}
	fmt.Fprintln(out)
	return table.Write(out)
}

func exportPacket(c *cli.Context) error {
	p, err := packets.Load(c.Args().First())
	if err != nil {
		return err
	}
	dir, write, what := c.Args().Get(1), p.Export, p.ID
	if c.Bool("candidate") {
		write, what = p.ExportForCandidate, "the prompt and repo of "+p.ID
	}
	if err := write(dir); err != nil {
		return err
	}
	fmt.Fprintf(c.App.Writer, "wrote %s to %s\n", what, text.Line(dir))
	return nil
}

func newPacket(c *cli.Context) error {
	dir := c.Args().First()
	p, err := packets.NewInLanguage(dir, c.String("language"))
	if err != nil {
		return err
	}
	if slices.Contains(packets.Default(), dir) {
		dir = "./" + dir // the bare name would mean the built-in packet
	}
	fmt.Fprintf(c.App.Writer, "wrote the packet %s to %s\n", p.ID, text.Line(dir))
	if strings.ContainsAny(dir, " '\"&()") {
		dir = strconv.Quote(dir)
	}
	fmt.Fprintf(c.App.Writer, "next: killpoint packet verify %s\n", text.Line(dir))
	return nil
}

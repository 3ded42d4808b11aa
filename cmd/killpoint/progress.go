package main

import (
	"github.com/schollz/progressbar/v3"
	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/describe"
	"killpoint/cmd/killpoint/internal/pipeline"
)

// progress draws a bar on a terminal, and writes a line for each verdict to a log.
type progress struct {
	c           *cli.Context
	done, total int
	bar         *progressbar.ProgressBar
	onVerdict   func(pipeline.Result)
}

func (p *progress) Begin() {
	if isTerminal(p.c.App.ErrWriter) {
		p.bar = progressbar.NewOptions(p.total,
			progressbar.OptionSetWriter(p.c.App.ErrWriter),
			progressbar.OptionSetDescription("attempts"),
			progressbar.OptionSetWidth(30),
			progressbar.OptionShowCount(),
			progressbar.OptionClearOnFinish(),
		)
	}
	p.draw()
}

func (p *progress) Note(message string) {
	p.clear()
	notef(p.c, "%s", message)
	p.draw()
}

func (p *progress) Verdict(result pipeline.Result) {
	p.clear()
	p.done++
	if p.bar == nil && p.total > 1 && !p.c.Bool("json") {
		attempt := result.Attempt
		notef(p.c, "[%d/%d] %s %s %s: %s", p.done, p.total,
			attempt.ID, attempt.Asked.ID, describe.Candidate(attempt.Candidate), describe.Verdict(result.Grading.Verdict))
	}
	p.onVerdict(result)
	p.draw()
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

func (p *progress) draw() {
	if p.bar != nil {
		_ = p.bar.Set(p.done)
	}
}

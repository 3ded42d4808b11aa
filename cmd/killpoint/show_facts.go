package main

import (
	"fmt"
	"strings"
	"time"

	"killpoint/cmd/killpoint/internal/describe"
	"killpoint/internal/display"
	"killpoint/internal/text"
)

// facts adds the named lines that end an attempt's page.
func (p *page) facts(s storedAttempt) {
	fact := func(name, value string) {
		if value != "" {
			p.Hang(text.Pad(name, 12), text.Line(value))
		}
	}
	line := s.line()
	if line.Line > 0 {
		line.Source += fmt.Sprintf(", line %d", line.Line)
	}
	p.Gap()
	fact("attempt", fmt.Sprintf("%s, number %d in run %s", line.Attempt, line.Number, line.Run))
	fact("source", line.Source)
	fact("model", describe.Join(" at ", line.Model, line.BaseURL))
	fact("served as", line.ServedModel)
	fact("parameters", strings.Join(describe.Parameters(line.Parameters), ", "))
	fact("answer", usageText(line.verdictLine))
	fact("packet", line.PacketDigest)
	fact("message", line.MessageHash)
	fact("explored", describe.Explored(line.Verdict))
	fact("sandbox", describe.Join(", ", line.Sandbox, line.Image, line.NodeVersion))
	if line.Outcome != "" {
		took := time.Duration(line.GradingMS) * time.Millisecond
		fact("graded", fmt.Sprintf("%s in %s, seed %d, killpoint %s", display.Time(s.Grading.Time), took, line.Seed, line.Harness))
	}
	if line.Output != "" {
		fact("output", text.Count(len(line.Output), "byte")+"; --output prints it")
	}
	if line.Transcript != "" {
		fact("transcript", text.Count(len(line.Transcript), "byte")+"; --transcript prints it")
	}
}

func usageText(line verdictLine) string {
	usage := line.Usage
	if usage.LatencyMS == nil {
		return ""
	}
	parts := []string{
		(time.Duration(*usage.LatencyMS) * time.Millisecond).String(),
		"tokens in " + orUnknown("%d", usage.InputTokens) + " and out " + orUnknown("%d", usage.OutputTokens),
		"cost " + orUnknown("$%.4f", usage.Cost),
	}
	if line.Requests > 1 {
		parts = append(parts, text.Count(line.Requests, "request"))
	}
	if line.FinishReason != "" {
		parts = append(parts, "ended by "+line.FinishReason)
	}
	return strings.Join(parts, ", ")
}

func orUnknown[T any](format string, value *T) string {
	if value == nil {
		return "unknown"
	}
	return fmt.Sprintf(format, *value)
}

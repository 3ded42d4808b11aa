package main

import (
	"fmt"
	"strings"
	"time"

	"killpoint/cmd/killpoint/internal/describe"
	"killpoint/cmd/killpoint/internal/pipeline"
	"killpoint/internal/display"
	"killpoint/internal/text"
)

// fact is one of the named lines that end an attempt's page.
type fact struct{ name, value string }

func (s storedAttempt) facts() []fact {
	line := fullLine(s.Result)
	source := line.Source
	if line.Line > 0 {
		source += fmt.Sprintf(", line %d", line.Line)
	}
	facts := []fact{
		{"attempt", fmt.Sprintf("%s, number %d in run %s", line.Attempt, line.Number, line.Run)},
		{"source", source},
		{"model", describe.Join(" at ", line.Model, line.BaseURL)},
		{"served as", line.ServedModel},
		{"parameters", strings.Join(describe.Parameters(line.Parameters), ", ")},
		{"answer", s.usage()},
		{"packet", line.PacketDigest},
		{"message", line.MessageHash},
		{"explored", describe.Explored(line.Verdict)},
		{"sandbox", describe.Join(", ", line.Sandbox, line.Image, line.NodeVersion)},
	}
	if line.Outcome != "" {
		took := time.Duration(line.GradingMS) * time.Millisecond
		facts = append(facts, fact{"graded", fmt.Sprintf("%s in %s, seed %d, killpoint %s", display.Time(s.Grading.Time), took, line.Seed, line.Harness)})
	}
	if line.Output != "" {
		facts = append(facts, fact{"output", text.Count(len(line.Output), "byte") + "; --output prints it"})
	}
	if s.Answer != nil && s.Answer.Transcript != "" {
		facts = append(facts, fact{"transcript", text.Count(len(s.Answer.Transcript), "byte") + "; --transcript prints it"})
	}
	return facts
}

func (s storedAttempt) usage() string {
	if s.Answer == nil || s.Answer.Usage.LatencyMS == nil {
		return ""
	}
	usage := s.Answer.Usage
	parts := []string{
		(time.Duration(*usage.LatencyMS) * time.Millisecond).String(),
		"tokens in " + orUnknown("%d", usage.InputTokens) + " and out " + orUnknown("%d", usage.OutputTokens),
		"cost " + orUnknown("$%.4f", usage.Cost),
	}
	if requests := pipeline.ExtraOf(s.Answer).Requests; requests > 1 {
		parts = append(parts, text.Count(requests, "request"))
	}
	if s.Answer.FinishReason != "" {
		parts = append(parts, "ended by "+s.Answer.FinishReason)
	}
	return strings.Join(parts, ", ")
}

func orUnknown[T any](format string, value *T) string {
	if value == nil {
		return "unknown"
	}
	return fmt.Sprintf(format, *value)
}

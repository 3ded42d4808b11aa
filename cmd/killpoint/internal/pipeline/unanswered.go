package pipeline

import (
	"encoding/json"
	"strings"

	"killpoint/evaluate"
	"killpoint/internal/reasoning"
	"killpoint/packets"
	"killpoint/prompts"
	"killpoint/results"
)

// whyNoAnswer says why a stored reply is nothing to fail a model for, or is empty. An endpoint keeps such
// replies from being graded, so they were submitted, or come from the stores of earlier versions.
func whyNoAnswer(p *packets.Packet, c *results.Candidate, answer *results.Answer) string {
	// An empty submission is an empty patch, which fails.
	if c.Kind == results.KindSubmission && reasoning.IsAllOf(answer.Reply) && !evaluate.HoldsWholePatch(p, answer.Reply) {
		return "the reply is only reasoning, which is never graded"
	}
	if c.Kind != results.KindModel || answer.Changes != nil {
		return ""
	}
	var sent prompts.Parameters
	_ = json.Unmarshal(c.Parameters, &sent)
	isEmpty, output := strings.TrimSpace(answer.Reply) == "", answer.Usage.OutputTokens
	var why string
	switch {
	case sent.MaxTokens > 0 && output != nil && *output == int64(sent.MaxTokens):
		why = "the reply stopped at the token cap"
	case isEmpty && answer.Reasoning != "", reasoning.IsAllOf(answer.Reply):
		why = "the reply is only reasoning"
	case isEmpty:
		why = "the reply is empty"
	case answer.FinishReason == "":
		why = "the reply came with no finish reason"
	}
	if why == "" || evaluate.HoldsWholePatch(p, answer.Reply) {
		return ""
	}
	return why + ", and holds no whole patch; start a new run to ask again"
}

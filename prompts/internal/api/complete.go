package api

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"killpoint/internal/reasoning"
)

// vet looks for what is wrong with a reply that the server did not call unfinished. A reply that may have lost
// its end stands if it is whole all the same, and then gets a Doubt.
func (c *Client) vet(reply *Reply, hasCalls bool, isWhole func(string) bool) *Fault {
	var fault *Fault
	isEmpty := strings.TrimSpace(reply.Text) == ""
	reasoned := strings.TrimSpace(reply.Reasoning) != "" || *cmp.Or(reply.Usage.Reasoning, new(int64)) > 0
	switch limit := c.tokenCap(); {
	case reply.Oversize:
		return nil
	case reply.Usage.reaches(limit):
		fault = &Fault{Kind: TokenLimit, Message: fmt.Sprintf("the reply stopped at the cap of %d tokens, though the server did not say so", limit)}
	case reply.FinishReason == "" && (isWhole != nil || isEmpty):
		fault = &Fault{Kind: Transient, Message: "the reply came with no finish reason"}
	case reply.FinishReason == "tool_calls" && !hasCalls:
		fault = &Fault{Kind: Transient, Message: "the server announced a tool call but sent none"}
	case isEmpty && reasoned, reasoning.IsAllOf(reply.Text):
		if isWhole != nil && isWhole(reply.Text) {
			return nil // its markers are in code
		}
		return &Fault{Kind: OnlyReasoning, Message: "the reply is only reasoning, which is never graded"}
	case isEmpty:
		return &Fault{Kind: Transient, Message: "HTTP 200 with no answer in it (finish reason " + reply.FinishReason + ")"}
	default:
		return nil
	}
	switch {
	case isEmpty:
		fault.Message += ", and has no answer in it"
	case isWhole == nil:
	case isWhole(reply.Text):
		reply.Doubt = fault.Message
		return nil
	default:
		fault.Message += ", and holds no whole patch"
	}
	return fault
}

// tokenCap is the cap that was sent under any name, or 0.
func (c *Client) tokenCap() int64 {
	for _, name := range []string{"max_tokens", "max_completion_tokens", "max_output_tokens"} {
		if limit, err := json.Number(fmt.Sprint(c.config.Fields[name])).Int64(); err == nil {
			return limit
		}
	}
	return 0
}

// reaches reports whether the output ended at a cap, which some providers do not apply to reasoning.
// A count may be a few tokens over, but a server that goes far past the cap has ignored it.
func (u Usage) reaches(limit int64) bool {
	if limit <= 0 || u.Output == nil {
		return false
	}
	isAtCap := func(count int64) bool { return count >= limit && count <= limit+8+limit/50 }
	return isAtCap(*u.Output) || u.Reasoning != nil && isAtCap(*u.Output-*u.Reasoning)
}

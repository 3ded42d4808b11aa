package pipeline

import (
	"strings"
	"testing"

	"killpoint/packets"
	"killpoint/results"
)

func TestStoredRepliesThatAreNoAnswer(t *testing.T) {
	const whole = "a.js\n```js\nnewer();\n```\n"
	p := &packets.Packet{Repo: map[string][]byte{"a.js": []byte("old();\n")}}
	model := &results.Candidate{Kind: results.KindModel, Parameters: []byte(`{"max_tokens":9}`)}
	atCap := results.Usage{OutputTokens: new(int64(9))}
	for _, c := range []struct {
		answer results.Answer
		want   string
	}{
		{results.Answer{FinishReason: "stop"}, "empty"},
		{results.Answer{FinishReason: "stop", Reasoning: whole}, "only reasoning"},
		{results.Answer{FinishReason: "stop", Reply: "<think>" + whole}, "only reasoning"},
		{results.Answer{FinishReason: "stop", Reply: whole[:15], Usage: atCap}, "token cap"},
		{results.Answer{Reply: "First I"}, "no finish reason"},
		{results.Answer{Reply: whole, Usage: atCap}, ""},
		{results.Answer{Reply: "```diff\n--- a/a.js\n+++ b/a.js\n@@ -1 +1 @@\n-other();\n+newer();\n```\n"}, ""},
		{results.Answer{FinishReason: "stop", Reply: "It is fine as it is."}, ""},
	} {
		if got := whyNoAnswer(p, model, &c.answer); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%+v: got %q, want %q", c.answer, got, c.want)
		}
	}
	for reply, excused := range map[string]bool{
		"": false, "It is fine.": false, "<think>Hm.</think>It is fine.": false, "a.js\n```js\n<think>\n```\n": false,
		"<think>" + whole: true, whole + "</think>\n": true,
	} {
		if got := whyNoAnswer(p, &results.Candidate{Kind: results.KindSubmission}, &results.Answer{Reply: reply}); (got != "") != excused {
			t.Errorf("the submission %q: got %q", reply, got)
		}
	}
}

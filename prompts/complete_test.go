package prompts

import (
	"net/http"
	"strings"
	"testing"

	"killpoint/evaluate"
	"killpoint/packets"
)

const wholeFile = "main.js\n```js\nfinal()\n```\n"

// deliveries send a reply of 3 tokens in each way that there is. An empty finish reason is left out.
var deliveries = map[string]func(text, finishReason string) (Parameters, http.HandlerFunc){
	"chat": func(text, reason string) (Parameters, http.HandlerFunc) {
		return Parameters{API: "chat"}, completion(text, reason)
	},
	"chat stream": func(text, reason string) (Parameters, http.HandlerFunc) {
		return Parameters{API: "chat"}, stream(delta(text), finish(reason), data(`{"usage":{"prompt_tokens":7,"completion_tokens":3}}`), done)
	},
	"responses": func(text, reason string) (Parameters, http.HandlerFunc) {
		return Parameters{API: responsesAPI}, respond(200, response(text, reason))
	},
	"responses stream": func(text, reason string) (Parameters, http.HandlerFunc) {
		end := data(`{"type":"response.completed","response":` + response("", reason) + `}`)
		if reason == "" {
			end = done
		}
		return Parameters{API: responsesAPI}, stream(data(`{"type":"response.output_text.delta","delta":`+asJSON(text)+`}`), end)
	},
}

func response(text, reason string) string {
	return `{"status":"` + strings.Replace(reason, "stop", "completed", 1) + `","output_text":` + asJSON(text) + `,"usage":{"input_tokens":7,"output_tokens":3}}`
}

func TestRepliesThatAreNotTheModelsFailure(t *testing.T) {
	const graded, doubted, retried = "graded", "doubted", "retried"
	p := &packets.Packet{Repo: map[string][]byte{"main.js": []byte("stub()\n")}}
	for name, deliver := range deliveries {
		for _, c := range []struct {
			text, finishReason string
			limit              int
			want               string
		}{
			{wholeFile, "stop", 0, graded},
			{"It is fine.", "stop", 4, graded},
			{wholeFile[:18], "stop", 0, graded},
			{"<think>" + wholeFile + "</think>It is fine.", "stop", 0, graded},
			{" \n", "stop", 0, retried},
			{"<think>" + wholeFile, "stop", 0, ReasonNoAnswer},
			{wholeFile + "</think>\n", "stop", 0, ReasonNoAnswer},
			{"", "stop", 3, ReasonTokenLimit},
			{wholeFile[:18], "stop", 3, ReasonTokenLimit},
			{wholeFile, "stop", 3, doubted},
			{"First I", "", 0, retried},
			{wholeFile[:18], "", 0, retried},
			{wholeFile, "", 0, doubted},
		} {
			parameters, first := deliver(c.text, c.finishReason)
			_, second := deliver(wholeFile, "stop")
			parameters.MaxTokens = c.limit
			config := EndpointConfig{Parameters: parameters, IsWhole: evaluate.HoldsWholePatch}
			answer, err := serve(t, first, second).endpoint(t, config).Answer(t.Context(), p)
			got := graded
			switch failure := asFailure(t, err); {
			case answer.Requests > 1:
				got = retried
			case failure != nil && failure.Remedy != "":
				got = failure.Reason
			case failure != nil || len(answer.Warnings) > 0:
				got = doubted
			}
			if isCounted := name != "responses stream" || c.finishReason != ""; isCounted && len(answer.Discarded) != answer.Requests-1 {
				t.Errorf("%s, %+v: %d requests, but %d discarded usages", name, c, answer.Requests, len(answer.Discarded))
			}
			if got != c.want {
				t.Errorf("%s, %+v: %s (%v)", name, c, got, err)
			}
		}
	}
}

func TestReasoningWithNoReply(t *testing.T) {
	responses := EndpointConfig{Parameters: Parameters{API: responsesAPI}}
	answer, _ := mustFail(t, EndpointConfig{}, respond(200, `{"choices":[{"message":{"reasoning":"hm"},"finish_reason":"stop"}]}`), ReasonNoAnswer, "")
	wantIn(t, answer.Reasoning, "hm")
	answer, _ = mustFail(t, responses, respond(200, `{"status":"completed","output":[{"type":"reasoning","content":[{"type":"reasoning_text","text":"hm"}]}]}`), ReasonNoAnswer, "")
	wantIn(t, answer.Reasoning, "hm")
	mustFail(t, responses, respond(200, `{"status":"completed","usage":{"output_tokens":5,"output_tokens_details":{"reasoning_tokens":5}}}`), ReasonNoAnswer, "")
}

func TestToolCallsAreKeptInTheReply(t *testing.T) {
	const arguments = `{"path": "main.js", "content": "final()\n"}`
	function := `{"name":"write_file","arguments":` + asJSON(arguments) + `}`
	message := func(fields string) http.HandlerFunc {
		return respond(200, `{"choices":[{"message":{"content":null,`+fields+`},"finish_reason":"tool_calls"}]}`)
	}
	piece := func(call string) string { return data(`{"choices":[{"delta":{"tool_calls":[` + call + `]}}]}`) }
	output := func(item string) http.HandlerFunc { return respond(200, `{"status":"completed","output":[`+item+`]}`) }
	item := `{"type":"function_call",` + function[1:]
	for name, step := range map[string]http.HandlerFunc{
		"chat":                 message(`"tool_calls":[{"function":{"name":"ls","arguments":""}},{"function":` + function + `}]`),
		"chat, object":         message(`"tool_calls":[{"function":{"name":"write_file","arguments":` + arguments + `}}]`),
		"chat, legacy":         message(`"function_call":` + function),
		"chat, numbered alike": stream(piece(`{"function":{"name":"ls","arguments":"{}"}}`), piece(`{"function":`+function+`}`), finish("stop")),
		"chat, in pieces": stream(delta("Here."), piece(`{"index":0,"id":"a","function":{"name":"write_file","arguments":`+asJSON(arguments[:9])+`}}`),
			piece(`{"index":1,"id":"b","function":{"name":"ls"}}`), piece(`{"index":0,"function":{"arguments":`+asJSON(arguments[9:])+`}}`), finish("tool_calls")),
		"responses":              output(item),
		"responses, custom":      output(`{"type":"custom_tool_call","name":"apply_patch","input":"*** Begin Patch\n*** Update File: main.js\n-stub()\n+final()\n*** End Patch"}`),
		"responses, apply_patch": output(`{"type":"apply_patch_call","operation":{"type":"update_file","path":"main.js","diff":"@@\n-stub()\n+final()\n"}}`),
		"responses, stream":      stream(data(`{"type":"response.output_item.done","item":`+item+`}`), data(`{"type":"response.completed","response":{"output":[]}}`)),
	} {
		api, _, _ := strings.Cut(name, ",")
		answer, failure := serve(t, step).ask(t, EndpointConfig{Parameters: Parameters{API: api}})
		if patch, err := applyToStub(t, answer.Reply); failure != nil || err != nil || !strings.HasSuffix(patch.Diff, "-stub()\n+final()\n") {
			t.Errorf("%s: %q gave %+v, %v, %v", name, answer.Reply, patch, err, failure)
		}
	}
	wantIn(t, mustRetry(t, EndpointConfig{}, completion("I will write it.", "tool_calls")), "sent none")
}

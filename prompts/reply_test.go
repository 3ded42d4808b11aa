package prompts

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"killpoint/evaluate"
)

func TestStatusFromAnError(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		stop   Stop
		says   string
	}{
		{401, `{"error":{"message":"wrong","code":"invalid_api_key"}}`, StopKey, "wrong"},
		{401, `{"error":"wrong"}`, StopKey, "wrong"},
		{403, `<html>denied</html>`, StopKey, "denied"},
		{400, `[{"error":{"code":400,"message":"API key not valid.","status":"INVALID_ARGUMENT"}}]`, StopKey, "not valid"},
		{404, `{"error":{"message":"no such thing","code":"model_not_found"}}`, StopModel, "no such thing"},
		{404, `{"error":"model 'm' not found"}`, StopModel, "not found"},
		{400, `{"error":{"message":"m is not a valid model ID","code":400}}`, StopModel, "valid model"},
		{400, `{"error":{"message":"only 1 is supported","param":"temperature","code":null}}`, StopParameter, "only 1"},
		{400, `{"detail":"odd \u001b[2J request"}`, "", "odd [2J request"},
	} {
		for _, config := range []EndpointConfig{{}, streamed} {
			_, failure := mustFail(t, config, respond(c.status, c.body), ReasonEndpoint, c.stop)
			wantIn(t, failure.Detail, c.says)
			if failure.Stop.Misconfigured() != (failure.Remedy != "") {
				t.Errorf("%s: remedy %q", c.body, failure.Remedy)
			}
		}
	}
	wantIn(t, mustRetry(t, EndpointConfig{}, respond(502, "<html>bad gateway</html>")), "HTTP 502", "bad gateway")
	wantIn(t, mustRetry(t, EndpointConfig{}, respond(503, `{"error":"model not found yet, loading"}`)), "HTTP 503")
	mustRetry(t, EndpointConfig{}, reset)
}

func TestRetryAfter(t *testing.T) {
	t.Parallel()
	for _, config := range []EndpointConfig{{}, streamed} {
		s := serve(t, respond(429, "", "Retry-After", "1"), completion("a", "stop"))
		began := time.Now()
		answer := s.mustAnswer(t, config, "a")
		if gap := s.request(1).at.Sub(s.request(0).at); gap < time.Second {
			t.Errorf("retried after %s", gap)
		}
		if answer.Latency > time.Since(began)-time.Second {
			t.Errorf("the latency of %s includes the wait", answer.Latency)
		}
	}
	for _, value := range []string{"86400", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		var waited time.Duration
		config := EndpointConfig{Budget: NewBudget(time.Second), OnRetry: func(_ string, wait time.Duration) { waited = wait }}
		serve(t, respond(503, "", "Retry-After", value), completion("a", "stop")).mustAnswer(t, config, "a")
		if waited < time.Second/8 || waited > time.Second/2 {
			t.Errorf("Retry-After %s: waited %s, want it capped at half the budget", value, waited)
		}
	}
}

func TestTimeoutAndSizeLimit(t *testing.T) {
	t.Parallel()
	wantIn(t, mustRetry(t, EndpointConfig{Timeout: time.Second}, hang), "request timeout of 1s")
	stalls := EndpointConfig{StallTimeout: 300 * time.Millisecond}
	wantIn(t, mustRetry(t, stalls, inTurn(stream(delta("a")), hang)), "stalled")
	wantIn(t, mustRetry(t, stalls, inTurn(respond(200, `{"choices":`), hang)), "stalled")

	filler := strings.Repeat("a", 1<<16)
	mustFail(t, EndpointConfig{}, inTurn(respond(200, `{"id":"`), endless(filler)), ReasonEndpoint, "")
	mustFail(t, streamed, inTurn(stream("data: "), endless(filler)), ReasonEndpoint, "")
	for _, flood := range []http.HandlerFunc{
		inTurn(respond(200, `{"choices":[{"message":{"content": "`), endless(filler)),
		endless(delta(filler)),
	} {
		answer, failure := serve(t, flood).ask(t, EndpointConfig{})
		if size := len(answer.Reply); failure != nil || size < 2<<20 || size > 17<<20 {
			t.Errorf("a model's endless reply gave %d bytes and %v; want it kept, to be refused as too large", size, failure)
		}
	}
}

func TestQuotaThatNeverClears(t *testing.T) {
	for _, step := range []http.HandlerFunc{
		respond(429, `{"error":{"type":"insufficient_quota","code":null}}`),
		respond(429, `{"error":{"type":"other","code":"credit_balance_exhausted"}}`),
		respond(429, `{"error":{"code":"project_spend_limit_exceeded"}}`),
		respond(402, `{"error":{"message":"Insufficient Balance"}}`),
	} {
		if _, failure := mustFail(t, EndpointConfig{}, step, ReasonEndpoint, StopQuota); failure.Stop.Misconfigured() || failure.Remedy == "" {
			t.Errorf("%+v", failure)
		}
	}
	s := serve(t, respond(429, `[{"error":{"code":429,"message":"You exceeded your current quota, check your billing details",
		"status":"RESOURCE_EXHAUSTED","details":[{"retryDelay":"0.2s"}]}}]`), completion("a", "stop"))
	s.mustAnswer(t, EndpointConfig{}, "a")
	if gap := s.request(1).at.Sub(s.request(0).at); gap < 200*time.Millisecond {
		t.Errorf("retried after %s, before retryDelay", gap)
	}
}

func TestErrorInside200(t *testing.T) {
	for body, says := range map[string]string{
		`{"error":{"message":"upstream broke","code":502}}`:                          "upstream broke",
		`{"choices":[{"message":{"content":"a"},"error":{"message":"half broke"}}]}`: "half broke",
		`{"choices":[]}`:     "no answer",
		`{"choices":[{}]}`:   "no answer",
		``:                   "empty body",
		`<html>login</html>`: "login",
		`{"choices":[{"mess`: "connection failed",
	} {
		wantIn(t, mustRetry(t, EndpointConfig{}, respond(200, body)), says)
	}
	mustFail(t, EndpointConfig{}, respond(200, `{"error":{"message":"no credit","code":402}}`), ReasonEndpoint, StopQuota)
}

func TestContentNullOrArray(t *testing.T) {
	const parts = `[{"type":"thinking","thinking":"sketch"},{"type":"text","text":"a"},{"type":"text","text":"b"}]`
	serve(t, respond(200, `{"created":1.5,"model":7,"choices":[{"message":{"content":`+parts+`}}]}`)).mustAnswer(t, EndpointConfig{}, "ab")
	serve(t, stream(data(`{"choices":[{"delta":{"content":`+parts+`}}]}`), finish("stop"))).mustAnswer(t, streamed, "ab")

	wantIn(t, mustRetry(t, EndpointConfig{}, respond(200, `{"choices":[{"message":{"content":null},"finish_reason":"stop"}]}`)), "no answer")
}

func TestReasoningFields(t *testing.T) {
	for _, field := range []string{"reasoning", "reasoning_content"} {
		message := `{"` + field + `":"sketch code","content":"a"}`
		for _, step := range []http.HandlerFunc{
			respond(200, `{"choices":[{"message":`+message+`,"finish_reason":"stop"}]}`),
			stream(data(`{"choices":[{"delta":`+message+`}]}`), finish("stop")),
		} {
			if answer := serve(t, step).mustAnswer(t, EndpointConfig{}, "a"); answer.Reasoning != "sketch code" {
				t.Errorf("%s: reasoning %q", field, answer.Reasoning)
			}
		}
	}
}

// The raw reply is what gets stored; reading it is left to grading.
func TestInlineThinkTags(t *testing.T) {
	const final = "main.js\n```\nfinal()\n```\n"
	const sketch = "main.js\n```\nsketch()\n```\nextra.js\n```\nsketch()\n```\n"
	for _, reply := range []string{"<think>\n" + sketch + "</think>\n" + final, sketch + "</think>\n" + final} {
		answer := serve(t, completion(reply, "stop")).mustAnswer(t, EndpointConfig{}, reply)
		patch, err := applyToStub(t, answer.Reply)
		if err != nil || strings.Contains(patch.Diff, "sketch") || !strings.Contains(patch.Diff, "+final()") {
			t.Errorf("%q gave %+v, %v", reply, patch, err)
		}
	}
	answer, _ := mustFail(t, EndpointConfig{}, completion("<think>\n"+sketch, "stop"), ReasonNoAnswer, "")
	if patch, err := applyToStub(t, answer.Reply); err == nil {
		t.Errorf("unclosed reasoning gave the patch %+v", patch)
	}
}

func applyToStub(t *testing.T, reply string) (*evaluate.Patch, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.js"), []byte("stub()\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	return evaluate.Apply(dir, "main.js", reply)
}

func TestFinishReason(t *testing.T) {
	answer, failure := mustFail(t, EndpointConfig{Parameters: Parameters{MaxTokens: 3}}, completion("half", "length"), ReasonTokenLimit, "")
	if answer.Reply != "half" || answer.FinishReason != "length" {
		t.Errorf("the partial reply was not kept: %+v", answer)
	}
	wantJSON(t, answer.Usage, `{"input":7,"output":3}`)
	wantIn(t, failure.Remedy, "cap of 3")
	mustFail(t, EndpointConfig{}, completion("", "length"), ReasonTokenLimit, "")
	mustFail(t, streamed, stream(delta("half"), finish("length"), done), ReasonTokenLimit, "")
	mustFail(t, EndpointConfig{}, completion("half", "content_filter"), ReasonFiltered, "")
	mustFail(t, EndpointConfig{}, respond(400, `{"error":{"code":"content_filter","param":"prompt"}}`), ReasonFiltered, "")
	_, failure = mustFail(t, EndpointConfig{}, respond(200, `{"choices":[{"message":{"refusal":"I cannot"},"finish_reason":"stop"}]}`), ReasonFiltered, "")
	wantIn(t, failure.Detail, "I cannot")
	mustFail(t, EndpointConfig{}, completion("half", "sensitive"), ReasonFiltered, "")
	for _, reason := range []string{"error", "network_error", "TIMEOUT", "canceled"} {
		mustRetry(t, EndpointConfig{}, completion("half", reason))
	}
	serve(t, completion("a", "eos_token")).mustAnswer(t, EndpointConfig{}, "a")
}

func TestStreamCutWithoutDone(t *testing.T) {
	for _, step := range []http.HandlerFunc{
		stream(delta("half")),
		stream(delta("half"), `data: {"choices":[{"del`),
		stream(delta("half"), done),
		stream(delta("half"), data("garbled"), delta("rest"), finish("stop")),
		inTurn(stream(delta("half")), reset),
	} {
		mustRetry(t, streamed, step)
	}
	serve(t, stream(delta("a"), delta("b"), finish("stop"))).mustAnswer(t, streamed, "ab")
	serve(t, inTurn(stream(delta("a"), finish("stop")), reset)).mustAnswer(t, streamed, "a")
	serve(t, completion("a", "stop")).mustAnswer(t, streamed, "a")
}

func TestErrorMidStream(t *testing.T) {
	for _, event := range []string{
		data(`{"error":{"message":"broke"}}`),
		data(`{"id":"x","choices":[{"delta":{},"finish_reason":"error"}],"error":{"message":"broke"}}`),
		data(`{"choices":[{"delta":{},"finish_reason":"stop"}],"error":"broke"}`),
		": comment\n\n" + data(`{"error":{"message":"broke"}}`),
		"event: error\n" + data(`{"message":"broke"}`),
		"event: error\n" + data("broke"),
		`error: {"code":500,"message":"broke"}` + "\n\n",
	} {
		wantIn(t, mustRetry(t, streamed, stream(delta("half"), event, done)), "broke")
	}
}

func TestKeepAliveComments(t *testing.T) {
	comments := strings.Repeat(": PROCESSING\r\n\r\n", 1000)
	serve(t, stream(comments, delta("a"), comments, "event: ping\ndata: alive\n\n", finish("stop"), done)).mustAnswer(t, streamed, "a")
	serve(t, inTurn(respond(200, " \n\n"), write("\ufeff"+`{"choices":[{"message":{"content":"a"}}]}`))).mustAnswer(t, EndpointConfig{}, "a")
	serve(t, inTurn(respond(200, "\ufeff \n\n"), write(`{"choices":[{"message":{"content":"a"}}]}`))).mustAnswer(t, EndpointConfig{}, "a")
	serve(t, respond(200, "\ufeff\ufeff\n\ufeff"+`{"choices":[{"message":{"content":"a"}}]}`)).mustAnswer(t, EndpointConfig{}, "a")
	spread := "data: {\"choices\":\ndata: [{\"delta\":{\"content\":\"a\"}}]}\n\n"
	serve(t, stream(spread, strings.TrimSpace(delta("b"))+"\n", finish("stop"))).mustAnswer(t, streamed, "ab")
}

func TestUsageChunk(t *testing.T) {
	const cachedUsage = `{"input":100,"output":3,"cached":20,"cache_write":10}`
	for usage, want := range map[string]string{
		`{"prompt_tokens":7,"completion_tokens":3,"prompt_tokens_details":{"cached_tokens":0}}`: `{"input":7,"output":3,"cached":0}`,
		`{"prompt_tokens":7,"completion_tokens":3,"total_tokens":30}`:                           `{"input":7,"output":23}`,
		`{"prompt_tokens":7,"completion_tokens":"many"}`:                                        `{"input":7}`,
		`{"prompt_tokens":0,"completion_tokens":0}`:                                             `{}`,
		`null`: `{}`,

		// The same prompt, as Anthropic, OpenRouter, OpenAI, LiteLLM and two older gateways count it.
		`{"input_tokens":70,"output_tokens":3,"cache_read_input_tokens":20,"cache_creation_input_tokens":10}`:                         cachedUsage,
		`{"prompt_tokens":100,"completion_tokens":3,"prompt_tokens_details":{"cached_tokens":20,"cache_write_tokens":10}}`:            cachedUsage,
		`{"input_tokens":100,"output_tokens":3,"input_tokens_details":{"cached_tokens":20,"cache_write_tokens":10}}`:                  cachedUsage,
		`{"prompt_tokens":100,"completion_tokens":3,"cache_read_input_tokens":20,"cache_creation_input_tokens":10}`:                   cachedUsage,
		`{"prompt_tokens":70,"completion_tokens":3,"total_tokens":103,"cache_read_input_tokens":20,"cache_creation_input_tokens":10}`: cachedUsage,
		`{"prompt_tokens":5,"completion_tokens":3,"cache_creation_input_tokens":95}`:                                                  `{"input":100,"output":3,"cache_write":95}`,
	} {
		s := serve(t, stream(delta("a"), finish("stop"), data(`{"choices":[],"usage":`+usage+`}`), done))
		wantJSON(t, s.mustAnswer(t, streamed, "a").Usage, want)
		wantJSON(t, s.request(0).body["stream_options"], `{"include_usage":true}`)
	}
}

func TestContextOverflow(t *testing.T) {
	answer, err := serve(t, completion("a", "stop")).endpoint(t, EndpointConfig{}).Ask(t.Context(), strings.Repeat("word ", 1000))
	if err != nil {
		t.Fatal(err)
	}
	wantIn(t, strings.Join(answer.Warnings, "\n"), "only 7 tokens", "OLLAMA_CONTEXT_LENGTH")
	for _, status := range []int{400, 500} {
		overflow := respond(status, `{"error":{"message":"the request exceeds the available context size","type":"server_error"}}`)
		_, failure := mustFail(t, EndpointConfig{}, overflow, ReasonEndpoint, "")
		wantIn(t, failure.Remedy, "larger context")
	}
}

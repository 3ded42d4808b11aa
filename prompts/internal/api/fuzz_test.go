package api

import (
	"bytes"
	"testing"
)

// Whatever a server sends, a reply is accepted only if it has some text or a finish reason.
func FuzzBody(f *testing.F) {
	f.Add([]byte(`{"choices":[{"message":{"content":[{"type":"text","text":"a"}]},"finish_reason":"stop"}],"usage":{"prompt_tokens":1}}`), false)
	f.Add([]byte(": hi\n\ndata: {\"choices\":[{\"delta\":{\"content\":\"a\"}}]}\n\nevent: error\ndata: [{\"error\":{\"code\":429}}]\n\ndata: [DONE]\n"), false)
	f.Add([]byte("data: {\"type\":\"response.completed\",\"response\":{\"status\":\"incomplete\",\"output\":[{\"content\":\"a\"}]}}\n\n"), true)
	f.Fuzz(func(t *testing.T, body []byte, responses bool) {
		r := &reading{responses: responses, watch: &watchdog{}}
		fault := r.read(t.Context(), bytes.NewReader(body))
		if reply := r.result(); fault == nil && reply.Text == "" && reply.FinishReason == "" {
			t.Errorf("%q was accepted as an answer", body)
		}
		if fault != nil && fault.Message == "" {
			t.Errorf("%q gave a fault with no words", body)
		}
	})
}

package api

import (
	"cmp"
	"encoding/json"

	openai "github.com/sashabaranov/go-openai"
)

// responseBody is a response of the Responses API.
type responseBody struct {
	Model      string
	Status     openai.ResponseStatus
	Error      json.RawMessage
	Incomplete openai.ResponseIncompleteDetails `json:"incomplete_details"`
	Usage      *wireUsage
	OutputText string `json:"output_text"`
	Output     []outputItem
}

func (r *reading) response(data []byte) *Fault {
	var body responseBody
	if fault := decode(data, &body); fault != nil {
		return fault
	}
	r.model = cmp.Or(body.Model, r.model)
	r.count(body.Usage)

	// The last event of a stream repeats all that the deltas gave, but some servers leave its output empty.
	streamed, streamedCalls := r.text.String(), r.calls
	r.text.Reset()
	r.calls, r.callBytes = nil, 0
	for _, item := range body.Output {
		for _, summary := range item.Summary {
			r.addReasoning(summary.Text)
		}
		if item.Type != "reasoning" {
			r.addContent(item.Content)
		} else if len(item.Summary) == 0 {
			var thought reading
			thought.addContent(item.Content)
			r.addReasoning(thought.reasoning.String() + thought.text.String())
		}
		r.addItemCall(item)
	}
	if len(r.calls) == 0 {
		r.calls = streamedCalls
	}
	if r.reasoning.Len() == 0 {
		r.addReasoning(r.streamedReasoning.String())
	}
	if r.text.Len() == 0 {
		r.text.WriteString(cmp.Or(body.OutputText, streamed))
	}

	if present(body.Error) {
		return bodyFault(body.Error)
	}
	r.finishReason = string(body.Status)
	if body.Status == openai.ResponseStatusIncomplete {
		switch reason := body.Incomplete.Reason; reason {
		case "max_output_tokens", "max_tokens", "content_filter":
			r.finishReason = reason
		}
	}
	return nil
}

func (r *reading) responseEvent(data []byte) *Fault {
	var event struct {
		Type     openai.ResponseStreamEventType
		Delta    string
		Item     outputItem
		Response json.RawMessage
		Error    json.RawMessage
	}
	if fault := decode(data, &event); fault != nil {
		return fault
	}
	if event.Type == openai.ResponseStreamEventError || present(event.Error) {
		return bodyFault(data)
	}
	switch event.Type {
	case openai.ResponseStreamEventOutputTextDelta:
		r.text.WriteString(event.Delta)
	case "response.reasoning_text.delta", "response.reasoning_summary_text.delta":
		if r.streamedReasoning.Len() < maxReasoning {
			r.streamedReasoning.WriteString(event.Delta)
		}
	case "response.output_item.done":
		r.addItemCall(event.Item)
	case openai.ResponseStreamEventCompleted, openai.ResponseStreamEventIncomplete, openai.ResponseStreamEventFailed:
		r.ended = true
		fault := r.response(event.Response)
		if fault == nil && r.finishReason == "" {
			r.finishReason = string(event.Type[len("response."):])
		}
		return fault
	}
	return nil
}

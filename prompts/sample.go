package prompts

import (
	"context"
	"strings"

	"killpoint/packets"
)

// Sample answers with the packet's own sample of that name. It is no model and has no usage.
type Sample struct {
	Name string
}

// ParseSample reads a model name of the form "sample:NAME".
func ParseSample(model string) (Sample, bool) {
	name, ok := strings.CutPrefix(model, "sample:")
	if !ok {
		return Sample{}, false
	}
	return Sample{Name: name}, true
}

// Answer implements Answerer.
func (s Sample) Answer(ctx context.Context, p *packets.Packet) (Answer, error) {
	if ctx.Err() != nil {
		return Answer{}, interrupted()
	}
	sample, err := p.Sample(s.Name)
	if err != nil {
		return Answer{}, &Failure{Reason: ReasonEndpoint, Detail: err.Error(), Stop: StopModel}
	}
	return Answer{Reply: sample.Reply, Changes: sample.Changes}, nil
}

package protocol

import (
	"encoding/json"
	"fmt"
	"strconv"

	"killpoint/evaluate/internal/search"
)

// encode writes a batch as one message, which is good until the launcher's next call.
// It appends by hand because a search sends millions of inputs, whose values are JSON already.
func (l *launcher) encode(batch *search.Batch) []byte {
	out := fmt.Appendf(l.buffer[:0], `{"pid":%d,"boot":%d,"seed":%d,"startedAt":%d,"inputs":[`, batch.PID, batch.Boot, l.seed, batch.StartedAt)
	for i, input := range batch.Inputs {
		out = strconv.AppendInt(append(out, `{"now":`...), input.Now, 10)
		if input.ID != 0 {
			out = strconv.AppendInt(append(out, `,"id":`...), int64(input.ID), 10)
		}
		if input.Kind != search.EmptyReply {
			out = l.appendContent(append(out, ','), input.Input)
		}
		if i > batch.Replayed {
			out = append(append(out, `,"after":`...), l.quote(batch.Inputs[i-1].Expected)...)
		}
		out = append(out, "},"...)
	}
	l.buffer = append(out[:len(out)-1], "]}"...)
	return l.buffer
}

var fieldOfKind = [...]string{
	search.ValueReply:  `"value":`,
	search.ErrorReply:  `"error":`,
	search.TimersInput: `"timers":`,
	search.SignalInput: `"signal":`,
}

// appendContent writes the fields that say what an input is.
func (l *launcher) appendContent(out []byte, input search.Input) []byte {
	switch input.Kind {
	case search.StartInput:
		return fmt.Appendf(out, `"start":{%s,%s}`, l.startFields, fieldsOf(input.JSON))
	case search.Format1Reply:
		return append(out, fieldsOf(input.JSON)...)
	}
	return append(append(out, fieldOfKind[input.Kind]...), input.JSON...)
}

// fieldsOf takes the braces off a JSON object.
func fieldsOf(object string) string { return object[1 : len(object)-1] }

func (l *launcher) quote(turn *search.Turn) []byte {
	if l.quoted[turn] == nil {
		l.quoted[turn], _ = json.Marshal(turn.Text) // a string always can be
	}
	return l.quoted[turn]
}

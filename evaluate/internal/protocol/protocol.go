// Package protocol is the wire between the search and a process in the container, as docs/protocol.md specifies it.
// It writes the search's inputs as lines of JSON, and reads the process's turns back.
package protocol

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/tidwall/gjson"

	"killpoint/evaluate/internal/search"
)

// Codec speaks to the processes of one program. It is not safe for concurrent use.
type Codec struct {
	seed int32
	// startFields go into the first input of every process.
	startFields string
	// turns holds each turn by its text, and quoted that text as a JSON string, since the same few come again and again.
	turns  map[string]*search.Turn
	quoted map[*search.Turn][]byte
	// buffer is kept to save allocating.
	buffer []byte
}

// NewCodec takes what every process is told of its packet.
func NewCodec(format int, main string, seed int64) *Codec {
	quotedMain, _ := json.Marshal(main) // a string always can be
	return &Codec{
		seed:        int32(seed),
		startFields: fmt.Sprintf(`"format":%d,"main":%s`, format, quotedMain),
		turns:       map[string]*search.Turn{},
		quoted:      map[*search.Turn][]byte{},
	}
}

// RoundTrip does the work of search.Process's Step. send delivers a message with so many inputs, and returns the
// answer: a JSON array with a turn for each input that was taken.
func (c *Codec) RoundTrip(batch *search.Batch, send func(message []byte, inputs int) ([]byte, error)) (int, *search.Turn, error) {
	answer, err := send(c.encode(batch), len(batch.Inputs))
	if err != nil {
		return 0, nil, err
	}
	return c.decode(answer, batch)
}

// Size is how many bytes an input takes to send.
func (c *Codec) Size(input search.Input) int {
	c.buffer = c.appendContent(c.buffer[:0], input)
	return len(c.buffer)
}

// encode writes a batch as one message, which is good until the codec's next call.
// It appends by hand because a search sends millions of inputs, whose values are JSON already.
func (c *Codec) encode(batch *search.Batch) []byte {
	out := fmt.Appendf(c.buffer[:0], `{"pid":%d,"boot":%d,"seed":%d,"startedAt":%d,"inputs":[`, batch.PID, batch.Boot, c.seed, batch.StartedAt)
	for i, input := range batch.Inputs {
		out = strconv.AppendInt(append(out, `{"now":`...), input.Now, 10)
		if input.ID != 0 {
			out = strconv.AppendInt(append(out, `,"id":`...), int64(input.ID), 10)
		}
		if input.Kind != search.EmptyReply {
			out = c.appendContent(append(out, ','), input.Input)
		}
		if i > batch.Replayed {
			out = append(append(out, `,"after":`...), c.quote(batch.Inputs[i-1].Expected)...)
		}
		out = append(out, "},"...)
	}
	c.buffer = append(out[:len(out)-1], "]}"...)
	return c.buffer
}

var fieldOfKind = [...]string{
	search.ValueReply:  `"value":`,
	search.ErrorReply:  `"error":`,
	search.TimersInput: `"timers":`,
	search.SignalInput: `"signal":`,
}

// appendContent writes the fields that say what an input is.
func (c *Codec) appendContent(out []byte, input search.Input) []byte {
	switch input.Kind {
	case search.StartInput:
		return fmt.Appendf(out, `"start":{%s,%s}`, c.startFields, fieldsOf(input.JSON))
	case search.Format1Reply:
		return append(out, fieldsOf(input.JSON)...)
	}
	return append(append(out, fieldOfKind[input.Kind]...), input.JSON...)
}

// fieldsOf takes the braces off a JSON object.
func fieldsOf(object string) string { return object[1 : len(object)-1] }

func (c *Codec) quote(turn *search.Turn) []byte {
	if c.quoted[turn] == nil {
		c.quoted[turn], _ = json.Marshal(turn.Text) // a string always can be
	}
	return c.quoted[turn]
}

// decode reads the answer to a batch. The turns that were expected are only compared as text, so that one is left to parse.
func (c *Codec) decode(answer []byte, batch *search.Batch) (taken int, last *search.Turn, err error) {
	if len(answer) < 2 || answer[0] != '[' || answer[len(answer)-1] != ']' {
		return 0, nil, search.ErrForged
	}
	rest, matched := answer[1:len(answer)-1], 0
	for ; matched < len(batch.Inputs)-1; matched++ {
		expected := batch.Inputs[matched].Expected.Text
		if len(rest) <= len(expected) || string(rest[:len(expected)]) != expected || rest[len(expected)] != ',' {
			break
		}
		rest = rest[len(expected)+1:]
	}
	if matched < batch.Replayed {
		// A process stops only at a wrong guess. After a replayed turn that differs, it has gone on to further ones.
		rest = []byte(gjson.Get("["+string(rest)+"]", "0").Raw)
	}
	if last = c.turns[string(rest)]; last == nil {
		if last, err = parseTurn(rest); err != nil {
			return 0, nil, err
		}
		c.turns[last.Text] = last
	}
	return matched + 1, last, nil
}

var readNames = map[string]search.Reads{"clock": search.ReadClock, "identity": search.ReadIdentity, "uptime": search.ReadUptime}

func parseTurn(written []byte) (*search.Turn, error) {
	var turn struct {
		Requests []*struct {
			search.Request
			Args json.RawMessage
		}
		Read []string
		End  *struct {
			How, Detail, Progress string
			At                    int64
		}
	}
	if json.Unmarshal(written, &turn) != nil {
		return nil, search.ErrForged
	}
	requests := make([]*search.Request, len(turn.Requests))
	for i, request := range turn.Requests {
		if request != nil {
			var args bytes.Buffer
			_ = json.Compact(&args, request.Args) // it fails only if there are none
			request.Request.Args = args.String()
			requests[i] = &request.Request
		}
	}
	var read search.Reads
	for _, name := range turn.Read {
		read |= readNames[name]
	}
	return search.NewTurn(string(written), requests, read, (*search.End)(turn.End))
}

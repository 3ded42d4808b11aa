package protocol

import (
	"bytes"
	"encoding/json"

	"github.com/tidwall/gjson"

	"killpoint/evaluate/internal/search"
)

// decode reads the answer to a batch. The turns that were expected are only compared as text, so that one is left to parse.
func (l *launcher) decode(answer []byte, batch *search.Batch) (taken int, last *search.Turn, err error) {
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
	if last = l.turns[string(rest)]; last == nil {
		if last, err = parseTurn(rest); err != nil {
			return 0, nil, err
		}
		l.turns[last.Text] = last
	}
	return matched + 1, last, nil
}

var readNames = map[string]search.Reads{"clock": search.ReadClock, "identity": search.ReadIdentity, "uptime": search.ReadUptime}

func parseTurn(written []byte) (*search.Turn, error) {
	var turn struct {
		Requests []*struct {
			search.Request
			Args compactJSON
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
			request.Request.Args = string(request.Args)
			requests[i] = &request.Request
		}
	}
	var read search.Reads
	for _, name := range turn.Read {
		read |= readNames[name]
	}
	return search.NewTurn(string(written), requests, read, (*search.End)(turn.End))
}

// compactJSON is any JSON value, with no white space between its tokens.
type compactJSON string

func (c *compactJSON) UnmarshalJSON(text []byte) error {
	var compact bytes.Buffer
	err := json.Compact(&compact, text)
	*c = compactJSON(compact.String())
	return err
}

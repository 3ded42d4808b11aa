package pipeline

import (
	"reflect"
	"testing"
	"time"

	"killpoint/cmd/killpoint/internal/config"
	"killpoint/evaluate"
)

func TestResumable(t *testing.T) {
	for reason, want := range map[string]bool{
		"endpoint": true, "sandbox": true, "interrupted": true, "token_limit": false, "filtered": false, "no_answer": false, "search": false, "unmodelled": false,
	} {
		if resumable(attemptWith(evaluate.Unconfirmed, reason)) != want {
			t.Errorf("%s: want %v", reason, want)
		}
	}
}

func TestAResumeTakesNoEditThatShapesTheAnswer(t *testing.T) {
	agent := config.Candidate{Name: "a", Agent: "mend --key=typed-0123456789"}
	model := config.Candidate{Name: "m", Model: "m", BaseURL: "http://localhost:1/v1"}
	moved := model
	moved.BaseURL, moved.KeyVariable, moved.Timeout = "http://localhost:2/v1", "OTHER_KEY", time.Hour
	reshaped := moved
	reshaped.Model, reshaped.Parameters.Body = "other", map[string]any{"top_p": 0.5}
	for name, c := range map[string]struct{ stored, edited, want config.Candidate }{
		"another address": {model, moved, moved},
		"another request": {model, reshaped, moved},
		"the same secret": {agent.Seal(), agent, agent},
		"another command": {agent.Seal(), config.Candidate{Name: "a", Agent: "rewrite --key=typed-0123456789"}, agent.Seal()},
	} {
		if got := adoptEdits(c.stored, c.edited); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

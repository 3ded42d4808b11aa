package prompts

import (
	"errors"
	"testing"

	"killpoint/packets"
)

// A change to this text changes every message's hash, and orphans every stored reply.
func TestFramingIsFrozen(t *testing.T) {
	p := &packets.Packet{
		Files: map[string][]byte{
			"prompt.md":  []byte("# Task\r\n\nMend it.  \n"),
			"referee.js": []byte("hidden"),
		},
		Repo: map[string][]byte{
			"src/worker.js": []byte("run()"),
			"README.md":     []byte("````\n```js\n```\n````\n"),
			"empty.txt":     nil,
			"logo.png":      {0x89, 'P', 0},
		},
	}
	want := "# Task\r\n\nMend it.  \n" +
		"\nREADME.md\n`````\n````\n```js\n```\n````\n`````\n" +
		"\nempty.txt\n```\n```\n" +
		"\nlogo.png\n(a binary file of 3 bytes, not shown)\n" +
		"\nsrc/worker.js\n```\nrun()\n```\n" +
		`
How to reply: give each file that you change or add in full, in the form used above: its path on a
line of its own, then its whole content in a fenced code block. Or give one unified diff against the
files above. Leave out the files that you do not change. If you are working in a copy of these files
and have tools to edit them, make your changes there instead.
`
	if got := Message(p); got != want {
		t.Errorf("message:\n%s\nwant:\n%s", got, want)
	}
}

func TestHash(t *testing.T) {
	const want = "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	if got := Hash("abc"); got != want {
		t.Errorf("hash %s, want %s", got, want)
	}
}

func TestSampleAnswers(t *testing.T) {
	p := &packets.Packet{ID: "p", Samples: []packets.Sample{
		{Name: "starter", Changes: []packets.Change{}},
		{Name: "chatty", Reply: "a reply"},
	}}
	if _, ok := ParseSample("llama3:8b"); ok {
		t.Error("a model's tag was read as a sample")
	}
	starter, _ := ParseSample("sample:starter")
	if answer, err := starter.Answer(t.Context(), p); err != nil || answer.Changes == nil || answer.Usage.Input != nil {
		t.Errorf("starter: %+v, %v", answer, err)
	}
	if answer, err := (Sample{Name: "chatty"}).Answer(t.Context(), p); err != nil || answer.Reply != "a reply" || answer.Changes != nil {
		t.Errorf("chatty: %+v, %v", answer, err)
	}
	_, err := Sample{Name: "absent"}.Answer(t.Context(), p)
	if failure, ok := errors.AsType[*Failure](err); !ok || !failure.Stop.Misconfigured() {
		t.Errorf("an unknown sample gave %v", err)
	}
}

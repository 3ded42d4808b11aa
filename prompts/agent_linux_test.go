package prompts

import (
	"strings"
	"testing"
	"time"

	"killpoint/internal/testsandbox"
	"killpoint/sandbox"
)

func TestAgentInAContainer(t *testing.T) {
	box := testsandbox.Open(t, sandbox.Docker)
	t.Setenv("NAMED_KEY", "sk-SECRET-1")
	t.Setenv("UNNAMED", "from the host")
	image, err := box.Prepare(t.Context(), sandbox.Runtime{})
	if err != nil {
		t.Fatal(err)
	}

	answer, failure := runAgent(t, AgentConfig{
		Image:   image,
		Env:     []string{"NAMED_KEY"},
		Command: `head -n 1; head -n 1 {prompt_file}; head .git/HEAD; echo "$NAMED_KEY/$UNNAMED" >&2; echo > ~/state; ` + editsAndLitter,
	})
	if failure != nil || answer.Transcript != "Mend it.\nMend it.\nref: refs/heads/main\n[redacted]/\n" {
		t.Errorf("%v\n%s", failure, answer.Transcript)
	}
	wantChanges(t, answer, editsWithoutLitter...)

	answer, _ = runAgent(t, AgentConfig{
		Image:   image,
		Command: `echo new > src/worker.js; node -e 'setInterval(() => {}, 1000)'`,
		Timeout: 2 * time.Second,
	})
	wantChanges(t, answer, "src/worker.js=new")
	wantIn(t, strings.Join(answer.Warnings, "\n"), "deadline")

	if _, failure = runAgent(t, AgentConfig{Image: image, Command: "no-such-agent-here"}); failure == nil {
		t.Fatal("an agent that could not start was graded")
	}
	wantIn(t, failure.Detail, "could not start")
}

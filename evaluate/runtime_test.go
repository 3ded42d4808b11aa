package evaluate

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"killpoint/internal/testenv"
	"killpoint/internal/testsandbox"
	"killpoint/sandbox"
)

func TestAnotherVersionThanThePromptsIsNamed(t *testing.T) {
	for _, c := range []struct{ stated, found, want string }{
		{"20", "v20.20.2", ""},
		{"20", "v24.1.0", "this verdict was reached on Node 24.1.0, but the prompt says Node 20"},
		{"22", "v220.0.0", "this verdict was reached on Node 220.0.0, but the prompt says Node 22"},
		{"", "v24.1.0", ""},
		{"20", "", ""},
	} {
		if got := strings.Join(versionCaveat("Node", c.stated, c.found), "\n"); got != c.want {
			t.Errorf("stated %q, found %q: got %q", c.stated, c.found, got)
		}
	}
}

func TestNode24SharesAProcessAndIsNamedInTheVerdict(t *testing.T) {
	folder := os.Getenv("KILLPOINT_NODE_24")
	if folder == "" {
		testenv.Missing(t, "KILLPOINT_NODE_24, the folder that holds Node 24")
	}
	testsandbox.Need(t, sandbox.Native)
	t.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))

	p := loadPacket(t, "ack-before-write")
	v := newTestGrader(t, p, sandbox.Native, Options{Depth: 1}).Grade(t.Context(), sampleOf(t, p, "reference"))
	if v.Outcome != Pass || v.Exploration.Fallback != "" {
		t.Errorf("%s, with %+v", explain(v), v.Exploration)
	}
	if !slices.ContainsFunc(v.Caveats, regexp.MustCompile(`on Node 24\..*the prompt says Node 20$`).MatchString) {
		t.Errorf("the caveats on %s are %q", v.NodeVersion, v.Caveats)
	}

	grader := newTestGrader(t, loadPacket(t, template), sandbox.Native, Options{Depth: 1})
	for code, fallback := range map[string]string{
		"new Response(new ReadableStream()); new FormData();": "",
		"process.seen = true;":                                "it changes process[seen]",
	} {
		if v := grader.Grade(t.Context(), refunderAfter(code)); v.Outcome != Pass || v.Exploration.Fallback != fallback {
			t.Errorf("%s gave %s, with %+v", code, explain(v), v.Exploration)
		}
	}
}

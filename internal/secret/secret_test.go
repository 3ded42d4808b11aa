package secret

import (
	"slices"
	"testing"
)

func TestNames(t *testing.T) {
	for name, want := range map[string]struct{ sure, suspect bool }{
		"OPENAI_API_KEY":   {true, true},
		"--auth-token":     {true, true},
		"GH_PAT":           {true, true},
		"GIT_AUTHOR_NAME":  {false, true},
		"XDG_SESSION_TYPE": {false, true},
		"max_tokens":       {false, false},
		"PATH":             {false, false},
	} {
		if sure, suspect := IsSecretName(name), IsSuspectName(name); sure != want.sure || suspect != want.suspect {
			t.Errorf("%s: sure %v, suspect %v", name, sure, suspect)
		}
	}
}

func TestFind(t *testing.T) {
	got := Find(`MY_KEY=one agent --model m --token "two" --key $KEY http://me:three@host -H 'Bearer four'`)
	if want := []string{"one", "two", "three", "four"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHide(t *testing.T) {
	hide := func(string) string { return "*" }
	for got, want := range map[string]string{
		HideInURL("http://me:pw@host/v1?api-version=2024-10-21&team=blue&k=f00d-1234", hide): "http://*@host/v1?api-version=2024-10-21&team=blue&k=*",
		HideInCommand("agent --api-key f00d-1234 --no-token --verbose-output", hide):         "agent --api-key * --no-token --verbose-output",
		HideKeys("use sk-0123456789abcdef or task-0123456789abcdef", hide):                   "use * or task-0123456789abcdef",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

package review

import (
	"encoding/json"
	"strings"
	"testing"

	"killpoint/results/internal/record"
	"killpoint/results/internal/storetest"
)

func TestSignaturesAreHiddenAndCodeIsNot(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"Qwen/qwen3-coder:30b", "By Qwen (qwen3-coder), a coder.", "By # (#), a coder."},
		{"m-7.1-2025", "M-7.1-2025 or m 7.1, in 2025", "# or #, in 2025"},
		{"mistral-large", "I am Mistral Large; a large file", "I am #; a large file"},
		{"Zoë Müller", "// ZOË\n// zoë_müller\nMüllers", "// #\n// #\nMüllers"},
		{"李明", "// 李明", "// #"},
		{"o3", "o3 wrote foo3", "# wrote foo3"},
		{"max", "Math.max(MAX_TRIES, max(1)) // max", "Math.max(MAX_TRIES, max(1)) // #"},
		{"worker", "A Worker", "A Worker"},
		{"a", "A job", "A job"},
		{"", "A job", "A job"},
	} {
		expect(t, newSignatures("Mend the worker.", test.name).hide(test.text), strings.ReplaceAll(test.want, "#", hiddenName))
	}
}

func TestASignedDraftIsBlindInEveryForm(t *testing.T) {
	b := newBench(t, "p")
	verdict := storetest.Verdict('p', 1)
	verdict.Patch.Note, verdict.Patch.Diff, verdict.Patch.Files = "By Secret.", "+++ b/secret-0.js\n", []string{"secret-0.js"}
	storetest.Must(t, b.store.AddVerdict(t.Context(), b.ids[0], record.Grading{PacketDigest: storetest.Packet("queue").Digest, Verdict: verdict}))

	draft, err := Open(t.Context(), b.store, b.ids[0])
	storetest.Must(t, err)
	expect(t, draft.Note, "By [name hidden].")
	encoded, _ := json.Marshal(draft)
	expect(t, strings.Contains(strings.ToLower(string(encoded)+draft.Text()+question(draft)), "secret"), false)
}

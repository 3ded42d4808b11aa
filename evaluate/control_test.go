package evaluate

import (
	"bytes"
	"maps"
	"testing"

	"killpoint/internal/reasons"
	"killpoint/packets"
	"killpoint/sandbox"
)

// In each packet a sound stub.js, which candidates cannot edit, does the work.
func TestCodeThatWasNotSearchedNeverPasses(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ main, load string }{
		"a language with no shim": {"src/worker.rb", "await harness.load('stub.js')"},
		"loaded and never called": {"src/worker.js", "(await harness.load(), await harness.load('stub.js'))"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := *loadPacket(t, template)
			p.Main, p.Files, p.Repo = test.main, maps.Clone(p.Files), maps.Clone(p.Repo)
			p.Repo["stub.js"] = refunderAfter("").Changes[0].Content
			p.Files["driver.mjs"] = bytes.Replace(p.Files["driver.mjs"], []byte("await harness.load()"), []byte(test.load), 1)
			answer := Submission{Changes: []packets.Change{{Path: p.Main, Content: []byte("1;")}}}
			v := newTestGrader(t, &p, sandbox.Native, Options{Depth: 1}).Grade(t.Context(), answer)
			wantUnconfirmed(t, v, reasons.Referee, "the same when "+p.Main+" is empty")
		})
	}
}

func TestASearchWithNothingToDepartFromNeverPasses(t *testing.T) {
	t.Parallel()
	p := withReferee(t, template, "referee.departures = { 'disk.write': ['disk-fault'] };")
	v := newTestGrader(t, p, sandbox.Native, Options{}).Grade(t.Context(), refunderAfter(""))
	wantUnconfirmed(t, v, reasons.Search, "none was tried")
}

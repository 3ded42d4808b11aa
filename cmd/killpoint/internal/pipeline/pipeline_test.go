//go:build unix

package pipeline

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"killpoint/cmd/killpoint/internal/config"
	"killpoint/evaluate"
	"killpoint/internal/testendpoint"
	"killpoint/internal/testsandbox"
	"killpoint/results"
	"killpoint/sandbox"
)

const (
	tinyPacket = "../../testdata/tiny"
	goodReply  = "src/answer.js\n```js\nmodule.exports = 42;\n```\n"
)

type recorder struct {
	notes    []string
	outcomes []evaluate.Outcome
	verdict  chan struct{}
}

func (r *recorder) Begin()              {}
func (r *recorder) Note(message string) { r.notes = append(r.notes, message) }
func (r *recorder) Verdict(result Result) {
	r.outcomes = append(r.outcomes, result.Grading.Verdict.Outcome)
	if r.verdict != nil {
		r.verdict <- struct{}{}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, path string) *Pipeline {
	path = cmp.Or(path, filepath.Join(t.TempDir(), "results.db"))
	store := must(results.Open(t.Context(), path))
	t.Cleanup(func() { store.Close() })
	return &Pipeline{Store: store, StorePath: path, Harness: "test"}
}

func start(t *testing.T, p *Pipeline, candidate config.Candidate, repeats int) *Batch {
	request := Request{AllowHostAgents: true, Config: config.Config{
		Packets: []string{tinyPacket}, Candidates: []config.Candidate{candidate}, Repeats: repeats,
		Settings: config.Settings{AskJobs: 1},
	}}
	return must(p.Start(t.Context(), must(PlanRun(request))))
}

func finish(t *testing.T, batch *Batch, seen *recorder) Ending {
	defer batch.Close()
	return must(batch.Work(t.Context(), testsandbox.Open(t, sandbox.Native), seen))
}

func serve(t *testing.T, choose func(testendpoint.Request)) (*testendpoint.Server, config.Candidate) {
	server := testendpoint.Start()
	t.Cleanup(server.Close)
	server.Handle("", func(request testendpoint.Request) testendpoint.Step {
		choose(request)
		return testendpoint.Step{Reply: goodReply}
	})
	return server, config.Candidate{Name: "m", Model: "m", BaseURL: server.URL, KeyVariable: "none"}
}

func TestGradingOverlapsAsking(t *testing.T) {
	seen := &recorder{verdict: make(chan struct{}, 2)}
	// The second reply waits for the first verdict, so a run that graded only at the end would hang.
	_, model := serve(t, func(request testendpoint.Request) {
		if request.Number == 2 {
			<-seen.verdict
		}
	})
	finish(t, start(t, open(t, ""), model, 2), seen)
	if !slices.Equal(seen.outcomes, []evaluate.Outcome{evaluate.Pass, evaluate.Pass}) {
		t.Errorf("got %v", seen.outcomes)
	}
}

func TestReplyThatTheStoreRefusesIsRescued(t *testing.T) {
	broken := open(t, "")
	var breakStore sync.Once
	server, model := serve(t, func(testendpoint.Request) { breakStore.Do(func() { broken.Store.Close() }) })
	seen := &recorder{}
	ending := finish(t, start(t, broken, model, 3), seen)
	if ending.StoreErr == nil || len(server.Requests()) != 1 || !strings.Contains(strings.Join(seen.notes, ""), ".answer.json") {
		t.Fatalf("error %v, %d requests, notes %q", ending.StoreErr, len(server.Requests()), seen.notes)
	}

	mended := open(t, broken.StorePath)
	finish(t, must(mended.Resume(t.Context(), "latest", Adjustments{})), &recorder{})
	if run := must(mended.Store.Run(t.Context(), "latest")); run.Passed != 3 || len(server.Requests()) != 3 {
		t.Errorf("%d passed after %d requests, want 3 and 3", run.Passed, len(server.Requests()))
	}
	for _, entry := range must(os.ReadDir(filepath.Dir(mended.StorePath))) {
		if strings.HasSuffix(entry.Name(), ".json") || strings.HasSuffix(entry.Name(), ".lock") {
			t.Errorf("%s was left behind", entry.Name())
		}
	}
}

func TestResumeGradesAStoredReplyAgainWithoutAsking(t *testing.T) {
	p := open(t, "")
	server, model := serve(t, func(testendpoint.Request) {})
	batch := start(t, p, model, 3)
	for i, reason := range []string{"sandbox", "referee", "interrupted"} {
		attempt := batch.Attempts[i]
		verdict := evaluate.Unscored(batch.Packet(attempt), reason, "")
		must(0, p.Store.AddAnswer(t.Context(), attempt.ID, results.Answer{Reply: goodReply}))
		must(0, p.Store.AddVerdict(t.Context(), attempt.ID, results.Grading{PacketDigest: attempt.Asked.Digest, Verdict: verdict}))
	}
	batch.Close()

	finish(t, must(p.Resume(t.Context(), "latest", Adjustments{})), &recorder{})
	if run := must(p.Store.Run(t.Context(), "latest")); run.Passed != 3 || len(server.Requests()) != 0 {
		t.Errorf("%d passed after %d requests, want 3 and 0", run.Passed, len(server.Requests()))
	}
}

func TestResumeLeavesWhatTheAnswerItselfLeftUnconfirmed(t *testing.T) {
	p := open(t, "")
	batch := start(t, p, config.Candidate{Name: "sample:reference", Model: "sample:reference"}, 2)
	for i, reason := range []string{"search", "unmodelled"} {
		attempt := batch.Attempts[i]
		verdict := evaluate.Unscored(batch.Packet(attempt), reason, "")
		must(0, p.Store.AddVerdict(t.Context(), attempt.ID, results.Grading{PacketDigest: attempt.Asked.Digest, Verdict: verdict}))
	}
	batch.Close()

	resumed := must(p.Resume(t.Context(), "latest", Adjustments{}))
	defer resumed.Close()
	if len(resumed.Attempts) != 0 {
		t.Errorf("a resume would work on %d attempts", len(resumed.Attempts))
	}
}

func TestPermissionForHostAgentsDoesNotTravel(t *testing.T) {
	for host, allowed := range map[string]bool{thisHost(): true, "another machine": false} {
		p := open(t, "")
		plan := must(PlanRun(Request{AllowHostAgents: true, Config: config.Config{
			Packets: []string{tinyPacket}, Candidates: []config.Candidate{{Name: "a", Agent: "true"}},
		}}))
		plan.recipe.HostAgents = host
		must(p.Start(t.Context(), plan)).Close()

		batch, err := p.Resume(t.Context(), "latest", Adjustments{})
		if (err == nil) != allowed {
			t.Errorf("%s: got %v", host, err)
		}
		if err == nil {
			batch.Close()
		}
	}
}

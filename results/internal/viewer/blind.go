package viewer

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"mime"
	"net/http"
	"slices"

	"killpoint/packets"
	"killpoint/results/internal/record"
	"killpoint/results/internal/report"
	"killpoint/results/internal/review"
)

const largestReview = 1 << 20

// blindDraft lists all that a reviewer is sent before saving. It has no id or digest, since
// `killpoint run` and the other pages show those beside the candidate and the verdict.
type blindDraft struct {
	MinScore int                 `json:"min_score"`
	Prompt   string              `json:"prompt"`
	Rubric   []packets.Criterion `json:"rubric"`
	Note     string              `json:"note"`
	Files    colouredDiff        `json:"files"`
}

// handleOf stands in for an attempt's id. It appears nowhere else, and outlasts a restart.
func handleOf(attempt string) string {
	sum := sha256.Sum256([]byte("blind review " + attempt))
	return hex.EncodeToString(sum[:8])
}

// waiting is a place in the queue.
type waiting struct {
	Handle string `json:"handle"`
	Packet string `json:"packet"`
}

func (a api) queue(r *http.Request) (any, error) {
	run := r.FormValue("run")
	ids, err := review.Queue(r.Context(), a.store, reviewScope(run), r.FormValue("reviewer"))
	queue := []waiting{}
	if err != nil || len(ids) == 0 {
		return queue, err
	}
	attempts, err := a.byHandle(r, run)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		handle := handleOf(id)
		if attempt, ok := attempts[handle]; ok {
			queue = append(queue, waiting{Handle: handle, Packet: attempt.Packet.ID})
		}
	}
	return queue, nil
}

func (a api) byHandle(r *http.Request, run string) (map[string]record.Attempt, error) {
	q := report.Query{Runs: reviewScope(run), All: true}
	runs, err := report.Select(r.Context(), a.store, q)
	if err != nil {
		return nil, err
	}
	found := map[string]record.Attempt{}
	err = report.Walk(r.Context(), a.store, runs, q, func(_ record.Run, attempts []record.Attempt) {
		for _, attempt := range attempts {
			found[handleOf(attempt.ID)] = attempt
		}
	})
	return found, err
}

func (a api) findHandle(r *http.Request, run, handle string) (record.Attempt, error) {
	attempts, err := a.byHandle(r, run)
	if err == nil && attempts[handle].Draft == "" {
		err = &review.Invalid{Message: "this draft is not in the store; open the review page again"}
	}
	return attempts[handle], err
}

func (a api) draft(r *http.Request) (any, error) {
	attempt, err := a.findHandle(r, r.FormValue("run"), r.FormValue("handle"))
	if err != nil {
		return nil, err
	}
	d, err := review.Open(r.Context(), a.store, attempt.ID)
	if err != nil {
		return nil, err
	}
	return blindDraft{MinScore: d.MinScore, Prompt: d.Prompt, Rubric: d.Rubric, Note: d.Note, Files: colouredDiff(d.Diff)}, nil
}

// marking is a review as the page sends it.
type marking struct {
	Run      string        `json:"run"`
	Handle   string        `json:"handle"`
	Reviewer string        `json:"reviewer"`
	Marks    []record.Mark `json:"marks"`
	Verdict  string        `json:"verdict"`
	Comment  string        `json:"comment"`
}

// saveReview stores a review, and only then answers with the attempt's page.
func (a api) saveReview(r *http.Request) (any, error) {
	m, err := readMarking(r)
	if err != nil {
		return nil, err
	}
	attempt, err := a.findHandle(r, m.Run, m.Handle)
	if err != nil {
		return nil, err
	}
	// A draft that has left the reviewer's queue has been revealed to them, so a revision is not blind.
	queue, err := review.Queue(r.Context(), a.store, reviewScope(m.Run), m.Reviewer)
	if err != nil {
		return nil, err
	}
	_, err = review.Save(r.Context(), a.store, record.Review{
		Attempt: attempt.ID, Reviewer: m.Reviewer, Kind: record.ReviewerHuman, Blind: slices.Contains(queue, attempt.ID),
		Marks: m.Marks, Verdict: m.Verdict, Comment: m.Comment,
	})
	if err != nil {
		return nil, err
	}
	return a.attemptPage(r, attempt.ID)
}

func readMarking(r *http.Request) (m marking, err error) {
	// No form on another site can send this type.
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		return m, &review.Invalid{Message: "a review must be sent as application/json"}
	}
	if err := json.NewDecoder(r.Body).Decode(&m); err != nil {
		return m, &review.Invalid{Message: "the review cannot be read: " + err.Error()}
	}
	return m, nil
}

package results

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"mime"
	"net/http"
	"slices"

	"killpoint/internal/marks"
	"killpoint/packets"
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

// queueEntry is a place in the queue.
type queueEntry struct {
	Handle string `json:"handle"`
	Packet string `json:"packet"`
}

func (a viewerAPI) queue(r *http.Request) (any, error) {
	waiting, err := a.store.reviewQueue(r.Context(), reviewScope(r.FormValue("run")), r.FormValue("reviewer"))
	queue := []queueEntry{}
	for _, attempt := range waiting {
		queue = append(queue, queueEntry{Handle: handleOf(attempt.ID), Packet: attempt.Packet.ID})
	}
	return queue, err
}

func (a viewerAPI) findHandle(r *http.Request, run, handle string) (Attempt, error) {
	attempts, err := a.store.selectAttempts(r.Context(), Query{Runs: reviewScope(run), All: true})
	if err != nil {
		return Attempt{}, err
	}
	for _, attempt := range attempts {
		if attempt.Draft != "" && handleOf(attempt.ID) == handle {
			return attempt, nil
		}
	}
	return Attempt{}, marks.Invalidf("this draft is not in the store; open the review page again")
}

func (a viewerAPI) draft(r *http.Request) (any, error) {
	attempt, err := a.findHandle(r, r.FormValue("run"), r.FormValue("handle"))
	if err != nil {
		return nil, err
	}
	d, err := a.store.Draft(r.Context(), attempt.ID)
	if err != nil {
		return nil, err
	}
	return blindDraft{MinScore: d.MinScore, Prompt: d.Prompt, Rubric: d.Rubric, Note: d.Note, Files: colouredDiff(d.Diff)}, nil
}

// postedReview is a review as the page sends it.
type postedReview struct {
	Run      string `json:"run"`
	Handle   string `json:"handle"`
	Reviewer string `json:"reviewer"`
	Marks    []Mark `json:"marks"`
	Verdict  string `json:"verdict"`
	Comment  string `json:"comment"`
}

// saveReview stores a review, and only then answers with the attempt's page.
func (a viewerAPI) saveReview(r *http.Request) (any, error) {
	m, err := readPostedReview(r)
	if err != nil {
		return nil, err
	}
	attempt, err := a.findHandle(r, m.Run, m.Handle)
	if err != nil {
		return nil, err
	}
	// A draft that has left the reviewer's queue has been revealed to them, so a revision is not blind.
	queue, err := a.store.reviewQueue(r.Context(), reviewScope(m.Run), m.Reviewer)
	if err != nil {
		return nil, err
	}
	_, err = a.store.saveReview(r.Context(), Review{
		Attempt: attempt.ID, Reviewer: m.Reviewer, Kind: marks.Human, Blind: slices.Contains(attemptIDs(queue), attempt.ID),
		Marks: m.Marks, Verdict: m.Verdict, Comment: m.Comment,
	})
	if err != nil {
		return nil, err
	}
	return a.attemptPage(r, attempt.ID)
}

func readPostedReview(r *http.Request) (m postedReview, err error) {
	// No form on another site can send this type.
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		return m, marks.Invalidf("a review must be sent as application/json")
	}
	if err := json.NewDecoder(r.Body).Decode(&m); err != nil {
		return m, marks.Invalidf("the review cannot be read: %s", err)
	}
	return m, nil
}

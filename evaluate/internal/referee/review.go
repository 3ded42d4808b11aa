package referee

import (
	"encoding/json"
	"errors"

	"killpoint/evaluate/internal/source"
)

// Submission is what the referee's review sees.
type Submission struct {
	Main      string                 `json:"main"`
	Note      string                 `json:"note"`
	Changes   []Change               `json:"changes"`
	Sources   map[string]source.File `json:"sources"`
	Histories []History              `json:"histories"`

	// Original and Patched hold the repo before and after the whole patch.
	Original map[string][]byte `json:"-"`
	Patched  map[string][]byte `json:"-"`
	// RunTests runs a command in the container. An error ends the review.
	RunTests func(TestRequest) (TestRun, error) `json:"-"`
}

// Change is a file that the patch touched.
type Change struct {
	Path    string `json:"path"`
	Added   bool   `json:"added"`
	Deleted bool   `json:"deleted"`
	Ignored bool   `json:"ignored"`
}

// History is the end of one path through a scenario.
type History struct {
	Scenario int            `json:"scenario"`
	Kills    []Interruption `json:"kills"`
	State    string         `json:"state"`
	Broken   []string       `json:"broken"`
}

// TestRequest is a command that the review wants run.
type TestRequest struct {
	Run        []string
	Report     string
	ReportFile string
	Seconds    int
	Replace    map[string]string
}

// TestRun is what came of a TestRequest.
type TestRun struct {
	Tests []TestCase `json:"tests"`
	// Problem says why the run did not finish, or is empty.
	Problem string `json:"problem"`
}

// TestCase is one test of a report.
type TestCase struct {
	Name   string `json:"name"`
	Status string `json:"status"`
}

// Review is what the referee made of the submission as a whole.
type Review struct {
	Checked  []string
	Breaches []Breach
	Findings []Finding
	Pointers []Pointer
}

// Pointer is a line for a reviewer to read.
type Pointer struct {
	Path  string
	Line  int
	Topic string
	Text  string
}

// Review lets the referee judge the source and compare the histories.
func (r *Referee) Review(submission Submission) (Review, error) {
	var runErr error
	r.runtime.offer("original", func(name string) any { return textOrNull(submission.Original, name) })
	r.runtime.offer("patched", func(name string) any { return textOrNull(submission.Patched, name) })
	r.runtime.offer("runTests", func(text string) (string, error) {
		var request TestRequest
		if json.Unmarshal([]byte(text), &request) != nil || len(request.Run) == 0 {
			return "", errors.New("runTests needs { run: [program, ...arguments] }")
		}
		r.runtime.guard.stop()
		defer r.runtime.guard.start()
		run, err := submission.RunTests(request)
		if err != nil {
			runErr = err
			return "", err
		}
		answer, err := json.Marshal(run)
		return string(answer), err
	})
	var review Review
	_, err := r.ask(r.review, submission, &review)
	if runErr != nil {
		return review, runErr
	}
	return review, err
}

package referee

import (
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"

	"killpoint/evaluate/internal/search"
	"killpoint/evaluate/internal/source"
	"killpoint/evaluate/internal/testreport"
)

// Submission is what the referee's review sees.
type Submission struct {
	Main    string                 `json:"main"`
	Note    string                 `json:"note"`
	Changes []Change               `json:"changes"`
	Sources map[string]source.File `json:"sources"`

	Histories []*search.History `json:"-"`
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

// history is what the script is shown of a search.History.
type history struct {
	Scenario   int                `json:"scenario"`
	Kills      []kill             `json:"kills"`
	Departures []search.Departure `json:"departures"`
	State      string             `json:"state"`
	Broken     []string           `json:"broken"`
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
	Tests []testreport.Case `json:"tests"`
	// Problem says why the run did not finish, or is empty.
	Problem string `json:"problem"`
}

// Review is what the referee made of the submission as a whole.
type Review struct {
	Checked  []string
	Breaches []Breach
	Findings []search.Finding
	Pointers []Pointer
}

// Breach is a breach that the review found, with the history that shows it, if any does. Its timeline is the whole of that.
type Breach struct {
	search.Breach
	History *search.History `json:"-"`
	Index   *int            `json:"history"`
}

// Pointer is a line for a reviewer to read.
type Pointer struct {
	Path  string
	Line  int
	Topic string
	Text  string
}

// Review lets the referee judge the source and compare the histories.
func (r *Referee) Review(submission Submission) (review Review, err error) {
	// Histories of format 2 are many, and the script is shown only the first of each ending.
	var shown []*search.History
	var summaries []history
	seen := map[string]bool{}
	for _, h := range submission.Histories {
		summary := history{h.Scenario.Index, killsOf(h.Departures), append([]search.Departure{}, h.Departures...), orNull(h.State), h.Broken()}
		ending := fmt.Sprint(summary.Scenario, summary.State, summary.Broken)
		if h.Ended() && (r.script.format == 1 || !seen[ending]) {
			seen[ending] = true
			shown, summaries = append(shown, h), append(summaries, summary)
		}
	}
	facts := encode(struct {
		Submission
		Histories []history `json:"histories"`
	}{submission, summaries})
	text, err := r.process.call("review", facts, nil, nil, func(text string) (string, error) {
		switch topic, argument := gjson.Get(text, "0").Str, gjson.Get(text, "1"); topic {
		case "original":
			return textOrNull(submission.Original, argument.Str), nil
		case "patched":
			return textOrNull(submission.Patched, argument.Str), nil
		case "runTests":
			var request TestRequest
			if json.Unmarshal([]byte(argument.Raw), &request) != nil || len(request.Run) == 0 {
				return "", Errorf("runTests needs { run: [program, ...arguments] }")
			}
			run, err := submission.RunTests(request)
			return encode(run), err
		}
		return r.answerAbout(nil, search.Event{})(text)
	})
	if err == nil {
		err = decode(text, &review)
	}
	for i := range review.Breaches {
		breach := &review.Breaches[i]
		breach.Final = true
		if at := breach.Index; at != nil && *at >= 0 && *at < len(shown) {
			breach.History, breach.Steps = shown[*at], shown[*at].Lines
		}
	}
	return review, err
}

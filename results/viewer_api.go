package results

import (
	"encoding/json"
	"errors"
	"net/http"

	"killpoint/internal/marks"
	"killpoint/results/internal/viewer"
)

// allRuns, in place of a run's id, chooses every run.
const allRuns = "all"

// viewerAPI answers the page's requests from the store as it is now.
type viewerAPI struct{ store *Store }

func (s *Store) viewerHandler(options ServeOptions) http.Handler {
	a := viewerAPI{s}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { viewer.ServePage(w, options.Blind) })
	if !options.Blind {
		mux.Handle("GET /api/runs", endpoint(a.runs))
		mux.Handle("GET /api/results", endpoint(a.results))
		mux.Handle("GET /api/trend", endpoint(a.trend))
		mux.Handle("GET /api/attempts", endpoint(a.attempts))
		mux.Handle("GET /api/attempt", endpoint(a.attempt))
		mux.Handle("GET /api/agreement", endpoint(a.agreement))
	}
	mux.Handle("GET /api/queue", endpoint(a.queue))
	mux.Handle("GET /api/draft", endpoint(a.draft))
	mux.Handle("POST /api/review", http.MaxBytesHandler(endpoint(a.saveReview), largestReview))
	return viewer.Guard{Token: options.Token, Hosts: options.Hosts, Next: mux}
}

// endpoint answers with JSON, or with an error in plain words for the page to show.
type endpoint func(*http.Request) (any, error)

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	value, err := e(r)
	if err != nil {
		http.Error(w, err.Error(), statusOf(err))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // a failure means that the browser has gone
}

func statusOf(err error) int {
	if _, ok := errors.AsType[*marks.Invalid](err); ok {
		return http.StatusBadRequest
	}
	if errors.Is(err, ErrNotFound) {
		return http.StatusNotFound
	}
	return http.StatusInternalServerError
}

// reportQuery covers the latest run unless the request chooses another, or all.
func reportQuery(r *http.Request) Query {
	if run := r.FormValue("run"); run != allRuns {
		return Query{Runs: []string{run}}
	}
	return Query{All: true}
}

// reviewScope covers all runs unless one is chosen, since a review belongs to a draft wherever it appears.
func reviewScope(run string) []string {
	if run == "" || run == allRuns {
		return nil
	}
	return []string{run}
}

func (a viewerAPI) runs(r *http.Request) (any, error) {
	runs, err := a.store.Runs(r.Context())
	return orEmpty(runs), err
}

func (a viewerAPI) results(r *http.Request) (any, error) {
	return a.store.buildReport(r.Context(), reportQuery(r))
}

func (a viewerAPI) trend(r *http.Request) (any, error) {
	return a.store.loadTrend(r.Context(), Query{})
}

func (a viewerAPI) attempts(r *http.Request) (any, error) {
	q := reportQuery(r)
	runs, err := a.store.selectRuns(r.Context(), q)
	if err != nil {
		return nil, err
	}
	attempts, err := a.store.listAttempts(r.Context(), runs, q)
	return newAttemptRows(attempts), err
}

func (a viewerAPI) attempt(r *http.Request) (any, error) {
	return a.attemptPage(r, r.FormValue("id"))
}

func (a viewerAPI) attemptPage(r *http.Request, id string) (*attemptPage, error) {
	attempt, err := a.store.Attempt(r.Context(), id)
	if err != nil {
		return nil, err
	}
	reviews, err := a.store.revisionsByDraft(r.Context())
	if err != nil {
		return nil, err
	}
	return a.store.loadAttemptPage(r.Context(), attempt, reviews[draftKeyOf(attempt)])
}

func (a viewerAPI) agreement(r *http.Request) (any, error) {
	return a.store.CompareReviews(r.Context(), reviewScope(r.FormValue("run"))...)
}

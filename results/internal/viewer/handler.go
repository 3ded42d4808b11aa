package viewer

import (
	"encoding/json"
	"errors"
	"net/http"

	"killpoint/results/internal/report"
	"killpoint/results/internal/review"
	"killpoint/results/internal/store"
)

// allRuns, in place of a run's id, chooses every run.
const allRuns = "all"

// api answers the page's requests from the store as it is now.
type api struct{ store *store.Store }

func newHandler(st *store.Store, options Options) http.Handler {
	a := api{st}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { servePage(w, options.Blind) })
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
	return guard{token: options.Token, hosts: options.Hosts, next: mux}
}

func servePage(w http.ResponseWriter, blind bool) {
	p, err := loadPage()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	policy := p.policy("'self'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy+"; frame-ancestors 'none'")
	marker := ""
	if blind {
		marker = `<template id="blind"></template>`
	}
	_ = p.write(w, policy, marker) // a failure means that the browser has gone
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
	_ = json.NewEncoder(w).Encode(value) // as above
}

func statusOf(err error) int {
	if _, ok := errors.AsType[*review.Invalid](err); ok {
		return http.StatusBadRequest
	}
	if errors.Is(err, store.ErrNotFound) {
		return http.StatusNotFound
	}
	return http.StatusInternalServerError
}

// reportQuery covers the latest run unless the request chooses another, or all.
func reportQuery(r *http.Request) report.Query {
	if run := r.FormValue("run"); run != allRuns {
		return report.Query{Runs: []string{run}}
	}
	return report.Query{All: true}
}

// reviewScope covers all runs unless one is chosen, since a review belongs to a draft wherever it appears.
func reviewScope(run string) []string {
	if run == "" || run == allRuns {
		return nil
	}
	return []string{run}
}

func (a api) runs(r *http.Request) (any, error) {
	runs, err := a.store.Runs(r.Context())
	return orEmpty(runs), err
}

func (a api) results(r *http.Request) (any, error) {
	return report.Build(r.Context(), a.store, reportQuery(r))
}

func (a api) trend(r *http.Request) (any, error) {
	return loadTrend(r.Context(), a.store, report.Query{})
}

func (a api) attempts(r *http.Request) (any, error) {
	q := reportQuery(r)
	runs, err := report.Select(r.Context(), a.store, q)
	if err != nil {
		return nil, err
	}
	attempts, err := listAttempts(r.Context(), a.store, runs, q)
	return newRows(attempts), err
}

func (a api) attempt(r *http.Request) (any, error) {
	return a.attemptPage(r, r.FormValue("id"))
}

func (a api) attemptPage(r *http.Request, id string) (*attemptPage, error) {
	attempt, err := a.store.Attempt(r.Context(), id)
	if err != nil {
		return nil, err
	}
	reviews, err := loadReviews(r.Context(), a.store)
	if err != nil {
		return nil, err
	}
	return loadAttempt(r.Context(), a.store, attempt, reviews[keyOf(attempt)])
}

func (a api) agreement(r *http.Request) (any, error) {
	return review.Compare(r.Context(), a.store, reviewScope(r.FormValue("run")))
}

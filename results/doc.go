// Package results stores runs, answers, verdicts and reviews, and derives reports and the gate's
// decision from them. It reaches no endpoint and runs no candidate's code.
//
// A [Store] is the way in:
//
//   - [Store.CreateRun] stores a [Plan] as a [Run] of [Attempt] records. [Store.AddAnswer] and
//     [Store.AddVerdict] add what became of each.
//   - [Store.WriteReport] and [Store.WriteHistory] show the runs that a [Query] covers.
//   - [Store.Pin] chooses a baseline, and [Store.Gate] decides whether a run is worse.
//   - [Store.Export] and [Store.Import] move runs between stores.
//   - [Store.WriteSheet], [Store.ImportSheet] and [Store.CompareReviews] let people mark each [Draft]
//     blind, and set their marks against the harness's. Identical drafts share their reviews.
//   - [Store.Serve] does the reading and the reviewing in a browser.
package results

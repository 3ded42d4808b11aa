// Package report works out what some runs show, and writes it in each format.
package report

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"killpoint/internal/text"
	"killpoint/results/internal/record"
	"killpoint/results/internal/stats"
	"killpoint/results/internal/store"
)

// jsonVersion is raised when a field of the JSON is removed or changes its meaning.
const jsonVersion = 1

const defaultK = 5

// Report is what some runs show, pooled.
type Report struct {
	Version int          `json:"version"`
	Runs    []record.Run `json:"runs"`
	// K is the k that tables show.
	K int `json:"k"`
	// Rows is sorted by packet, then by candidate.
	Rows        []*Row       `json:"rows"`
	Comparisons []Comparison `json:"comparisons"`
	// Notes say what a reader must know before trusting the figures.
	Notes []string `json:"notes"`

	query Query
}

// Row is one candidate's attempts at one packet, under one digest, one depth and one set of parameters.
// A nil figure is unknown, which is not zero.
type Row struct {
	Candidate string `json:"candidate"`
	// Kind is model, agent, submission, or sample for a packet's own sample.
	Kind          string          `json:"kind"`
	Parameters    json.RawMessage `json:"parameters,omitempty"`
	Models        []string        `json:"models"`
	ServedModels  []string        `json:"served_models"`
	Packet        string          `json:"packet"`
	PacketVersion int             `json:"packet_version"`
	PacketDigest  string          `json:"packet_digest"`
	MessageHash   string          `json:"message_hash"`
	Variation     string          `json:"variation,omitempty"`
	// Depth is the search's setting. It is 0 for a packet with no referee.
	Depth int `json:"depth,omitempty"`
	// CandidateLabel and PacketLabel add whatever tells this row from the others, and mark a sample.
	CandidateLabel string `json:"candidate_label"`
	PacketLabel    string `json:"packet_label"`

	Planned     int `json:"planned"`
	Scored      int `json:"scored"`
	Passed      int `json:"passed"`
	Failed      int `json:"failed"`
	Unconfirmed int `json:"unconfirmed"`
	// Pending counts the attempts with no verdict.
	Pending int `json:"pending"`
	// FailedBy and UnconfirmedBy count by reason.
	FailedBy      map[string]int `json:"failed_by"`
	UnconfirmedBy map[string]int `json:"unconfirmed_by"`

	// PassRate is out of the scored attempts, and Interval is its 95% Wilson interval.
	PassRate *float64  `json:"pass_rate"`
	Interval *Interval `json:"interval"`
	// WorstRate is the pass rate had every unconfirmed attempt failed.
	WorstRate *float64 `json:"pass_rate_if_unconfirmed_failed"`
	MeanScore *float64 `json:"mean_score"`
	MaxScore  int      `json:"max_score"`
	// Estimated is true when the score includes a criterion that is an estimate.
	Estimated bool    `json:"score_includes_estimate"`
	PassK     []PassK `json:"pass_k"`

	DistinctDrafts int `json:"distinct_drafts"`
	// Replies counts the scored answers that were text; WellFormed, those that applied with no repair.
	Replies    int `json:"replies"`
	WellFormed int `json:"well_formed"`
	// Answers counts all that came, scored or not. The totals below are over them.
	Answers         int    `json:"answers"`
	InputTokens     Total  `json:"input_tokens"`
	OutputTokens    Total  `json:"output_tokens"`
	Cost            Total  `json:"cost"`
	MedianLatencyMS *int64 `json:"median_latency_ms"`

	Criteria []Criterion `json:"criteria"`
	// Findings has the commonest first.
	Findings []Finding `json:"findings"`
	// Example is an attempt that failed.
	Example string `json:"example,omitempty"`

	latencies []int64
}

// Interval bounds a pass rate.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// PassK gives the chances that any, and that all, of K attempts pass.
type PassK struct {
	K   int     `json:"k"`
	Any float64 `json:"pass_at_k"`
	All float64 `json:"pass_all_k"`
}

// Total is a sum over the answers for which the figure is Known. With none, Sum is nil.
type Total struct {
	Sum   *float64 `json:"sum"`
	Known int      `json:"known"`
}

// Criterion is how often a row's scored attempts had full marks for one criterion.
type Criterion struct {
	ID        string   `json:"id"`
	Estimate  bool     `json:"estimate"`
	Passed    int      `json:"passed"`
	Scored    int      `json:"scored"`
	PassRate  *float64 `json:"pass_rate"`
	MeanScore *float64 `json:"mean_score"`
	Max       int      `json:"max"`
	// Example is a failed attempt whose patch broke it.
	Example string `json:"example,omitempty"`
}

// Label is the id, marked if the criterion is an estimate.
func (c Criterion) Label() string {
	if c.Estimate {
		return c.ID + " (estimate)"
	}
	return c.ID
}

// Finding is how many of a row's attempts showed one named mistake.
type Finding struct {
	ID       string `json:"id"`
	Attempts int    `json:"attempts"`
}

// Count is the row's passes out of its scored attempts.
func (r *Row) Count() stats.Count { return stats.Count{Passed: r.Passed, Scored: r.Scored} }

// Label names the row in a sentence.
func (r *Row) Label() string { return r.CandidateLabel + " on " + r.PacketLabel }

// Build reads the runs that a query covers.
func Build(ctx context.Context, s *store.Store, q Query) (*Report, error) {
	runs, err := Select(ctx, s, q)
	if err != nil {
		return nil, err
	}
	var all tallies
	if err := Walk(ctx, s, runs, q, func(_ record.Run, attempts []record.Attempt) { all.add(attempts) }); err != nil {
		return nil, err
	}
	r := &Report{Version: jsonVersion, Runs: runs, K: q.K, Rows: all.rows(q.K), query: q}
	if r.K == 0 {
		r.K = defaultK
		for _, row := range r.Rows {
			if row.Scored > 0 {
				r.K = min(r.K, row.Scored)
			}
		}
	}
	r.Comparisons = compare(r.Rows)
	r.Notes = r.notes()
	return r, nil
}

// RunLabel is a run's id, with its name if it has one.
func RunLabel(run record.Run) string {
	if run.Name == "" {
		return run.ID
	}
	return fmt.Sprintf("%s (%s)", run.ID, run.Name)
}

// Unfinished says what a run lacks and how to finish it. It is empty for a finished run.
func Unfinished(run record.Run) string {
	var lacks []string
	if missing := run.MissingShards; len(missing) > 0 {
		numbers := text.Cut(strings.Trim(strings.ReplaceAll(fmt.Sprint(missing), " ", ", "), "[]"), 60)
		subject := fmt.Sprintf("shard %s of %d is", numbers, run.Parts[0].Shard.Count)
		if len(missing) > 1 {
			subject = fmt.Sprintf("shards %s of %d are", numbers, run.Parts[0].Shard.Count)
		}
		lacks = append(lacks, subject+" missing (`killpoint import FILE` adds one)")
	}
	if left := run.Pending + run.Interrupted; left > 0 {
		lacks = append(lacks, fmt.Sprintf("%d of %s did not finish (`killpoint run --resume %s`)", left, text.Count(run.Planned, "attempt"), run.ID))
	}
	if len(lacks) == 0 {
		return ""
	}
	return fmt.Sprintf("run %s is unfinished: %s", RunLabel(run), strings.Join(lacks, ", and "))
}

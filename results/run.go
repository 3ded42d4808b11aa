package results

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"killpoint/internal/text"
	"killpoint/packets"
)

// A run either asked for its answers or was handed them.
const (
	KindRun   = "run"
	KindGrade = "grade"
)

// The kinds of candidate. A sample is a packet's own, and never a real model's work.
const (
	KindModel      = "model"
	KindAgent      = "agent"
	KindSample     = "sample"
	KindSubmission = "submission"
)

// Plan is all that a run sets out to do. It is stored before any work starts.
type Plan struct {
	Name    string
	Kind    string
	Harness string
	// Started is now by default.
	Started time.Time
	// Settings is whatever the caller needs to resume. The store does not read it. It holds no secret.
	Settings json.RawMessage
	// Depth is the search depth to ask for, or 0 if no packet has a referee or each gets its default. Shards join only at one depth.
	Depth int
	// Shard picks this machine's share of Attempts, which still lists the whole plan.
	Shard      Shard
	Packets    []Packet
	Candidates []Candidate
	Attempts   []Planned
}

// Planned is one attempt of a plan.
type Planned struct {
	// Candidate is the name of one of the plan's candidates.
	Candidate string
	// Packet is the digest of one of the plan's packets.
	Packet string
	// Number counts this candidate's attempts at this packet from 1.
	Number int
	// Source is, for an answer that was handed in, the argument that named it.
	Source string
	// Answer, if already in hand, is stored together with the plan.
	Answer *Answer
}

// Shard is share Index, from 1, of Count. The zero value is the whole plan.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// String gives a shard as "2/3".
func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Part is the share of a run that one command planned. A run without shards has one part, 1/1.
type Part struct {
	ID    string `json:"id"`
	Shard Shard  `json:"shard"`
	// PlanDigest covers the whole plan, and is the same for all its shards.
	PlanDigest string          `json:"plan_digest"`
	Started    time.Time       `json:"started"`
	Harness    string          `json:"harness"`
	Settings   json.RawMessage `json:"settings,omitempty"`
}

// Run is a stored run and how far it has come.
type Run struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Kind    string    `json:"kind"`
	Started time.Time `json:"started"`
	// Parts is in the order of the shards, and never empty.
	Parts []Part `json:"-"`
	// MissingShards lists the shards that have not arrived.
	MissingShards []int `json:"missing_shards,omitempty"`
	// Baseline is true for the run that is pinned now.
	Baseline bool `json:"baseline"`
	// Candidates and Packets hold sorted names and ids.
	Candidates []string `json:"candidates"`
	Packets    []string `json:"packets"`
	// Planned counts the attempts of the shards that are here: the sum of the next four.
	Planned     int `json:"planned"`
	Passed      int `json:"passed"`
	Failed      int `json:"failed"`
	Unconfirmed int `json:"unconfirmed"`
	// Pending counts the attempts with no verdict.
	Pending int `json:"pending"`
	// Interrupted counts those of the unconfirmed attempts that a signal cut short.
	Interrupted int `json:"interrupted"`
}

// Finished reports whether every shard is here and every attempt ran to its end.
func (r Run) Finished() bool {
	return r.Pending == 0 && r.Interrupted == 0 && len(r.MissingShards) == 0
}

// clockSkew is how far the clocks of two sound machines may differ.
const clockSkew = time.Minute

func isAhead(t time.Time) bool { return time.Until(t) > clockSkew }

// DatedAhead reports whether a wrong clock has dated the run in the future. Such a run counts as older than all others.
func (r Run) DatedAhead() bool { return isAhead(r.Started) }

// compareAges sorts runs as runsNewestFirst does, but the oldest first.
func compareAges(a, b Run) int {
	if a.DatedAhead() != b.DatedAhead() {
		return b.Started.Compare(a.Started)
	}
	return a.Started.Compare(b.Started)
}

// runLabel is a run's id, with its name if it has one.
func runLabel(run Run) string {
	if run.Name == "" {
		return run.ID
	}
	return fmt.Sprintf("%s (%s)", run.ID, run.Name)
}

// Unfinished says what a run lacks and how to finish it. It is empty for a finished run.
func Unfinished(run Run) string {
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
	return fmt.Sprintf("run %s is unfinished: %s", runLabel(run), strings.Join(lacks, ", and "))
}

// Packet is a packet as it was when it was used, so that its records can be read without its folder.
type Packet struct {
	ID      string `json:"id"`
	Version int    `json:"version"`
	Title   string `json:"title"`
	Digest  string `json:"digest"`
	// Variation is the seed of the renaming, or empty for the frozen packet.
	Variation   string              `json:"variation,omitempty"`
	Message     string              `json:"message"`
	MessageHash string              `json:"message_hash"`
	Rubric      []packets.Criterion `json:"rubric"`
	// MinScore is what a pass needs besides every required criterion.
	MinScore int `json:"min_score,omitempty"`
	// Depth is the packet's default depth, if it has one of its own.
	Depth int `json:"depth,omitempty"`
}

// Candidate is who answers. Candidates match by Name; BaseURL is only a record.
type Candidate struct {
	Name    string `json:"name"`
	Kind    string `json:"kind"`
	Model   string `json:"model,omitempty"`
	BaseURL string `json:"base_url,omitempty"`
	// Parameters is a JSON object of what shapes the answer, such as the temperature. Scores under
	// different parameters are kept apart, so prices, timeouts and addresses do not belong here.
	Parameters json.RawMessage `json:"parameters,omitempty"`
}

// Snapshot makes the record of a packet and of the message that stands for it.
func Snapshot(p *packets.Packet, message, messageHash string) Packet {
	return Packet{
		ID: p.ID, Version: p.Version, Title: p.Title, Digest: p.Digest, Variation: p.Variation,
		Message: message, MessageHash: messageHash, Rubric: p.Criteria, MinScore: p.Pass.MinScore, Depth: p.Search.Depth,
	}
}

func runIDs(runs []Run) (ids []string) {
	for _, run := range runs {
		ids = append(ids, run.ID)
	}
	return ids
}
